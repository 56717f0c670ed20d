//! How two tensors of any types differ. A block of each is widened first, so one loop serves every two types.

use bytemuck::cast_slice;
use wavelane_core::{
    Closeness, Comparison, Differences, ElementType, PairAt, RawValue, ScalarType, with_scalar,
};

use crate::number::Number;
use crate::simd::{prefetch_after, vectorized};
use crate::workers::Workers;

const BLOCK: usize = 256;

/// One part of each of a block's elements. The imaginary parts of real numbers stay 0.
#[derive(Clone)]
struct Column {
    values: [f64; BLOCK],
    /// A float's signed steps from zero, in the type that ULP count in; or an integer's low 64 bits.
    positions: [i64; BLOCK],
}

type Block = [Column; 2];

#[derive(Clone, Copy)]
struct Side<'a> {
    element: ElementType,
    bytes: &'a [u8],
}

impl Side<'_> {
    fn value(self, index: u64) -> RawValue {
        RawValue::from_bytes(&self.bytes[index as usize * self.element.size()..][..self.element.size()])
    }

    fn widen(self, start: usize, len: usize, steps: Option<ScalarType>, block: &mut Block) {
        let (scalar, size) = (self.element.scalar(), self.element.size());
        let bytes = &self.bytes[start * size..][..len * size];
        prefetch_after(bytes);
        for (part, column) in block.iter_mut().enumerate().take(self.element.components()) {
            with_scalar!(scalar, T => column.load::<T>(cast_slice(bytes), part, self.element.components()));
            match steps.filter(|&steps| steps != scalar) {
                Some(ScalarType::F16) => column.place(|value| position_in(ScalarType::F16, value)),
                Some(ScalarType::BF16) => column.place(|value| position_in(ScalarType::BF16, value)),
                Some(ScalarType::F32) => column.place(|value| position_in(ScalarType::F32, value)),
                Some(_) => column.place(|value| position_in(ScalarType::F64, value)),
                None => {}
            }
        }
    }
}

#[inline(always)]
fn position(scalar: ScalarType, bits: u64) -> i64 {
    scalar.rank_of(bits).wrapping_sub(scalar.rank_of(0)) as i64
}

#[inline(always)]
fn position_in(float: ScalarType, value: f64) -> i64 {
    position(float, float.bits_of(value))
}

impl Column {
    fn load<T: Number>(&mut self, numbers: &[T], part: usize, parts: usize) {
        let slots = self.values.iter_mut().zip(&mut self.positions);
        let put = |((value, place), number): ((&mut f64, &mut i64), &T)| {
            (*value, *place) = (number.nearest_f64(), position(T::SCALAR, number.bits()));
        };
        if parts == 1 {
            vectorized(
                #[inline(always)]
                || slots.zip(numbers).for_each(put),
            );
        } else {
            slots.zip(numbers[part..].iter().step_by(parts)).for_each(put);
        }
    }

    fn place(&mut self, position: impl Fn(f64) -> i64) {
        let slots = self.positions.iter_mut().zip(&self.values);
        vectorized(
            #[inline(always)]
            || slots.for_each(|(place, &value)| *place = position(value)),
        );
    }
}

/// It overflows only where the result does.
#[inline(always)]
fn modulus([re, im]: [f64; 2]) -> f64 {
    let (high, low) = (re.abs().max(im.abs()), re.abs().min(im.abs()));
    if low == 0.0 || high == f64::INFINITY { high } else { high * (1.0 + (low / high) * (low / high)).sqrt() }
}

/// A pair's flags.
const UNEQUAL: u8 = 1;
const HAS_NAN: u8 = 2;
const NOT_FINITE: u8 = 4;

/// What is known of each pair of a block.
struct Verdicts {
    /// The distance, and the bits of the absolute and the relative error. Each is 0 where it does not apply.
    keys: [[u64; BLOCK]; 3],
    flags: [u8; BLOCK],
}

