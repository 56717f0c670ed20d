//! Reading the numbers that a command works on, from files of any format.

mod archive;
mod data;
mod options;

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;
use wavelane_formats::{Array, FileKind, Input, TableOptions, TableReader, read_npy, read_wav};

pub use self::data::{Data, type_name};
pub use self::options::Reading;
use crate::failure::{Failure, Outcome};
use crate::{output, progress};

const MAX_REFUSED: usize = 5;

/// A file that is open, and whose format is known.
pub struct Source<'a> {
    path: &'a Path,
    content: Input<'static>,
    bar: ProgressBar,
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn failure(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::input(format!("{}: {cause}", name_of(path)))
}

fn unreadable(path: &Path, error: wavelane_formats::Error) -> Failure {
    Failure::reading(&name_of(path), error)
}

pub fn expect_one_standard_input(paths: &[impl AsRef<Path>]) -> Outcome {
    match paths.iter().filter(|path| is_standard_input(path.as_ref())).count() {
        0 | 1 => Ok(()),
        _ => Err(Failure::input("standard input can be read only once")),
    }
}

fn expect_no_table_options(path: &Path, options: &TableOptions) -> Outcome {
    options::only_for_tables(options).map_or(Ok(()), |option| {
        Err(failure(path, format!("{option} applies to text tables, and this is an array")))
    })
}

/// The marks that `--missing` gives, other than `none`.
pub fn missing_marks(options: &TableOptions) -> Vec<&str> {
    options.missing.iter().map(String::as_str).filter(|&mark| mark != "none").collect()
}

fn with_missing(array: Array, options: &TableOptions) -> wavelane_formats::Result<Array> {
    array.with_missing(&missing_marks(options))
}

/// The file, and its size unless it is a stream.
fn open_file(path: &Path) -> Outcome<(Box<dyn Read + Send>, Option<u64>)> {
    if is_standard_input(path) {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path).map_err(|error| failure(path, error))?;
    let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
    Ok((Box::new(file), size))
}

/// An input that is not yet open.
pub struct Origin<'a> {
    path: &'a Path,
    /// A stream's bytes, if it is to be read more than once.
    kept: Option<Arc<[u8]>>,
}

impl<'a> Origin<'a> {
    pub fn new(path: &'a Path, is_reread: bool) -> Outcome<Self> {
        let Some((mut stream, None)) = is_reread.then(|| open_file(path)).transpose()? else {
            return Ok(Self { path, kept: None });
        };
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(|error| unreadable(path, error.into()))?;
        Ok(Self { path, kept: Some(bytes.into()) })
    }

    pub fn open(&self) -> Outcome<Source<'a>> {
        match &self.kept {
            Some(bytes) => Source::new(self.path, (Box::new(Cursor::new(bytes.clone())), None)),
            None => Source::open(self.path),
        }
    }
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Outcome<Self> {
        Self::new(path, open_file(path)?)
    }

    fn new(path: &'a Path, (file, size): (Box<dyn Read + Send>, Option<u64>)) -> Outcome<Self> {
        let is_typed = is_standard_input(path) && io::stdin().is_terminal();
        let bar = if is_typed { ProgressBar::hidden() } else { progress::reading(&name_of(path), size) };
        let content = Input::new(bar.wrap_read(file), size).map_err(|error| unreadable(path, error))?;
        let is_binary =
            |extension| ["npy", "npz", "safetensors", "wav"].iter().any(|binary| extension == *binary);
        if content.kind() == FileKind::Text && path.extension().is_some_and(is_binary) {
            return Err(failure(path, "it does not start as a file of that extension does"));
        }
        Ok(Self { path, content, bar })
    }

    pub fn is_table(&self) -> bool {
        self.content.kind() == FileKind::Text
    }

    pub fn is_archive(&self) -> bool {
        matches!(self.content.kind(), FileKind::Npz | FileKind::Safetensors)
    }

    fn read_table(self, reader: &mut TableReader) -> Outcome {
        let notices = reader.read(self.content).map_err(|error| unreadable(self.path, error))?;
        self.bar.finish_and_clear();
        notices.iter().for_each(|notice| output::notice(&format!("{}: {notice}", name_of(self.path))));
        Ok(())
    }

    fn read_array(self, options: &TableOptions) -> Outcome<Data> {
        let (path, size, is_wav) = (self.path, self.content.size(), self.content.kind() == FileKind::Wav);
        if self.is_archive() {
            return self.into_archive(options)?.read_chosen(options);
        }
        expect_no_table_options(path, options)?;
        let read = match is_wav {
            true => read_wav(self.content, size).map(|sound| (sound.samples, Some(sound.sample_rate))),
            false => read_npy(self.content, size).map(|array| (array, None)),
        };
        let (array, sample_rate) = read.map_err(|error| unreadable(path, error))?;
        let finished = |array| {
            Ok(Data::Array {
                array: with_missing(array, options).map_err(|error| unreadable(path, error))?,
                sample_rate,
            })
        };
        let Some(column) = &options.column else { return finished(array) };
        let index = column.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let chosen = match (array.shape().len(), index) {
            (1, Some(0)) => Some(Ok(array.clone())),
            (2, Some(index)) => Some(array.lane(usize::from(!is_wav), index)),
            _ => None,
        };
        let array = chosen.and_then(Result::ok).ok_or_else(|| {
            let what = if is_wav { "channel" } else { "column" };
            failure(
                path,
                format!("an array of shape {:?} has no {what} {column:?}; they count from 1", array.shape()),
            )
        })?;
        finished(array)
    }

    pub fn read(self, options: &TableOptions) -> Outcome<Data> {
        self.read_with(&[], options)
    }

    /// Reads this file and then the `others` as one.
    pub fn read_with(self, others: &[Origin], options: &TableOptions) -> Outcome<Data> {
        let is_table = self.is_table();
        let others = others.iter().map(|origin| match origin.open()? {
            source if source.is_table() == is_table => Ok(source),
            source => Err(failure(source.path, "text tables and arrays cannot be read as one")),
        });
        if is_table {
            let mut reader = TableReader::new(options.clone()).map_err(Failure::input)?;
            // Every file's questions are asked at once.
            let read = [Ok(self)].into_iter().chain(others).map(|source| source?.read_table(&mut reader));
            let refused = read.filter_map(Result::err).take(MAX_REFUSED).reduce(Failure::and);
            return refused.map_or_else(|| Ok(Data::Table(reader.finish())), Err);
        }
        let mut all = self.read_array(options)?;
        for source in others {
            let source = source?;
            if let (path, Data::Array { array: all, .. }, Data::Array { array, .. }) =
                (source.path, &mut all, source.read_array(options)?)
            {
                all.append(array).map_err(|error| unreadable(path, error))?;
            }
        }
        Ok(all)
    }
}
