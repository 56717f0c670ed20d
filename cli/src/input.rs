//! Opening the files that a command reads.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use crate::failure::{Failure, Outcome};

/// Calls `parse` with the content of `path`, or of standard input for `-`, and its size if known.
pub fn read<T>(
    path: &Path,
    parse: impl FnOnce(&mut (dyn Read + Send), Option<u64>) -> wavelane_formats::Result<T>,
) -> Outcome<T> {
    if path == Path::new("-") {
        return parse(&mut std::io::stdin(), None)
            .map_err(|error| Failure::input(format!("standard input: {error}")));
    }
    let file = File::open(path).map_err(|error| Failure::file(path, error))?;
    let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
    parse(&mut BufReader::with_capacity(1 << 16, file), size).map_err(|error| Failure::file(path, error))
}
