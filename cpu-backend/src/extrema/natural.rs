//! Numbers by their own value. A vector pass finds each piece's extreme values, and only the
//! winning pieces are searched for an index.

use bytemuck::cast_slice;
use wavelane_core::{NanPolicy, ScalarType, with_scalar};

use crate::number::Number;
use crate::simd::{Aligned, LINE, RUN_BYTES, opaque, prefetch_after, widest};
use crate::workers::{GRAIN, Workers};

const ROWS_AT_ONCE: usize = 2;
const ROW_BYTES: usize = RUN_BYTES / ROWS_AT_ONCE;

/// What one look at some values tells.
#[derive(Clone, Copy)]
struct Survey<T> {
    /// The least is above the greatest if all are NaN.
    ends: [T; 2],
    has_nan: bool,
}

impl<T: Number> Survey<T> {
    const NOTHING: Self = Self { ends: [T::GREATEST, T::LEAST], has_nan: false };

    #[inline(always)]
    fn merged(self, other: Self) -> Self {
        let ends = [self.ends[0].or_less(other.ends[0]), self.ends[1].or_greater(other.ends[1])];
        Self { ends, has_nan: self.has_nan | other.has_nan }
    }

    #[inline(always)]
    fn plainly(values: &[T]) -> Self {
        values.iter().fold(Self::NOTHING, |all, &value| {
            all.merged(Self { ends: [value; 2], has_nan: value.is_missing() })
        })
    }

    fn of(values: &[T]) -> Self {
        Self::prefetching(values, cast_slice(values))
    }

    /// Meanwhile it asks for what follows `streamed` in memory.
    fn prefetching(values: &[T], streamed: &[u8]) -> Self {
        if size_of_val(values) < 4 * ROW_BYTES {
            return Self::plainly(values);
        }
        widest(
            #[inline(always)]
            || match const { size_of::<T>() } {
                1 => Self::by_lanes::<ROW_BYTES>(values, streamed),
                2 => Self::by_lanes::<{ ROW_BYTES / 2 }>(values, streamed),
                4 => Self::by_lanes::<{ ROW_BYTES / 4 }>(values, streamed),
                _ => Self::by_lanes::<{ ROW_BYTES / 8 }>(values, streamed),
            },
        )
    }

    #[inline(always)]
    fn by_lanes<const LANES: usize>(values: &[T], streamed: &[u8]) -> Self {
        let Aligned([least, greatest, nans]) =
            &mut Aligned([T::GREATEST, T::LEAST, T::LEAST].map(|start| [start; LANES]));
        let (runs, _) = values.as_chunks::<LANES>().0.as_chunks::<ROWS_AT_ONCE>();
        let lanes = opaque(LANES);
        let mut shares = streamed.chunks((streamed.len() / runs.len() / LINE).max(1) * LINE);
        for run in runs {
            prefetch_after(shares.next().unwrap_or_default());
            for lane in 0..lanes {
                let (a, b) = (run[0][lane], run[1][lane]);
                least[lane] = least[lane].or_less(a).or_less(b);
                greatest[lane] = greatest[lane].or_greater(a).or_greater(b);
                nans[lane] = [a, b]
                    .into_iter()
                    .fold(nans[lane], |nan, value| if value.is_missing() { value } else { nan });
            }
        }
        // By halves, the lanes merge as vectors too.
        for half in (0..LANES.ilog2()).rev().map(|round| 1 << round) {
            for lane in 0..half {
                least[lane] = least[lane].or_less(least[lane + half]);
                greatest[lane] = greatest[lane].or_greater(greatest[lane + half]);
            }
        }
        let has_nan = nans.iter().fold(false, |any, nan| any | nan.is_missing());
        Self::plainly(&values[runs.len() * ROWS_AT_ONCE * LANES..])
            .merged(Self { ends: [least[0], greatest[0]], has_nan })
    }
}

/// The indices of the first least and the first greatest of the numbers with these bytes, on this thread if there are
/// no workers.
pub(crate) type Search = fn(Option<&Workers>, &[u8], NanPolicy) -> Option<[usize; 2]>;

/// Shows its second argument the numbers of the piece that its first names, and the memory to prefetch after.
pub(super) type Pieces<'a> = &'a mut dyn FnMut(usize, &mut dyn FnMut(&[u8], &[u8]));

pub(crate) fn for_numbers(scalar: ScalarType) -> Search {
    with_scalar!(scalar, T => search::<T>)
}

/// The same for a key's results, which are computed for so many pieces of one length, and again for the winning ones.
pub(super) fn for_keys(scalar: ScalarType) -> fn(usize, usize, NanPolicy, Pieces) -> Option<[usize; 2]> {
    fn search<T: Number>(count: usize, len: usize, nan: NanPolicy, pieces: Pieces) -> Option<[usize; 2]> {
        let mut surveys = Vec::with_capacity(count);
        (0..count).for_each(|piece| {
            pieces(piece, &mut |keys, streamed| {
                surveys.push(Survey::<T>::prefetching(cast_slice(keys), streamed))
            })
        });
        locate(&surveys, len, nan, pieces)
    }
    match scalar {
        ScalarType::F32 => search::<f32>,
        ScalarType::F64 => search::<f64>,
        ScalarType::U32 => search::<u32>,
        _ => search::<u64>,
    }
}

fn search<T: Number>(workers: Option<&Workers>, bytes: &[u8], nan: NanPolicy) -> Option<[usize; 2]> {
    let values: &[T] = cast_slice(bytes);
    let surveys: &[Survey<T>] = match workers {
        _ if values.len() <= GRAIN => &[Survey::of(values)],
        Some(workers) => &workers.map(values.chunks(GRAIN), Survey::of),
        None => &values.chunks(GRAIN).map(Survey::of).collect::<Vec<_>>(),
    };
    locate(surveys, GRAIN, nan, &mut |piece, visit| visit(cast_slice(&values[piece * GRAIN..]), &[]))
}

/// Looks for the extrema in the first pieces that have them.
fn locate<T: Number>(
    surveys: &[Survey<T>],
    len: usize,
    nan: NanPolicy,
    pieces: Pieces,
) -> Option<[usize; 2]> {
    let whole = surveys.iter().copied().fold(Survey::NOTHING, Survey::merged);
    let mut found = [None; 2];
    if nan == NanPolicy::Wins && whole.has_nan {
        let piece = surveys.iter().position(|survey| survey.has_nan)?;
        pieces(piece, &mut |values, _| {
            found = [position(cast_slice(values), T::is_missing).map(|at| piece * len + at); 2]
        });
    } else {
        for (end, wanted) in whole.ends.into_iter().enumerate() {
            let piece =
                surveys.iter().position(|own| own.ends[0] <= own.ends[1] && own.ends[end] == wanted)?;
            pieces(piece, &mut |values, _| {
                found[end] =
                    position(cast_slice(values), |value: T| value == wanted).map(|at| piece * len + at);
            });
        }
    }
    Some([found[0]?, found[1]?])
}

/// Tests a block at a time, with no branch inside it.
fn position<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> Option<usize> {
    let blocks = values.as_chunks::<32>().0.iter();
    let start =
        32 * blocks.take_while(|block| !block.iter().fold(false, |any, &value| any | test(value))).count();
    Some(start + values[start..].iter().position(|&value| test(value))?)
}
