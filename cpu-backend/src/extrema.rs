//! Extrema. A vector pass finds each piece's extreme values; only the winners are searched for an index.

use wavelane_core::{
    Checked, Extrema, ExtremaRequest, Extremum, MinMax, NanPolicy, Queue, RawValue, Result, Scalar,
    ScalarType,
};

use crate::CpuBackend;
use crate::memory::{Span, borrow};
use crate::workers::{GRAIN, Workers, vectorized};

const LANES: usize = 32;

impl Extrema for CpuBackend {
    fn min_max_of_rows(&self, _: &Checked<wavelane_core::RowExtremaRequest>) -> Result<()> {
        Err(wavelane_core::Queue::info(self).unsupported("extrema of rows"))
    }

    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        if !request.order.is_natural() {
            return Err(wavelane_core::Queue::info(self).unsupported("keys"));
        }
        let search = match request.input.element().scalar() {
            ScalarType::I8 => search::<i8>,
            ScalarType::U8 => search::<u8>,
            ScalarType::I16 => search::<i16>,
            ScalarType::U16 => search::<u16>,
            ScalarType::I32 => search::<i32>,
            ScalarType::U32 => search::<u32>,
            ScalarType::I64 => search::<i64>,
            ScalarType::U64 => search::<u64>,
            ScalarType::F32 => search::<f32>,
            ScalarType::F64 => search::<f64>,
            other => return Err(self.info().unsupported(format!("extrema of {}", other.name()))),
        };
        Ok(borrow(&Span::of_views(self.owner, [&request.input])?, &[], |input, _| {
            search(&self.workers, input[0], request.nan)
        }))
    }
}

/// What one look at some values tells.
#[derive(Clone, Copy)]
pub(crate) struct Survey<T> {
    /// The least and the greatest that are not NaN.
    pub ends: Option<[T; 2]>,
    pub nans: u64,
}

#[inline(always)]
fn is_nan<T: Scalar>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

#[inline(always)]
fn widened<T: Scalar>([least, greatest]: [T; 2], [low, high]: [T; 2]) -> [T; 2] {
    [if low < least { low } else { least }, if high > greatest { high } else { greatest }]
}

impl<T: Scalar> Survey<T> {
    /// A survey of each [`GRAIN`] values.
    pub fn of_pieces(workers: &Workers, values: &[T]) -> Vec<Self> {
        workers.map_ranges(values.len(), |range| {
            vectorized(
                #[inline(always)]
                || Self::of(&values[range]),
            )
        })
    }

    pub fn merged(pieces: &[Self]) -> Self {
        let ends = pieces.iter().filter_map(|piece| piece.ends).reduce(widened);
        Self { ends, nans: pieces.iter().map(|piece| piece.nans).sum() }
    }

    #[inline(always)]
    fn of(values: &[T]) -> Self {
        let Some(&first) = values.iter().find(|&&value| !is_nan(value)) else {
            return Self { ends: None, nans: values.len() as u64 };
        };
        let (mut least, mut greatest, mut nans) = ([first; LANES], [first; LANES], [0u32; LANES]);
        let (rows, rest) = values.as_chunks::<LANES>();
        for row in rows {
            for lane in 0..LANES {
                [least[lane], greatest[lane]] = widened([least[lane], greatest[lane]], [row[lane]; 2]);
                nans[lane] += u32::from(is_nan(row[lane]));
            }
        }
        let ends = least
            .iter()
            .chain(&greatest)
            .chain(rest)
            .fold([first; 2], |ends, &value| widened(ends, [value; 2]));
        let nans =
            u64::from(nans.iter().sum::<u32>()) + rest.iter().filter(|&&value| is_nan(value)).count() as u64;
        Self { ends: Some(ends), nans }
    }
}

fn search<T: Scalar>(workers: &Workers, bytes: &[u8], nan: NanPolicy) -> Option<MinMax<RawValue>> {
    let values: &[T] = bytemuck::cast_slice(bytes);
    let pieces = Survey::of_pieces(workers, values);
    let whole = Survey::merged(&pieces);
    let found = |index: usize| Extremum::new(index as u64, RawValue::new(values[index]));
    if nan == NanPolicy::Wins && whole.nans > 0 {
        let start = GRAIN * pieces.iter().position(|piece| piece.nans > 0)?;
        let first = found(start + values[start..].iter().position(|&value| is_nan(value))?);
        return Some(MinMax::new(first, first));
    }
    let first = |end: usize| {
        let wanted = whole.ends?[end];
        let start =
            GRAIN * pieces.iter().position(|piece| piece.ends.is_some_and(|ends| ends[end] == wanted))?;
        Some(found(start + values[start..].iter().position(|&value| value == wanted)?))
    };
    Some(MinMax::new(first(0)?, first(1)?))
}
