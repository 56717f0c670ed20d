//! NumPy's `.npz`: a zip archive of `.npy` files.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Read, Seek, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Member, within};
use crate::npy::{read_layout, write_bytes};
use crate::{Array, Error, Result, read_npy};

/// The most that deflate can expand its input by.
const MOST_INFLATION: u64 = 1032;

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("the .npz archive is damaged or cut short: {cause}"))
}

pub(super) fn index(zip: &mut ZipArchive<impl Read + Seek>) -> Result<Vec<(Member, u64)>> {
    let (mut members, mut names, end) = (Vec::new(), HashSet::new(), zip.central_directory_start());
    for place in 0..zip.len() {
        let mut file = zip.by_index(place).map_err(damaged)?;
        let path = file.name().map_err(damaged)?.into_owned();
        let (name, size) = (path.strip_suffix(".npy").unwrap_or(&path), file.size());
        // Memory is reserved by this size, so it must be one that the file could hold.
        if file.compressed_size() > end || size / MOST_INFLATION > file.compressed_size() {
            return Err(damaged(format!("{path:?} claims more bytes than there are")));
        } else if !names.insert(name.to_owned()) {
            return Err(damaged(format!("it has two arrays named {name:?}")));
        }
        let layout = match name == path {
            true => Err("it is not a .npy file".into()),
            false => read_layout(&mut file, size).map_err(|error| within(name, error))?,
        };
        if !file.is_dir() {
            members.push((Member { name: name.into(), layout }, place as u64));
        }
    }
    Ok(members)
}

pub(super) fn read(zip: &mut ZipArchive<impl Read + Seek>, place: usize) -> Result<Array> {
    let file = zip.by_index(place).map_err(damaged)?;
    let size = file.size();
    read_npy(file, Some(size)).map_err(|error| match error {
        Error::Io(error) if error.kind() != io::ErrorKind::OutOfMemory => damaged(error),
        other => other,
    })
}

/// Writes the named arrays as NumPy's `savez` does. `file` may be a pipe.
pub fn write_npz(file: impl Write, arrays: &[(String, Array)]) -> io::Result<()> {
    let mut zip = ZipWriter::new_stream(file);
    for (name, array) in arrays {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        // The header is far shorter than the margin.
        zip.start_file(format!("{name}.npy"), options.large_file(array.bytes.len() >= 1 << 31))?;
        write_bytes(&mut zip, array.element, &array.shape, &array.bytes)?;
    }
    Ok(zip.finish().map(drop)?)
}
