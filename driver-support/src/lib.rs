//! What Wavelane's HIP and OpenCL backends share. Programs use them through the `wavelane` crate.

mod cache;
mod coexistence;
mod folders;
mod identity;
mod options;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cache::{CacheKey, DiskCache};
pub use coexistence::{LoadingPermit, loaded_library};
pub use folders::{is_library_installed, loader_folders};
pub use identity::{file_stamp, format_uuid, library_containing};
pub use options::OpenOptions;

/// Locks a mutex whose contents stay valid even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
