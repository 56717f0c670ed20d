//! Files of several named arrays: NumPy's `.npz`, and safetensors.

mod npz;
mod safetensors;

use std::fmt;
use std::io::{Read, Seek};

use wavelane_core::ElementType;

pub use self::npz::write_npz;
pub(crate) use self::safetensors::is_safetensors;
use crate::{Array, Error, FileKind, Result};

/// What an archive's index says of one array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its name, without any `.npy`.
    pub name: String,
    /// Its type and shape, or why it is not an array that can be read.
    pub layout: Result<(ElementType, Vec<usize>), String>,
}

enum Content<R> {
    Npz(zip::ZipArchive<R>),
    Safetensors(R),
}

/// An archive whose index and headers have been checked. It reads one array at a time.
pub struct Archive<R> {
    members: Vec<Member>,
    /// Where each member is: its number in a zip archive, or else its first byte.
    places: Vec<u64>,
    content: Content<R>,
}

impl<R: Read + Seek> Archive<R> {
    /// Opens a file of this `kind`, or says how it is damaged.
    pub fn open(mut file: R, kind: FileKind) -> Result<Self> {
        let (index, content) = match kind {
            FileKind::Npz => {
                let mut zip = zip::ZipArchive::new(file).map_err(npz::damaged)?;
                (npz::index(&mut zip)?, Content::Npz(zip))
            }
            FileKind::Safetensors => (safetensors::index(&mut file)?, Content::Safetensors(file)),
            _ => return Err(Error::Invalid("it is neither a .npz nor a safetensors file".into())),
        };
        let (members, places) = index.into_iter().unzip();
        Ok(Self { members, places, content })
    }

    /// Those of a `.npz` file in the order they were saved in, and safetensors by name.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Reads the member at this place among the [`members`](Self::members), and checks any checksum.
    pub fn read(&mut self, member: usize) -> Result<Array> {
        let found = self.members.get(member).zip(self.places.get(member));
        let (Member { name, layout }, &place) =
            found.ok_or_else(|| Error::Invalid(format!("it has no member {member}")))?;
        let array = layout.clone().map_err(Error::Invalid).and_then(|layout| match &mut self.content {
            Content::Npz(zip) => npz::read(zip, place as usize),
            Content::Safetensors(file) => safetensors::read(file, place, layout),
        });
        array.map_err(|error| within(name, error))
    }
}

/// Names the array in an error that is the file's fault.
fn within(name: &str, error: Error) -> Error {
    match error {
        Error::OutOfMemory { .. } => error,
        Error::Io(error) if error.kind() == std::io::ErrorKind::OutOfMemory => error.into(),
        other => Error::Invalid(format!("the array {name:?}: {other}")),
    }
}

impl<R> fmt::Debug for Archive<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("members", &self.members).finish_non_exhaustive()
    }
}
