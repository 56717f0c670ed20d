//! A stable radix sort, in which no group needs another to make progress.

pub(crate) mod coding;
pub(crate) mod enumeration;
pub(crate) mod on_chip;
mod shape;
pub(crate) mod sweeps;

use bytemuck::NoUninit;
use wavelane_core::{Checked, Payload, Result, ScalarType, Sort, SortOrder, SortRequest};

use self::coding::Coding;
use self::shape::Widths;
use crate::executor::Executor;
use crate::kernel::{Any, Kernels, PtrMut, Slice, SliceMut, shared};
use crate::program::Program;

shared! {
    /// How keys are cut into digits.
    #[derive(NoUninit)]
    struct Digits {
        coding: Coding,
        places: u32,
        /// Of each digit but the top one.
        early_bits: u32,
    }
}

/// The keys, or their payload.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub(crate) element_size: usize,
    /// `None` for a payload of indices.
    pub(crate) input: Option<Slice<Any>>,
    /// `None` for keys that are not wanted.
    pub(crate) output: Option<SliceMut<Any>>,
}

/// Says that `u32` keys in ascending order are the ids of buckets. Only the digits that they need are sorted.
#[derive(Clone, Copy)]
pub(crate) struct Buckets {
    /// Not 0. Keys that are not below this all tie for last.
    pub(crate) count: u32,
    /// Receives where each bucket starts, and where the last ends.
    pub(crate) starts: PtrMut<u64>,
}

/// A sort of one or more keys. Every slice is as long as the keys.
pub(crate) struct Sorting {
    pub(crate) keys: Slice<Any>,
    /// How many rows of one length the keys make. Each is sorted alone. With buckets, it is 1.
    pub(crate) rows: u64,
    pub(crate) scalar: ScalarType,
    pub(crate) buckets: Option<Buckets>,
    pub(crate) order: SortOrder,
    pub(crate) sorted: Option<SliceMut<Any>>,
    pub(crate) payload: Option<Column>,
}

impl Sorting {
    pub(crate) fn plan(&self, program: &mut Program, kernels: &Kernels) -> Result<()> {
        if enumeration::plan(self, program, kernels)? || on_chip::plan(self, program, kernels)? {
            return Ok(());
        }
        program.scope(|program| sweeps::plan(self, program, kernels))
    }

    fn row_len(&self) -> u64 {
        self.keys.len / self.rows
    }

    fn numbers_payload(&self) -> bool {
        self.payload.is_some_and(|payload| payload.input.is_none())
    }

    /// Whether `u64` indices can travel as `u32` until the last pass.
    fn widens(&self) -> bool {
        matches!(self.payload, Some(Column { element_size: 8, input: None, .. })) && self.row_len() <= 1 << 32
    }

    fn widths(&self) -> Widths {
        let payload = self.payload.map_or(0, |payload| payload.element_size);
        Widths { key: self.scalar.size(), payload: if self.widens() { size_of::<u32>() } else { payload } }
    }

    fn digits(&self, digit_bits: u32) -> Result<Digits> {
        let mut coding = Coding::new(self.scalar, self.order)?;
        coding.last_code = self.buckets.map_or(coding.last_code, |buckets| u64::from(buckets.count) - 1);
        let bits = self.buckets.map_or(self.scalar.last_rank(), |buckets| buckets.count.into()).ilog2() + 1;
        let places = bits.div_ceil(digit_bits);
        // Even digits make the longest runs to write. Any spare bit goes to the last, which may write no keys.
        let early_bits =
            ((bits - 1) / places).max(bits.saturating_sub(digit_bits).div_ceil((places - 1).max(1)));
        Ok(Digits { coding, places, early_bits })
    }
}

fn plan(kernels: &Kernels, SortRequest { keys, sorted, payload, order }: &SortRequest) -> Result<Program> {
    let mut program = Program::default();
    if keys.is_empty() {
        return Ok(program);
    }
    let payload = payload.as_ref().map(|Payload { input, output }| Column {
        element_size: output.element().size(),
        input: input.as_ref().map(|input| program.input(input)),
        output: Some(program.output(output)),
    });
    let (scalar, sorted) = (keys.element().scalar(), sorted.as_ref().map(|sorted| program.output(sorted)));
    Sorting { keys: program.input(keys), rows: 1, scalar, buckets: None, order: *order, sorted, payload }
        .plan(&mut program, kernels)?;
    Ok(program)
}

impl Sort for Executor {
    fn sort(&self, request: &Checked<SortRequest>) -> Result<()> {
        self.submit(plan(&self.kernels, request)?)
    }
}