impl Verdicts {
    fn judge<const PARTS: usize, const ARE_INTEGERS: bool, const IS_SINGLE: bool>(
        &mut self,
        [left, right]: &[Block; 2],
        Closeness { ulps, rtol, atol, equal_nan, .. }: Closeness,
    ) {
        // A second rounding from f64 gives what f32's own arithmetic would.
        let rounded = |value: f64| if IS_SINGLE { f64::from(value as f32) } else { value };
        let (by_ulps, ulps) = (ulps.is_some(), ulps.unwrap_or(0));
        vectorized(
            #[inline(always)]
            || {
                for at in 0..BLOCK {
                    let (mut errors, mut sizes, mut distance, mut nans) = ([0.0; 2], [0.0; 2], 0, [false; 2]);
                    let (mut is_finite, mut is_same, mut is_near) = (true, true, true);
                    for part in 0..PARTS {
                        let (a, b) = (left[part].values[at], right[part].values[at]);
                        let (p, q) = (left[part].positions[at], right[part].positions[at]);
                        let whole =
                            |low: i64, value: f64| i128::from(low as u64) - (i128::from(value < 0.0) << 64);
                        let steps = match ARE_INTEGERS {
                            true => whole(p, a).abs_diff(whole(q, b)).try_into().unwrap_or(u64::MAX),
                            false => p.abs_diff(q),
                        };
                        (errors[part], sizes[part]) =
                            (if ARE_INTEGERS { steps as f64 } else { rounded(a - b) }, b);
                        (distance, nans) =
                            (distance.max(steps), [nans[0] | a.is_nan(), nans[1] | b.is_nan()]);
                        (is_finite, is_same) =
                            (is_finite & a.is_finite() & b.is_finite(), is_same & (a == b));
                        is_near &= (!a.is_nan() & !b.is_nan() & (steps <= ulps))
                            | (equal_nan & a.is_nan() & b.is_nan());
                    }
                    let (error, size) = match PARTS {
                        1 => (errors[0].abs(), sizes[0].abs()),
                        _ => (modulus(errors), modulus(sizes).min(f64::MAX)),
                    };
                    let is_within = error <= rounded(atol + rounded(rtol * size));
                    let is_close =
                        (is_finite & is_within) | (!is_finite & is_same) | (equal_nan & nans[0] & nans[1]);
                    let (has_nan, is_equal) = (nans[0] | nans[1], if by_ulps { is_near } else { is_close });
                    self.keys[0][at] = if has_nan { 0 } else { distance };
                    self.keys[1][at] = if is_finite { error.to_bits() } else { 0 };
                    self.keys[2][at] =
                        if is_finite & (error > 0.0) { rounded(error / size).to_bits() } else { 0 };
                    self.flags[at] = u8::from(!is_equal) * UNEQUAL
                        + u8::from(has_nan) * HAS_NAN
                        + u8::from(!is_finite) * NOT_FINITE;
                }
            },
        );
    }
}

/// Of a stretch of pairs.
struct Tally {
    /// Each kind of key's greatest, and its first index. `None` while every pair has had a NaN.
    worst: [Option<(u64, u64)>; 3],
    listed: Vec<u64>,
    /// Pairs by their flags.
    flagged: [u64; 8],
    /// By distance, with NaNs in bin 0. Neighbours use different rows, so that no increment waits for the last.
    bins: [[u64; Comparison::BINS]; 4],
}

impl Tally {
    const EMPTY: Self = Self { worst: [None; 3], listed: Vec::new(), flagged: [0; 8], bins: [[0; _]; 4] };

    fn add(&mut self, verdicts: &Verdicts, start: u64, len: usize) {
        let (flags, keys) = (&verdicts.flags[..len], verdicts.keys.each_ref().map(|keys| &keys[..len]));
        let (greatest, any) = vectorized(
            #[inline(always)]
            || {
                let mut greatest = [0; 3];
                for (greatest, keys) in greatest.iter_mut().zip(keys) {
                    *greatest = keys.iter().fold(0, |all, &key| all.max(key));
                }
                (greatest, flags.iter().fold(0, |any, flags| any | flags))
            },
        );
        for ((worst, keys), greatest) in self.worst.iter_mut().zip(keys).zip(greatest) {
            if worst.is_none_or(|(key, _)| greatest > key) {
                let first = (0..len).find(|&at| keys[at] == greatest && flags[at] & HAS_NAN == 0);
                *worst = first.map(|at| (greatest, start + at as u64));
            }
        }
        for kind in (1..=any).filter(|kind| kind & !any == 0) {
            self.flagged[usize::from(kind)] +=
                u64::from(flags.iter().map(|&flags| u16::from(flags == kind)).sum::<u16>());
        }
        if any & UNEQUAL != 0 {
            let unequal =
                (start..).zip(flags).filter(|&(_, flags)| flags & UNEQUAL != 0).map(|(index, _)| index);
            self.listed.extend(unequal.take(Differences::LISTED - self.listed.len()));
        }
        if greatest[0] == 0 {
            self.bins[0][0] += len as u64;
        } else {
            keys[0]
                .iter()
                .enumerate()
                .for_each(|(at, &steps)| self.bins[at % 4][Comparison::bin_of(steps)] += 1);
        }
    }
}

