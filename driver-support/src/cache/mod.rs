//! Compiled kernels on disk, one file each. Whatever goes wrong here costs only a recompile.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use sha2::{Digest, Sha256};

const DEFAULT_LIMIT_BYTES: u64 = 256 << 20;
const ENTRY_EXTENSION: &str = "kernel";
const UNFINISHED_EXTENSION: &str = "unfinished-kernel";
/// A file still unfinished after this long belongs to a writer that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
const CHECKSUM_BYTES: usize = 32;
/// Entries are spread over folders by their first hexadecimal digit, and each folder is trimmed
/// alone, so that a store looks at a sixteenth of the cache.
const SHARDS: u64 = 16;

/// The digest of everything that a compiled kernel depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheKey(String);

impl CacheKey {
    /// The key of these parts, in this order.
    pub fn new(parts: &[&str]) -> Self {
        let mut digest = Sha256::new();
        for part in parts {
            digest.update((part.len() as u64).to_le_bytes());
            digest.update(part);
        }
        Self(format!("{:x}", digest.finalize()))
    }

    /// Covers the key too, so that an entry under another's name counts as damaged.
    fn checksum(&self, code: &[u8]) -> [u8; CHECKSUM_BYTES] {
        Sha256::new().chain_update(&self.0).chain_update(code).finalize().into()
    }
}

/// A bounded folder of compiled kernels that any number of threads and processes may share.
#[derive(Clone, Debug)]
pub struct DiskCache {
    folder: PathBuf,
    limit_bytes: u64,
}

impl DiskCache {
    /// The cache in `WAVELANE_CACHE_DIR`, or else in the system's place for the user's caches.
    pub(crate) fn of_user() -> Option<Self> {
        let usual = || Some(choose_native_strategy().ok()?.cache_dir().join("wavelane"));
        let named = std::env::var_os("WAVELANE_CACHE_DIR").filter(|folder| !folder.is_empty());
        let folder = named.map(PathBuf::from).or_else(usual)?;
        Some(Self { folder, limit_bytes: DEFAULT_LIMIT_BYTES })
    }

    /// The code stored under `key`, if it is there and intact.
    pub fn load(&self, key: &CacheKey) -> Option<Vec<u8>> {
        let path = self.entry(key);
        let mut file = File::open(&path).ok()?;
        let facts = file.metadata().ok()?;
        if !is_ours(&facts) || facts.len() > self.shard_limit() {
            return None;
        }
        let (mut checksum, mut code) = ([0; CHECKSUM_BYTES], Vec::new());
        file.read_exact(&mut checksum).ok()?;
        file.read_to_end(&mut code).ok()?;
        if checksum != key.checksum(&code) {
            return None;
        }
        // Trimming removes the entries used longest ago. A read-only cache is never trimmed.
        let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(code)
    }

    /// Stores `code` under `key` if it can. A reader sees the whole entry or none of it.
    pub fn store(&self, key: &CacheKey, code: &[u8]) {
        if (CHECKSUM_BYTES + code.len()) as u64 <= self.shard_limit() {
            let _ = self.write(key, code).and_then(|()| trim(&self.shard(key), self.shard_limit()));
        }
    }

    fn write(&self, key: &CacheKey, code: &[u8]) -> io::Result<()> {
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(self.shard(key))?;
        let suffix = format!(".{UNFINISHED_EXTENSION}");
        let mut file = tempfile::Builder::new().prefix("new").suffix(&suffix).tempfile_in(self.shard(key))?;
        file.write_all(&key.checksum(code))?;
        file.write_all(code)?;
        file.persist(self.entry(key))?;
        Ok(())
    }

    fn shard_limit(&self) -> u64 {
        self.limit_bytes / SHARDS
    }

    fn shard(&self, key: &CacheKey) -> PathBuf {
        self.folder.join(&key.0[..1])
    }

    fn entry(&self, key: &CacheKey) -> PathBuf {
        self.shard(key).join(&key.0).with_extension(ENTRY_EXTENSION)
    }
}

/// Entries are code that will run, so another user's are not trusted.
#[cfg(unix)]
fn is_ours(file: &fs::Metadata) -> bool {
    // SAFETY: `geteuid` has no preconditions.
    std::os::unix::fs::MetadataExt::uid(file) == unsafe { libc::geteuid() }
}

#[cfg(not(unix))]
fn is_ours(_file: &fs::Metadata) -> bool {
    true
}

/// Keeps the most recently used entries that fit the limit, and touches no one else's files.
fn trim(shard: &Path, limit_bytes: u64) -> io::Result<()> {
    let mut entries = Vec::new();
    for file in fs::read_dir(shard)?.flatten() {
        // Another process may be trimming too, so any file may be gone by now.
        let Ok(facts) = file.metadata() else { continue };
        let (path, used) = (file.path(), facts.modified()?);
        match path.extension().and_then(|extension| extension.to_str()) {
            Some(ENTRY_EXTENSION) => entries.push((used, facts.len(), path)),
            Some(UNFINISHED_EXTENSION) if used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) => {
                let _ = fs::remove_file(path);
            }
            _ => {}
        }
    }
    entries.sort_unstable();
    let mut total_bytes = 0;
    for (_, bytes, path) in entries.iter().rev() {
        total_bytes += bytes;
        if total_bytes > limit_bytes {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
