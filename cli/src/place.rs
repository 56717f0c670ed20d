//! Where a name leads, and whether two names lead to one file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use same_file::Handle;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub enum Place {
    StandardOutput,
    /// A pipe, a device or an open descriptor, which is written to and never replaced.
    Stream(PathBuf),
    /// An ordinary file, or a name that is free, with no symbolic link left in its path.
    File(PathBuf),
}

#[derive(PartialEq)]
pub enum Identity {
    /// The same through any link or descriptor.
    File(Handle),
    Name(PathBuf),
}

pub fn is_standard_output(path: &Path) -> bool {
    matches!(Place::of(path), Ok(Place::StandardOutput))
}

impl Place {
    pub fn of(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::StandardOutput);
        }
        // Links are followed one by one, because the last may dangle, and one may be a descriptor.
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.is_dir()) else {
                return Err(io::ErrorKind::IsADirectory.into());
            };
            let folder = folder.canonicalize()?;
            let resolved = folder.join(name);
            if fs::canonicalize("/dev/fd").is_ok_and(|descriptors| descriptors == folder) {
                return Ok(if name == "1" { Self::StandardOutput } else { Self::Stream(resolved) });
            }
            match fs::read_link(&resolved) {
                Ok(target) => path = folder.join(target),
                Err(_) if resolved.exists() && !resolved.is_file() => return Ok(Self::Stream(resolved)),
                // Replacing the file behind a redirection would lose what is printed to it.
                Err(_)
                    if ordinary(&resolved).is_some_and(|own| Some(own) == redirected(Handle::stdout())) =>
                {
                    return Ok(Self::StandardOutput);
                }
                Err(_) => return Ok(Self::File(resolved)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// A device such as `/dev/null` has none: it holds nothing that could be lost.
    pub fn identity(&self) -> Option<Identity> {
        match self {
            Self::StandardOutput => redirected(Handle::stdout()).or(Some(Identity::Name("-".into()))),
            Self::Stream(path) => ordinary(path),
            Self::File(path) => ordinary(path).or(Some(Identity::Name(path.clone()))),
        }
    }
}

impl Identity {
    pub fn of_input(path: &Path) -> Option<Self> {
        if path == Path::new("-") { redirected(Handle::stdin()) } else { ordinary(path) }
    }
}

/// Nothing else is opened, since a named pipe would wait for its other end.
fn ordinary(path: &Path) -> Option<Identity> {
    path.is_file().then(|| Handle::from_path(path).ok().map(Identity::File))?
}

fn redirected(stream: io::Result<Handle>) -> Option<Identity> {
    let is_file = |stream: &Handle| stream.as_file().metadata().is_ok_and(|found| found.is_file());
    stream.ok().filter(is_file).map(Identity::File)
}
