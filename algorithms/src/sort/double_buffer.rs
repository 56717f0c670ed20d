//! Which buffer each pass reads and writes.

use crate::kernel::{Any, Slice, SliceMut};
use crate::program::Program;

/// The keys, or their payload.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub(crate) element_size: usize,
    /// `None` for a payload of indices.
    pub(crate) input: Option<Slice<Any>>,
    /// `None` for keys that are not wanted.
    pub(crate) output: Option<SliceMut<Any>>,
}

/// The two buffers between which a column moves.
pub(super) struct DoubleBuffer {
    column: Column,
    passes: u32,
    spares: Vec<SliceMut<Any>>,
}

impl DoubleBuffer {
    pub(super) fn new(program: &mut Program, column: Column, len: u64, passes: u32) -> Self {
        let mut buffers = Self { column, passes, spares: Vec::new() };
        let spares = match column.output {
            Some(_) => u32::from(passes > 1 || buffers.ends_in_spare()),
            None => (passes - 1).min(2),
        };
        buffers.spares.extend((0..spares).map(|_| program.scratch_elements(column.element_size, len)));
        buffers
    }

    /// In place, the first pass cannot write the output, so an odd number of passes ends elsewhere.
    fn ends_in_spare(&self) -> bool {
        let same = |(a, b): (Slice<Any>, SliceMut<Any>)| (a.base.0, a.start) == (b.base.0, b.start);
        self.passes % 2 == 1 && self.column.input.zip(self.column.output).is_some_and(same)
    }

    pub(super) fn written_by(&self, pass: u32) -> Option<SliceMut<Any>> {
        let spare = |place: u32| self.spares.get(place as usize).copied();
        match self.column.output {
            Some(output) if ((self.passes - pass) % 2 == 1) != self.ends_in_spare() => Some(output),
            Some(_) => spare(0),
            None => spare(pass % 2).filter(|_| pass + 1 < self.passes),
        }
    }

    pub(super) fn read_by(&self, pass: u32) -> Option<Slice<Any>> {
        pass.checked_sub(1)
            .map_or(self.column.input, |previous| self.written_by(previous).map(SliceMut::read_only))
    }

    pub(super) fn finish(&self, program: &mut Program) {
        if let (Some(output), true) = (self.column.output, self.ends_in_spare()) {
            program.copy(self.spares[0].read_only(), output, self.column.element_size);
        }
    }
}