pub(super) fn differences(
    workers: &Workers,
    [left, right]: [ElementType; 2],
    inputs: &[&[u8]],
    closeness: Closeness,
) -> Differences {
    let sides = [Side { element: left, bytes: inputs[0] }, Side { element: right, bytes: inputs[1] }];
    let (len, steps) = (inputs[0].len() / left.size(), Differences::steps(left, right));
    let judge = match (left.components().max(right.components()), steps, Differences::precision(left, right))
    {
        (2, ..) => Verdicts::judge::<2, false, false>,
        (_, None, _) => Verdicts::judge::<1, true, false>,
        (.., ScalarType::F32) => Verdicts::judge::<1, false, true>,
        _ => Verdicts::judge::<1, false, false>,
    };
    let pieces = workers.map_ranges(len, |range| {
        let mut blocks = [const { [const { Column { values: [0.0; _], positions: [0; _] } }; 2] }; 2];
        let (mut verdicts, mut tally) = (Verdicts { keys: [[0; _]; 3], flags: [0; _] }, Tally::EMPTY);
        for start in range.clone().step_by(BLOCK) {
            let len = BLOCK.min(range.end - start);
            sides.iter().zip(&mut blocks).for_each(|(side, block)| side.widen(start, len, steps, block));
            judge(&mut verdicts, &blocks, closeness);
            tally.add(&verdicts, start as u64, len);
        }
        tally
    });
    joined(&pieces, sides, len as u64)
}

fn joined(pieces: &[Tally], [left, right]: [Side; 2], count: u64) -> Differences {
    let pair = |index| PairAt::new(index, left.value(index), right.value(index));
    let with = |wanted: u8| {
        let kinds = (0..8).filter(|kind| kind & wanted == wanted);
        kinds.flat_map(|kind| pieces.iter().map(move |piece| piece.flagged[usize::from(kind)])).sum()
    };
    // Of several greatest this takes the last, which in reverse is the first.
    let worst = [0, 1, 2]
        .map(|kind| pieces.iter().rev().filter_map(|piece| piece.worst[kind]).max_by_key(|worst| worst.0));
    let [max_ulps, max_abs, max_rel] = worst.map(|worst| worst.map_or(0, |(key, _)| key));
    let mut all = Differences::default();
    [all.worst_ulps, all.worst_abs, all.worst_rel] =
        worst.map(|worst| worst.filter(|&(key, _)| key > 0).map(|(_, index)| pair(index)));
    (all.max_abs, all.max_rel) = (f64::from_bits(max_abs), f64::from_bits(max_rel));
    all.first_mismatches =
        pieces.iter().flat_map(|piece| &piece.listed).take(Differences::LISTED).copied().map(pair).collect();
    all.nan_mismatches = with(UNEQUAL | HAS_NAN);
    all.infinity_mismatches = with(UNEQUAL | NOT_FINITE) - all.nan_mismatches;
    let summary = &mut all.summary;
    (summary.count, summary.mismatches, summary.nans) = (count, with(UNEQUAL), with(HAS_NAN));
    summary.first_mismatch = all.first_mismatches.first().map(|pair| pair.index);
    (summary.max_ulps, summary.max_ulps_index) = (max_ulps, worst[0].map(|(_, index)| index));
    if summary.nans < count {
        let total = |bin: usize| pieces.iter().flat_map(|piece| &piece.bins).map(|bins| bins[bin]).sum();
        summary.histogram = (0..=Comparison::bin_of(max_ulps)).map(total).collect();
        summary.histogram[0] -= summary.nans;
    }
    all
}
