//! One column of numbers from text tables, and the group of each row.

mod blocks;
mod groups;
mod layout;
mod options;
mod rows;
mod stand_in;
mod text;

use std::io::Read;

use self::blocks::Blocks;
use self::groups::Groups;
use self::layout::Layout;
use self::layout::vocabulary::folded;
pub use self::options::{DateOrder, TableOptions};
use self::text::decode::decoded;
use self::text::line_range::LineRange;
use crate::{Error, Result};

const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 16;
const MAX_GROUPS: usize = 1 << 21;

/// Runs `work` with the bit and vector instructions of newer processors, where there are any. They
/// apply to what is inlined into it.
fn with_newer_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(instructions) = pulp::x86::V3::try_new() {
        return instructions.vectorize(work);
    }
    work()
}

/// What a [`TableReader`] has read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Column {
    /// Its name in the first file, or empty.
    pub name: String,
    /// Its place in the first file, from 1.
    pub number: usize,
    /// One for each row. A missing value is NaN.
    pub values: Vec<f64>,
    /// Each row's index in `group_keys`. Empty without [`TableOptions::by`].
    pub group_ids: Vec<u32>,
    /// Each group's key, in the order of their first rows.
    pub group_keys: Vec<Vec<String>>,
    /// Lines that were neither a row nor a file's header.
    pub skipped: u64,
    /// What the user should know of how the values were read.
    pub notices: Vec<String>,
}

/// Reads the same column from one or more files, on every core.
///
/// A line has at most 1 MiB and 65,536 fields, and there are at most 2,097,152 groups.
#[derive(Debug)]
pub struct TableReader {
    options: TableOptions,
    column: Column,
    groups: Groups,
    /// The least and the greatest finite value.
    range: stand_in::Range,
}

impl TableReader {
    /// Starts with no rows.
    pub fn new(options: TableOptions) -> Result<Self> {
        options.validate()?;
        Ok(Self { options, column: Column::default(), groups: Groups::default(), range: None })
    }

    /// Appends a file's rows, and returns the notices about that file.
    ///
    /// Each file's layout is detected anew. After an error the reader holds a part of the file.
    pub fn read(&mut self, file: impl Read + Send) -> Result<Vec<String>> {
        let mut source = decoded(file, self.options.encoding.as_deref())?;
        let first_line = self.options.lines.as_ref().map_or(1, |lines| *lines.start());
        if let Some(lines) = self.options.lines.clone() {
            source = Box::new(LineRange::new(source, lines));
        }
        let mut blocks = Blocks::new(source)?;
        let mut layout = Layout::detect(blocks.sample(first_line)?, first_line, &self.options)?;
        self.expect_same_column(&layout)?;
        let (start, line) = layout.start;
        blocks.skip(start);
        self.column.skipped += line - first_line - u64::from(layout.header.is_some());

        let mut notices = std::mem::take(&mut layout.notices);
        notices.extend(rows::read(blocks, &layout, self)?);
        Ok(notices)
    }

    fn expect_same_column(&mut self, layout: &Layout) -> Result<()> {
        let (name, first) = (&layout.names[layout.value], &mut self.column);
        if first.number == 0 {
            (first.name, first.number) = (name.clone(), layout.value + 1);
        } else if !name.is_empty() && !first.name.is_empty() && folded(name) != folded(&first.name) {
            return Err(Error::Invalid(format!(
                "its column is {name:?}, but that of the first file is {:?}; \
                 name one that both have, or pass --header none with a number",
                first.name
            )));
        }
        Ok(())
    }

    /// The rows of every file, with stand-ins for missing values replaced.
    pub fn finish(self) -> Column {
        let mut column = Column { group_keys: self.groups.into_keys(), ..self.column };
        column.notices = stand_in::replace(&mut column.values, self.range, &self.options.missing);
        column
    }
}
