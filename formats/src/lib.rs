//! The file formats of Wavelane's command line. Nothing here knows of devices.

#![forbid(unsafe_code)]

mod array;
mod atomic;
mod error;
mod npy;
mod weather;

pub use array::Array;
pub use atomic::AtomicFile;
pub use error::{Error, Result};
pub use npy::{read_npy, write_npy};
pub use weather::read_temperatures;
