//! A file's new content, which takes the place of the old only when it is complete.

use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// Dropping it leaves the file as it was. The owner and the mode are kept either way.
pub enum Replacement {
    Renamed(AtomicWriteFile),
    /// Only root can make a file for another user, so that user's file is filled from a draft.
    Copied {
        draft: File,
        target: File,
    },
}

impl Replacement {
    pub fn begin(path: &Path) -> io::Result<Self> {
        // A rename asks only the folder for permission, so the file is asked here.
        let existing = match File::options().write(true).open(path) {
            Ok(file) if file.metadata()?.permissions().readonly() => {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let options = &mut AtomicWriteFile::options();
        #[cfg(unix)]
        atomic_write_file::unix::OpenOptionsExt::preserve_owner(options, true);
        match (options.open(path), existing) {
            (Err(error), Some(target)) if error.kind() == ErrorKind::PermissionDenied => {
                Ok(Self::Copied { draft: tempfile::tempfile()?, target })
            }
            (opened, _) => opened.map(Self::Renamed),
        }
    }

    pub fn content(&mut self) -> &mut File {
        match self {
            Self::Renamed(file) => file.as_file_mut(),
            Self::Copied { draft, .. } => draft,
        }
    }

    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Renamed(file) => file.commit(),
            Self::Copied { mut draft, mut target } => {
                draft.rewind()?;
                let len = io::copy(&mut draft, &mut target)?;
                target.set_len(len).and_then(|()| target.sync_all())
            }
        }
    }
}
