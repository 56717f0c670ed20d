//! `.npz` and safetensors files, of which one array is read at a time.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;

use wavelane_formats::{Member, TableOptions};

use super::{Data, Source, expect_no_table_options, failure, is_standard_input, unreadable, with_missing};
use crate::failure::Outcome;

/// The most names that an error lists.
const MOST_NAMES: usize = 12;

trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

pub struct Archive<'a> {
    path: &'a Path,
    content: wavelane_formats::Archive<Box<dyn Seekable>>,
}

impl<'a> Source<'a> {
    /// One from a pipe, or in gzip, is held in memory whole.
    pub fn into_archive(mut self, options: &TableOptions) -> Outcome<Archive<'a>> {
        let (path, kind) = (self.path, self.content.kind());
        expect_no_table_options(path, options)?;
        let file: std::io::Result<Box<dyn Seekable>> =
            if self.content.size().is_some() && !is_standard_input(path) {
                File::open(path).map(|file| Box::new(BufReader::new(file)) as _)
            } else {
                let mut bytes = Vec::new();
                self.content.read_to_end(&mut bytes).map(|_| Box::new(Cursor::new(bytes)) as _)
            };
        let content = file.map_err(Into::into).and_then(|file| wavelane_formats::Archive::open(file, kind));
        Ok(Archive { path, content: content.map_err(|error| unreadable(path, error))? })
    }
}

impl Archive<'_> {
    pub fn members(&self) -> &[Member] {
        self.content.members()
    }

    pub fn read(&mut self, member: usize, options: &TableOptions) -> Outcome<Data> {
        let array = self.content.read(member).and_then(|array| with_missing(array, options));
        Ok(Data::Array { array: array.map_err(|error| unreadable(self.path, error))?, sample_rate: None })
    }

    /// The array that `--column` names, or else the only one.
    pub fn read_chosen(&mut self, options: &TableOptions) -> Outcome<Data> {
        let members = self.members();
        let chosen = match &options.column {
            Some(name) => members.iter().position(|member| member.name == *name),
            None => (members.len() == 1).then_some(0),
        };
        let Some(chosen) = chosen else {
            let mut names =
                Vec::from_iter(members.iter().take(MOST_NAMES).map(|member| format!("{:?}", member.name)));
            names
                .extend((members.len() > MOST_NAMES).then(|| format!("{} more", members.len() - MOST_NAMES)));
            let cause = match &options.column {
                _ if members.is_empty() => "it holds no array".into(),
                Some(name) => format!("it has no array {name:?}; its arrays are {}", names.join(", ")),
                None => format!("choose one of its arrays with --column: {}", names.join(", ")),
            };
            return Err(failure(self.path, cause));
        };
        self.read(chosen, options)
    }
}
