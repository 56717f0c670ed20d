//! Cumulative sums, in the order that [`Engine::cumsum`](wavelane_core::Engine::cumsum) gives.

use std::num::Wrapping;
use std::ops::Add;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use ndarray::{ArrayView2, ArrayView3, ArrayViewMut2, ArrayViewMut3, Axis};
use wavelane_core::{Bool, CumsumRequest, bf16, f16};

use crate::workers::{GRAIN, Workers};

/// Elements of one column that are summed in registers.
const BLOCK: usize = 16;
/// Columns that are walked together, whose sums stay in the first cache.
const STRIP: usize = 512;

pub(super) trait Summed: Pod + Send + Sync {
    type Sum: Pod + Add<Output = Self::Sum> + Send + Sync;
    type Result: Pod + Send + Sync;
    /// For floats it is −0, since adding +0 would change a −0.
    const ZERO: Self::Sum;

    fn widened(self) -> Self::Sum;
    fn narrowed(sum: Self::Sum) -> Self::Result;
}

macro_rules! summed {
    ($($type:ty),* => $sum:ty, $result:ty, $zero:expr, |$value:ident| $widened:expr, |$total:ident| $narrowed:expr) => {$(
        impl Summed for $type {
            type Sum = $sum;
            type Result = $result;
            const ZERO: $sum = $zero;

            #[inline(always)]
            fn widened(self) -> $sum {
                let $value = self;
                $widened
            }

            #[inline(always)]
            fn narrowed($total: $sum) -> $result {
                $narrowed
            }
        }
    )*};
}

summed!(i8, i16, i32, i64, u8, u16, u32, u64 => Wrapping<u64>, u64, Wrapping(0), |value| Wrapping(value as u64), |sum| sum.0);
summed!(Bool => Wrapping<u64>, u64, Wrapping(0), |value| Wrapping(value.get().into()), |sum| sum.0);
// Devices differ in the NaNs that they make, so all become one.
summed!(f64 => f64, u64, -0.0, |value| value, |sum| if sum.is_nan() { 0x7ff8 << 48 } else { sum.to_bits() });
summed!(f32 => f32, u32, -0.0, |value| value, |sum| if sum.is_nan() { 0x7fc0 << 16 } else { sum.to_bits() });
summed!(f16, bf16 => f32, Self, -0.0, |value| value.to_f32(), |sum| if sum.is_nan() { Self::NAN } else { Self::from_f32(sum) });

/// The running sums of some columns. Each set digit of the number of rows stands for a block of them.
struct Counter<S> {
    rows: usize,
    width: usize,
    /// For each such block, from the largest, a row of its pairwise sums.
    blocks: Vec<S>,
    /// A row of the sums before the first block, and then one of those after each.
    sums: Vec<S>,
}

impl<S: Copy + Add<Output = S>> Counter<S> {
    fn new(width: usize) -> Self {
        Self { rows: 0, width, blocks: Vec::new(), sums: Vec::new() }
    }

    fn restart(&mut self, before: &[S]) {
        self.rows = 0;
        self.blocks.clear();
        before.clone_into(&mut self.sums);
    }

    /// The sums of all so far.
    fn sums(&self) -> &[S] {
        &self.sums[self.blocks.len()..]
    }

    #[inline(always)]
    fn push(&mut self, row: impl Iterator<Item = S>) {
        let width = self.width;
        self.blocks.extend(row);
        for _ in 0..self.rows.trailing_ones() {
            let kept = self.blocks.len() - width;
            let (left, right) = self.blocks[kept - width..].split_at_mut(width);
            left.iter_mut().zip(right).for_each(|(left, right)| *left = *left + *right);
            self.blocks.truncate(kept);
        }
        self.rows += 1;
        let end = self.blocks.len();
        self.sums.resize(end + width, self.blocks[0]);
        let (before, after) = self.sums[end - width..].split_at_mut(width);
        for ((after, before), block) in after.iter_mut().zip(before).zip(&self.blocks[end - width..]) {
            *after = *before + *block;
        }
    }
}

/// Blelloch's sweeps: the pairwise sum of `values`, and the sum before each from `before` on.
#[inline(always)]
fn sweep<S: Copy + Add<Output = S>>(mut tree: [S; BLOCK], before: S) -> (S, [S; BLOCK]) {
    for reach in [1, 2, 4, 8] {
        for pair in 0..BLOCK / (2 * reach) {
            let right = 2 * reach * (pair + 1) - 1;
            tree[right] = tree[right - reach] + tree[right];
        }
    }
    let total = std::mem::replace(&mut tree[BLOCK - 1], before);
    for reach in [8, 4, 2, 1] {
        for pair in 0..BLOCK / (2 * reach) {
            let right = 2 * reach * (pair + 1) - 1;
            (tree[right - reach], tree[right]) = (tree[right], tree[right] + tree[right - reach]);
        }
    }
    (total, tree)
}

