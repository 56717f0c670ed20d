//! NumPy's `.npy` files, versions 1 to 3.

mod header;
mod read;
mod write;

pub use read::read_npy;
pub use write::write_npy;

pub(crate) const MAGIC: &[u8; 6] = b"\x93NUMPY";
