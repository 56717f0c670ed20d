//! The choices that a caller has when opening a device.

use crate::DiskCache;

/// How to open a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Whether compiled kernels are read from and written to the disk cache. On by default.
    pub disk_cache: bool,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self { disk_cache: true }
    }
}

impl OpenOptions {
    /// Compiles every kernel afresh, and stores none.
    #[must_use]
    pub fn without_disk_cache(mut self) -> Self {
        self.disk_cache = false;
        self
    }
}

impl DiskCache {
    /// The user's cache, unless `options` turn it off or the user has no folder for one.
    pub fn for_options(options: &OpenOptions) -> Option<Self> {
        options.disk_cache.then(Self::of_user).flatten()
    }
}
