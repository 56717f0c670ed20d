//! The file formats of Wavelane's command line. Nothing here knows of devices.

#![forbid(unsafe_code)]

mod archive;
mod array;
mod error;
mod input;
mod missing;
mod npy;
mod table;
mod wav;

pub use archive::{Archive, Member, write_npz};
pub use array::Array;
pub use error::{Error, Result};
pub use input::{FileKind, Input};
pub use npy::{read_npy, write_npy};
pub use table::{Column, DateOrder, Doubtful, TableOptions, TableReader};
pub use wav::{Sound, read_wav};
