//! NumPy's `.npy` files, versions 1 to 3.

mod header;
mod read;
mod write;

pub(crate) use read::read_layout;
pub use read::read_npy;
pub(crate) use write::write_bytes;
pub use write::write_npy;

pub(crate) const MAGIC: &[u8; 6] = b"\x93NUMPY";
