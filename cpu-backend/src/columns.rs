//! Moves neighbouring columns between rows in memory and a tile, in which each is a line that starts `pitch` after the last.

use bytemuck::Pod;

use crate::simd::{prefetch_all, vectorized};

/// A square of this side is turned in registers.
const SIDE: usize = 4;
/// Rows that are asked for ahead of those being moved. The processor does not foresee steps as long as a row's.
const ROWS_AHEAD: usize = 16;

type Square<E> = [[E; SIDE]; SIDE];

/// Has the vectors that turn squares of 8-byte elements, if the processor has them.
#[derive(Clone, Copy)]
struct Turner(#[cfg(target_arch = "x86_64")] Option<pulp::x86::V3>);

impl Turner {
    fn new() -> Self {
        Self(
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new(),
        )
    }

    #[inline(always)]
    fn turned<E: Pod>(self, [a, b, c, d]: [&[E]; SIDE]) -> Square<E> {
        let row = |own: &[E]| [own[0], own[1], own[2], own[3]];
        let [a, b, c, d] = [row(&a[..SIDE]), row(&b[..SIDE]), row(&c[..SIDE]), row(&d[..SIDE])];
        #[cfg(target_arch = "x86_64")]
        if let (Some(simd), Ok(words)) = (self.0, bytemuck::try_cast([a, b, c, d])) {
            return bytemuck::cast(crate::simd::avx::transposed(simd, words));
        }
        [
            [a[0], b[0], c[0], d[0]],
            [a[1], b[1], c[1], d[1]],
            [a[2], b[2], c[2], d[2]],
            [a[3], b[3], c[3], d[3]],
        ]
    }
}

/// `run_of` gives each of `height` rows' `width` elements.
pub(crate) fn gather<'a, E: Pod>(
    run_of: impl Fn(usize) -> &'a [E],
    [height, width]: [usize; 2],
    tile: &mut [E],
    pitch: usize,
) {
    let (turner, banded, squared) = (Turner::new(), height / SIDE * SIDE, width / SIDE * SIDE);
    vectorized(
        #[inline(always)]
        || {
            for top in (0..banded).step_by(SIDE) {
                (top + ROWS_AHEAD..height.min(top + ROWS_AHEAD + SIDE))
                    .for_each(|later| prefetch_all(run_of(later)));
                let [a, b, c, d] = [run_of(top), run_of(top + 1), run_of(top + 2), run_of(top + 3)];
                for left in (0..squared).step_by(SIDE) {
                    let square = turner.turned([&a[left..], &b[left..], &c[left..], &d[left..]]);
                    (0..SIDE).for_each(|line| {
                        tile[(left + line) * pitch + top..][..SIDE].copy_from_slice(&square[line])
                    });
                }
                (squared..width).for_each(|at| {
                    tile[at * pitch + top..][..SIDE].copy_from_slice(&[a[at], b[at], c[at], d[at]])
                });
            }
        },
    );
    for row in banded..height {
        tile[row..].iter_mut().step_by(pitch).zip(run_of(row)).for_each(|(to, from)| *to = *from);
    }
}

/// Rows that a tile is stored in.
pub(crate) trait Rows<E> {
    /// The tile's part of this row.
    fn run(&mut self, row: usize) -> &mut [E];
}

pub(crate) fn scatter<E: Pod>(tile: &[E], pitch: usize, [height, width]: [usize; 2], mut rows: impl Rows<E>) {
    let (turner, banded, squared) = (Turner::new(), height / SIDE * SIDE, width / SIDE * SIDE);
    vectorized(
        #[inline(always)]
        || {
            for top in (0..banded).step_by(SIDE) {
                (top + ROWS_AHEAD..height.min(top + ROWS_AHEAD + SIDE))
                    .for_each(|later| prefetch_all(rows.run(later)));
                for left in (0..squared).step_by(SIDE) {
                    let lines = &tile[left * pitch + top..];
                    let square =
                        turner.turned([lines, &lines[pitch..], &lines[2 * pitch..], &lines[3 * pitch..]]);
                    (0..SIDE)
                        .for_each(|row| rows.run(top + row)[left..left + SIDE].copy_from_slice(&square[row]));
                }
                for at in squared..width {
                    (top..top + SIDE).for_each(|row| rows.run(row)[at] = tile[at * pitch + row]);
                }
            }
        },
    );
    for row in banded..height {
        rows.run(row).iter_mut().zip(tile[row..].iter().step_by(pitch)).for_each(|(to, from)| *to = *from);
    }
}
