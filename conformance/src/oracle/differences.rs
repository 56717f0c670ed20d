//! How two tensors differ, one pair after another, in the arithmetic that the docs state.

use wavelane_core::ScalarType::{BF16, Bool, F16, F32, F64, I8, I16, U8, U16};
use wavelane_core::{Closeness, Differences, ElementType, PairAt, RawValue, Tolerance};

use super::ulp::{self, Pair};
use crate::bits::{Bits, fraction_bits, pack};

/// The larger part times √(1 + the parts' ratio²).
fn modulus(parts: [f64; 2]) -> f64 {
    let [low, high] =
        if parts[0].abs() < parts[1].abs() { parts } else { [parts[1], parts[0]] }.map(f64::abs);
    if high == 0.0 || high.is_infinite() { high } else { high * ((low / high) * (low / high) + 1.0).sqrt() }
}

/// `pairs` has each side's real and imaginary part, and 0 for one that it lacks.
pub(crate) fn differences(
    elements: [ElementType; 2],
    pairs: impl Iterator<Item = [[u64; 2]; 2]>,
    closeness: Closeness,
    shape: &[usize],
) -> Differences {
    let types = elements.map(ElementType::scalar);
    let coarser = types.into_iter().filter(|ty| ty.is_float()).min_by_key(|&ty| fraction_bits(ty));
    let is_single = coarser.is_some()
        && elements.iter().all(|side| {
            side.components() == 1 && [F32, F16, BF16, Bool, I8, U8, I16, U16].contains(&side.scalar())
        });
    let tolerance = Tolerance::ulps(closeness.ulps.unwrap_or(0)).equal_nan(closeness.equal_nan);
    let mut all = Differences::default();
    let verdicts = (0..).zip(pairs).map(|(index, bits)| {
        let [a, b] = [0, 1].map(|side| bits[side].map(|bits| types[side].decode(bits)));
        let (by_steps, errors) = match coarser {
            Some(ty) => {
                let [p, q] = [a, b].map(|parts| parts.map(|part| ty.encode(part)));
                (ulp::pair(ty, &p, &q, tolerance), [a[0] - b[0], a[1] - b[1]])
            }
            None => {
                let gap =
                    types[0].rank(bits[0][0]).abs_diff(types[1].rank(bits[1][0])).min(u64::MAX.into()) as u64;
                (Pair { distance: Some(gap), equal: gap <= tolerance.ulps }, [gap as f64, 0.0])
            }
        };
        let (error, relative, bound) = if is_single {
            let (error, size) = ((a[0] as f32 - b[0] as f32).abs(), b[0].abs() as f32);
            let [rtol, atol] =
                [closeness.rtol, closeness.atol].map(|tolerance| tolerance.min(f32::MAX.into()) as f32);
            (error.into(), (error / size).into(), (atol + rtol * size).into())
        } else {
            let (error, size) = (modulus(errors), modulus(b).min(F64.decode(F64.ends()[1] - 1)));
            (error, error / size, closeness.atol + closeness.rtol * size)
        };
        let (nans, is_finite) = (
            [a, b].map(|parts| parts.iter().any(|part| part.is_nan())),
            [a, b].as_flattened().iter().all(|part| part.is_finite()),
        );
        let equal = match closeness.ulps {
            Some(_) => by_steps.equal,
            None if is_finite => error <= bound,
            None => a == b || (closeness.equal_nan && nans == [true; 2]),
        };

        let here = || {
            let value = |side: usize| RawValue::from_bytes(&pack(types[side], &bits[side]));
            let mut pair = PairAt::new(index, value(0), value(1));
            let along =
                |axis: usize| index as usize / shape[axis + 1..].iter().product::<usize>() % shape[axis];
            pair.at = (0..shape.len()).map(along).collect();
            pair
        };
        if is_finite && error > all.max_abs {
            (all.max_abs, all.worst_abs) = (error, Some(here()));
        }
        if is_finite && relative > all.max_rel {
            (all.max_rel, all.worst_rel) = (relative, Some(here()));
        }
        if let Some(distance) = by_steps.distance.filter(|&distance| distance > all.summary.max_ulps) {
            (all.summary.max_ulps, all.worst_ulps) = (distance, Some(here()));
        }
        if !equal {
            all.nan_mismatches += u64::from(nans.contains(&true));
            all.infinity_mismatches += u64::from(!is_finite && !nans.contains(&true));
            all.first_mismatches.extend((all.first_mismatches.len() < 5).then(here));
        }
        Pair { equal, ..by_steps }
    });
    all.summary = ulp::summary(verdicts);
    all
}