/// Counts in the rows of `input`, and writes their running sums if there is an `output`.
fn walk<T: Summed>(
    counter: &mut Counter<T::Sum>,
    input: ArrayView2<T>,
    mut output: Option<ArrayViewMut2<T::Result>>,
) {
    const ADJACENT: &str = "the columns of a row are adjacent";
    if let Some(column) = input.as_slice().filter(|_| input.ncols() == 1) {
        let mut outputs =
            output.iter_mut().flat_map(|output| output.as_slice_mut().expect(ADJACENT).chunks_mut(BLOCK));
        for block in column.chunks(BLOCK) {
            let values = match block.first_chunk::<BLOCK>() {
                Some(whole) => whole.map(T::widened),
                None => std::array::from_fn(|at| block.get(at).map_or(T::ZERO, |value| value.widened())),
            };
            let (total, befores) = sweep(values, counter.sums()[0]);
            for ((result, before), value) in
                outputs.next().unwrap_or_default().iter_mut().zip(befores).zip(values)
            {
                *result = T::narrowed(before + value);
            }
            counter.push([total].into_iter());
        }
        return;
    }
    let mut outputs = output.iter_mut().flat_map(|output| output.rows_mut());
    for row in input.rows() {
        let values = row.to_slice().expect(ADJACENT).iter().map(|value| value.widened());
        let results = outputs.next().map(|results| results.into_slice().expect(ADJACENT)).unwrap_or_default();
        for ((result, &before), value) in results.iter_mut().zip(counter.sums()).zip(values.clone()) {
            *result = T::narrowed(before + value);
        }
        counter.push(values);
    }
}

pub(super) fn lines<T: Summed>(workers: &Workers, request: &CumsumRequest, input: &[u8], output: &mut [u8]) {
    const WHOLE: &str = "a checked request has whole lines";
    let (count, len, inner) = (request.input.len(), request.len, request.inner);
    let (shape, pieces) = ((count / len / inner, len, inner), workers.pieces(count));
    let input = ArrayView3::<T>::from_shape(shape, cast_slice(input)).expect(WHOLE);
    let mut output = ArrayViewMut3::<T::Result>::from_shape(shape, cast_slice_mut(output)).expect(WHOLE);
    let strips = input.axis_chunks_iter(Axis(2), STRIP).zip(output.axis_chunks_iter_mut(Axis(2), STRIP));
    let (strip_count, mut strips) = (strips.len(), Vec::from_iter(strips));

    // Whole lines take one read, and so are better as long as there are enough for the threads.
    if 2 * shape.0 * strip_count > pieces.min(workers.threads()) {
        let share = shape.0.div_ceil(pieces.div_ceil(strip_count));
        let parts = strips.iter_mut().flat_map(|(input, output)| {
            input.axis_chunks_iter(Axis(0), share).zip(output.axis_chunks_iter_mut(Axis(0), share))
        });
        workers.map(parts, |(input, mut output)| {
            let (mut counter, zeros) = (Counter::new(input.dim().2), vec![T::ZERO; input.dim().2]);
            for (input, output) in input.outer_iter().zip(output.outer_iter_mut()) {
                counter.restart(&zeros);
                walk(&mut counter, input, Some(output));
            }
        });
        return;
    }
    for (input, output) in &mut strips {
        input
            .outer_iter()
            .zip(output.outer_iter_mut())
            .for_each(|(input, output)| in_chunks(workers, input, output));
    }
}

/// Shares long columns among the threads: one read for each chunk's total, and one for its running sums.
fn in_chunks<T: Summed>(workers: &Workers, input: ArrayView2<T>, mut output: ArrayViewMut2<T::Result>) {
    let (width, chunk) = (input.ncols(), (GRAIN / input.ncols()).next_power_of_two());
    let started = |before: &[T::Sum]| {
        let mut counter = Counter::new(width);
        counter.restart(before);
        counter
    };
    let zeros = vec![T::ZERO; width];
    let totals = workers.map(input.axis_chunks_iter(Axis(0), chunk), |input| {
        let mut counter = started(&zeros);
        walk(&mut counter, input, None);
        // A whole chunk is one block, and the last chunk's total is not used.
        counter.blocks[..width].to_vec()
    });
    let mut chunks = started(&zeros);
    let befores = totals.into_iter().map(|total| {
        let before = chunks.sums().to_vec();
        chunks.push(total.into_iter());
        before
    });
    let parts = input.axis_chunks_iter(Axis(0), chunk).zip(output.axis_chunks_iter_mut(Axis(0), chunk));
    workers.map(parts.zip(befores), |((input, output), before)| {
        walk(&mut started(&before), input, Some(output))
    });
}
