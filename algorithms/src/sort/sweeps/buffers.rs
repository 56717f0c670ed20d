//! Where a column is before, between and after the passes.

use crate::kernel::{Any, Slice, SliceMut};
use crate::program::Program;
use crate::sort::Column;

#[derive(Clone, Copy, Default)]
pub(super) struct Buffers {
    pub(super) input: Slice<Any>,
    pub(super) spare: SliceMut<Any>,
    /// The output, or scratch that stands in for it.
    pub(super) last: SliceMut<Any>,
    pub(super) is_in_place: bool,
    /// Where `last` must be copied, and the size of an element.
    pub(super) copied: Option<(SliceMut<Any>, usize)>,
}

impl Buffers {
    /// Elements travel as `size` bytes.
    pub(super) fn new(
        program: &mut Program,
        Column { input, output, .. }: Column,
        size: usize,
        len: u64,
        places: u32,
    ) -> Self {
        let same = |(a, b): (Slice<Any>, SliceMut<Any>)| (a.base.0, a.start) == (b.base.0, b.start);
        let is_in_place = input.zip(output).is_some_and(same);
        // In place, the first pass cannot write the output, so an odd number of passes must end elsewhere.
        let copied = output.filter(|_| is_in_place && places % 2 == 1).map(|output| (output, size));
        let mut scratch =
            |is_used| if is_used { program.scratch_elements(size, len) } else { SliceMut::default() };
        let spare = scratch(places > 1);
        let last =
            output.filter(|_| copied.is_none()).unwrap_or_else(|| scratch(copied.is_some() || places > 2));
        Self {
            input: input.unwrap_or_default(),
            spare,
            last,
            is_in_place: is_in_place && copied.is_none(),
            copied,
        }
    }
}
