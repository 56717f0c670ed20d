//! Output files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// A file that takes its name on [`commit`](Self::commit). Until then, and if it is dropped, any
/// file of that name stays as it was.
#[derive(Debug)]
pub struct AtomicFile {
    file: BufWriter<File>,
    /// The temporary name and the final one. A pipe or a device is written directly and has neither.
    names: Option<(tempfile::TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts a file beside `path`. A symbolic link is followed, and a replaced file's permissions are kept.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self { file: BufWriter::new(File::create(path)?), names: None });
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(link_target(path)))?;
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        // Opened by us, the file gets the usual permissions rather than a temporary file's.
        let temporary =
            tempfile::Builder::new().prefix(".wavelane-").make_in(folder, |name| File::create_new(name))?;
        let (file, name) = temporary.into_parts();
        existing.as_ref().map(Metadata::permissions).map_or(Ok(()), |kept| file.set_permissions(kept))?;
        Ok(Self { file: BufWriter::new(file), names: Some((name, path)) })
    }

    /// Puts the file in place.
    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner()?;
        let Some((temporary, path)) = self.names else { return Ok(()) };
        file.sync_all()?;
        Ok(temporary.persist(path)?)
    }
}

/// Where a symbolic link to a file that does not exist yet points, or else `path` itself.
fn link_target(path: &Path) -> PathBuf {
    fs::read_link(path).map_or_else(|_| path.into(), |target| path.with_file_name("").join(target))
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
