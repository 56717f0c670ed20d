//! Which buffer each pass reads and writes.

use wavelane_core::{Queue, Result};

use crate::runtime::{Runtime, Scratch};
use crate::scan::Run;

/// The keys, or their payload.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub(crate) element_size: usize,
    /// `None` for a payload of indices.
    pub(crate) input: Option<Run<'a>>,
    /// `None` for keys that are not wanted.
    pub(crate) output: Option<Run<'a>>,
}

/// The two buffers between which a column moves.
pub(super) struct Shuttle<'a> {
    column: Column<'a>,
    len: u64,
    passes: u32,
    spares: Vec<Scratch<'a>>,
}

impl<'a> Shuttle<'a> {
    pub(super) fn new(runtime: &'a Runtime, column: Column<'a>, len: u64, passes: u32) -> Result<Self> {
        let mut shuttle = Self { column, len, passes, spares: Vec::new() };
        let spares = match column.output {
            Some(_) => u32::from(passes > 1 || shuttle.ends_in_spare()),
            None => (passes - 1).min(2),
        };
        for _ in 0..spares {
            shuttle.spares.push(runtime.scratch(len as usize * column.element_size)?);
        }
        Ok(shuttle)
    }

    /// In place, the first pass cannot write the output, so an odd number of passes ends elsewhere.
    fn ends_in_spare(&self) -> bool {
        let same = |(a, b): (Run<'_>, Run<'_>)| std::ptr::eq(a.memory, b.memory) && a.start == b.start;
        self.passes % 2 == 1 && self.column.input.zip(self.column.output).is_some_and(same)
    }

    pub(super) fn written_by(&self, pass: u32) -> Option<Run<'_>> {
        let spare = |place: u32| self.spares.get(place as usize).map(|spare| Run::first(self.len, spare));
        match self.column.output {
            Some(output) if ((self.passes - pass) % 2 == 1) != self.ends_in_spare() => Some(output),
            Some(_) => spare(0),
            None => spare(pass % 2).filter(|_| pass + 1 < self.passes),
        }
    }

    pub(super) fn read_by(&self, pass: u32) -> Option<Run<'_>> {
        pass.checked_sub(1).map_or(self.column.input, |previous| self.written_by(previous))
    }

    pub(super) fn finish(&self, runtime: &Runtime) -> Result<()> {
        let (Some(output), true) = (self.column.output, self.ends_in_spare()) else { return Ok(()) };
        let size = self.column.element_size;
        runtime.copy(
            &self.spares[0],
            0,
            output.memory,
            output.start as usize * size,
            self.len as usize * size,
        )
    }
}
