//! One column of numbers from text tables, and the group of each row.
//!
//! The rule throughout is to prove it or ask. A suspicion may refuse a file, naming the option that
//! settles it, but it never changes, drops or adds a number.
//!
//! The [`layout`] is judged from the first lines, the [`rows`] are parsed on every core, and the
//! [`verdicts`] then settle what takes the whole column.

mod blocks;
mod findings;
mod groups;
mod layout;
mod options;
mod parsed;
mod rows;
mod screen;
mod simd;
mod text;
mod verdicts;
mod vocabulary;

use std::io::Read;

use self::blocks::Blocks;
use self::findings::Findings;
use self::groups::Groups;
use self::layout::Layout;
pub use self::options::{DateOrder, Doubtful, TableOptions};
use self::vocabulary::folded;
use crate::error::append;
use crate::{Array, Error, Result};

/// What a [`TableReader`] has read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Column {
    /// Its name in the first file, or empty.
    pub name: String,
    /// Its place in the first file, from 1.
    pub number: usize,
    /// The unit that every value has beside it, if they have one.
    pub unit: Option<String>,
    /// One for each row. A missing value is NaN.
    pub values: Vec<f64>,
    /// Each row's index in `group_keys`. Empty without [`TableOptions::by`].
    pub group_ids: Vec<u32>,
    /// Each group's key.
    pub group_keys: Vec<Vec<String>>,
    /// Lines that were neither a row nor a file's header.
    pub skipped: u64,
    /// What rounding took from each whole number, as far as the last that is too large for an `f64`.
    residues: Vec<i16>,
}

impl Column {
    /// Requires that values with this unit can stand beside these.
    ///
    /// # Errors
    ///
    /// If both have a unit, and they differ.
    pub fn expect_unit(&self, unit: Option<&str>) -> Result<()> {
        let Some((first, unit)) = self.unit.as_deref().zip(unit).filter(|(first, unit)| first != unit) else {
            return Ok(());
        };
        Err(Error::Invalid(format!(
            "its values are in {unit}, but the first file's are in {first}; \
                 to read the numbers as they stand, pass --flag {unit:?} --flag {first:?}"
        )))
    }
    /// The values that are not missing as `i64` or `u64`, if all are written as whole numbers that
    /// fit one of those, and some are past 2⁵³, where [`values`](Self::values) has them rounded.
    pub fn integers(&self) -> Option<Array> {
        self.residues.first()?;
        let rounded = self.values.iter().zip(self.residues.iter().chain(std::iter::repeat(&0)));
        let exact = rounded.filter(|(value, _)| !value.is_nan()).map(|(&value, &residue)| {
            (value.fract() == 0.0).then(|| (value as i128).saturating_add(residue.into()))
        });
        let signed = exact.clone().map(|value| i64::try_from(value?).ok()).collect::<Option<Vec<_>>>();
        let unsigned = || exact.map(|value| u64::try_from(value?).ok()).collect::<Option<Vec<_>>>();
        signed.as_deref().map(Array::list).or_else(|| unsigned().as_deref().map(Array::list))
    }
}

/// Reads the same column from one or more files, on every core.
///
/// A line has at most 1 MiB and 65,536 fields, and there are at most 2,097,152 groups.
#[derive(Debug)]
pub struct TableReader {
    options: TableOptions,
    column: Column,
    groups: Groups,
}

impl TableReader {
    /// Starts with no rows.
    ///
    /// # Errors
    ///
    /// If an option has a value that no file could be read by.
    pub fn new(options: TableOptions) -> Result<Self> {
        options.validate()?;
        Ok(Self { options, column: Column::default(), groups: Groups::default() })
    }

    /// Appends a file's rows, and returns the notices about that file. Each file is judged by itself.
    ///
    /// # Errors
    ///
    /// If the file is malformed, or can be read in more than one way. The message has a line for
    /// each doubt, with the option that settles it. No row of such a file is kept.
    pub fn read(&mut self, file: impl Read + Send) -> Result<Vec<String>> {
        let Self { options, column, groups } = self;
        let (mut blocks, mut findings) = (Blocks::new(file, options)?, Findings::default());
        let layout = Layout::detect(&blocks.sample()?, options, &mut findings)?;
        let name = &layout.names[layout.value];
        if column.number == 0 {
            (column.name, column.number) = (name.clone(), layout.value + 1);
        } else if !name.is_empty() && !column.name.is_empty() && folded(name) != folded(&column.name) {
            return Err(Error::Invalid(format!(
                "its column is {name:?}, but that of the first file is {:?}; \
                 name one that both have, or pass --header none with a number",
                column.name
            )));
        }
        blocks.keep(layout.bytes);
        let mut rows = rows::read(blocks, &layout, groups, findings)?;
        verdicts::settle(&mut rows, &layout);
        let mut notices = rows.findings.conclude()?;
        notices.extend(groups.lookalikes());
        let unit = rows.findings.units().next().map(|(unit, _)| unit.clone());
        column.expect_unit(unit.as_deref())?;
        column.unit = column.unit.take().or(unit);

        column.skipped += layout.skipped + rows.skipped;
        if !rows.residues.is_empty() {
            column.residues.resize(column.values.len(), 0);
            append(&mut column.residues, &mut rows.residues)?;
        }
        append(&mut column.values, &mut rows.values)?;
        append(&mut column.group_ids, &mut rows.ids)?;
        groups.may_have_spare |= !rows.suspects.is_empty();
        Ok(notices)
    }

    /// The rows of every file.
    pub fn finish(mut self) -> Column {
        self.column.group_keys = self.groups.into_keys(&mut self.column.group_ids);
        self.column
    }
}
