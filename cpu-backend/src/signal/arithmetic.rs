//! What is done to a line besides its transforms. A line is its scalars, with `parts` of them in each element.

use bytemuck::{cast_slice, cast_slice_mut};
use rustfft::num_complex::Complex;

use crate::float::Float;
use crate::simd::complex::in_packs;
use crate::simd::vectorized;

/// Sums or results that are kept in registers together.
const LANES: usize = 32;

/// The sum of each part of `term(element's index, scalar)`, in f64.
#[inline(always)]
fn sums<T: Float>(line: &[T], parts: usize, term: impl Fn(f64, f64) -> f64) -> [f64; 2] {
    const WIDTH: usize = 16;
    let within: [f64; WIDTH] = std::array::from_fn(|lane| (lane / parts) as f64);
    let mut totals = [0.0; 2];
    // Short runs keep the rounding of f64 data small too.
    for (number, run) in line.chunks(64 * WIDTH).enumerate() {
        let (mut lanes, mut first, (rows, rest)) =
            ([0.0; WIDTH], (number * 64 * WIDTH / parts) as f64, run.as_chunks::<WIDTH>());
        for row in rows {
            (0..WIDTH).for_each(|lane| lanes[lane] += term(first + within[lane], row[lane].into()));
            first += (WIDTH / parts) as f64;
        }
        rest.iter()
            .enumerate()
            .for_each(|(lane, &own)| lanes[lane] += term(first + within[lane], own.into()));
        for (part, total) in totals.iter_mut().enumerate().take(parts) {
            *total += lanes[part..].iter().step_by(parts).sum::<f64>();
        }
    }
    totals
}

pub(super) fn detrend<T: Float>(line: &mut [T], parts: usize, is_linear: bool) {
    vectorized(
        #[inline(always)]
        || {
            let len = (line.len() / parts) as f64;
            let means = sums(line, parts, |_, own| own).map(|sum| T::nearest(sum / len));
            let (rows, rest) = line.as_chunks_mut::<LANES>();
            let offsets: [T; LANES] = std::array::from_fn(|lane| means[lane & (parts - 1)]);
            rows.iter_mut().for_each(|row| (0..LANES).for_each(|lane| row[lane] = row[lane] - offsets[lane]));
            rest.iter_mut().zip(offsets).for_each(|(own, offset)| *own = *own - offset);
            if is_linear && len > 1.0 {
                let middle = (len - 1.0) / 2.0;
                let slopes = sums(line, parts, |index, own| (index - middle) * own)
                    .map(|sum| 12.0 * sum / (len * (len * len - 1.0)));
                for (place, own) in line.iter_mut().enumerate() {
                    *own = *own
                        - T::nearest(slopes[place & (parts - 1)] * ((place >> (parts - 1)) as f64 - middle));
                }
            }
        },
    );
}

pub(super) fn weigh<T: Float>(line: &mut [T], parts: usize, weights: &[T]) {
    vectorized(
        #[inline(always)]
        || match parts {
            1 => line.iter_mut().zip(weights).for_each(|(own, &weight)| *own = *own * weight),
            _ => cast_slice_mut::<T, Complex<T>>(line)
                .iter_mut()
                .zip(weights)
                .for_each(|(own, &weight)| *own = *own * weight),
        },
    );
}

pub(super) fn add_powers<T: Float>(sums: &mut [T], bins: &[T]) {
    vectorized(
        #[inline(always)]
        || {
            sums.iter_mut()
                .zip(cast_slice::<T, Complex<T>>(bins))
                .for_each(|(sum, bin)| *sum = *sum + bin.norm_sqr())
        },
    );
}

/// The products of `bins` with a filter of one segment, or with one of two that also takes their mirror images.
pub(super) fn filter<T: Float>(bins: &[T], [own, image]: [&[T]; 2], products: &mut [T]) {
    let ([bins, own, image], products) =
        ([bins, own, image].map(cast_slice::<T, Complex<T>>), cast_slice_mut::<T, Complex<T>>(products));
    let Some(first) = image.first() else {
        return in_packs!(T, bins.len(), |pack, at| {
            (pack.load(&bins[at..]) * pack.load(&own[at..])).store(&mut products[at..]);
        });
    };
    products[0] = bins[0] * own[0] + bins[0].conj() * first;
    let ([bins, own, image], products) = ([bins, own, image].map(|all| &all[1..]), &mut products[1..]);
    in_packs!(T, bins.len(), |pack, at| {
        let mirrored = pack.load_mirrored(&bins[..bins.len() - at]) * pack.load(&image[at..]);
        (pack.load(&bins[at..]) * pack.load(&own[at..]) + mirrored).store(&mut products[at..]);
    });
}

/// Each tap multiplies a run of samples, and its imaginary part the same run with each one's parts exchanged.
#[inline(always)]
fn add_run<T: Float>(sums: &mut [T], samples: &[T], taps: &[T], parts: usize) {
    for (number, tap) in taps.rchunks_exact(parts).enumerate() {
        let samples = &samples[number * parts..][..sums.len()];
        sums.iter_mut().zip(samples).for_each(|(sum, &sample)| *sum = *sum + sample * tap[0]);
        if let &[_, im] = tap {
            for (sum, sample) in sums.as_chunks_mut::<2>().0.iter_mut().zip(samples.as_chunks::<2>().0) {
                *sum = [sum[0] + sample[1] * -im, sum[1] + sample[0] * im];
            }
        }
    }
}

/// Adds `Σ taps[i]·line[j − i]` to each of `sums` from the last tap's place on.
pub(super) fn add_products<T: Float>(sums: &mut [T], line: &[T], taps: &[T], parts: usize) {
    let lead = taps.len() - parts;
    vectorized(
        #[inline(always)]
        || {
            let (runs, rest) = sums[lead..].as_chunks_mut::<LANES>();
            for (number, run) in runs.iter_mut().enumerate() {
                let mut held = *run;
                add_run(&mut held, &line[number * LANES..], taps, parts);
                *run = held;
            }
            add_run(rest, &line[runs.len() * LANES..], taps, parts);
        },
    );
}

pub(super) fn rescale<T: Float>(values: &mut [T], scale: T) {
    if scale != T::one() {
        values.iter_mut().for_each(|value| *value = *value * scale);
    }
}
