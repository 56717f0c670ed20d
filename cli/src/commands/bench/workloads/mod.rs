//! What is timed. Each family has its inputs and its own judge, which shares no code with any backend.

mod complex;
mod extrema;
mod float_eq;
mod sort;
mod statistics;
pub mod transforms;

use wavelane::Complex;

use self::transforms::Algorithm;
use super::arguments::Workload;
use super::case::Case;
use super::dft;
use super::inputs::{self, Precision, array};
use super::job::{exactly, job, worst_of};

pub const COPY: &str = "copy/f32";
/// Past the caches of today's cards, and within the largest allocation of small ones.
const ARRAY_BYTES: usize = 256 << 20;
/// Mixed radices, a prime, and powers of two that take one pass or several.
const FFT_LENGTHS: [usize; 5] = [1000, 1009, 1024, 32_768, 1 << 20];
/// Those of cuSpatial's benchmark of `float_equal`.
const FLOAT_EQ_SIZES: [usize; 4] = [100_000, 1_000_000, 10_000_000, 100_000_000];

/// The copy, which the others are measured against, and then one family or all.
pub fn cases(workload: Option<Workload>, size: Option<usize>) -> Vec<Case> {
    use Workload::*;
    let mut cases = vec![copy_case(size)];
    for family in workload.map_or(vec![Complex, Fft, Dft, Extrema, FloatEq, Stats, Sort], |one| vec![one]) {
        let sizes = match (workload, size) {
            (Some(FloatEq), None) => FLOAT_EQ_SIZES.map(Some).to_vec(),
            _ => vec![size],
        };
        cases.extend(sizes.iter().flat_map(|&size| of_family::<f32>(family, size)));
        cases.extend(sizes.iter().flat_map(|&size| of_family::<f64>(family, size)));
    }
    cases
}

fn of_family<T: Precision>(family: Workload, size: Option<usize>) -> Vec<Case> {
    let [reals, points] =
        [size_of::<T>(), size_of::<Complex<T>>()].map(|bytes| size.unwrap_or(ARRAY_BYTES / bytes));
    let point = inputs::complex::<T>;
    match family {
        Workload::Copy => Vec::new(),
        Workload::Complex => vec![complex::product::<T>(points), complex::quotient::<T>(points)],
        Workload::Fft => {
            let mut lengths = FFT_LENGTHS.map(|length| length.min(points)).to_vec();
            lengths.dedup();
            let batch = |length: usize| {
                transforms::interleaved(
                    &format!("fft/{length}"),
                    Algorithm::Fast,
                    length,
                    points / length,
                    point,
                )
                .moving(2 * size_of::<Complex<T>>())
            };
            lengths.into_iter().map(batch).collect()
        }
        Workload::Dft => {
            vec![transforms::interleaved("dft/direct", Algorithm::Direct, dft::SIZE.min(points), 1, point)]
        }
        Workload::Extrema => vec![extrema::min_max::<T>(reals)],
        Workload::FloatEq => vec![float_eq::mask::<T>(reals), float_eq::summary::<T>(reals)],
        Workload::Stats => vec![statistics::describe::<T>(reals)],
        Workload::Sort => vec![sort::random_keys::<T>(reals)],
    }
}

pub fn copy_case(size: Option<usize>) -> Case {
    let size = size.unwrap_or(ARRAY_BYTES / size_of::<f32>());
    let case = Case::new::<f32>("copy", size, 2, move |engine| {
        job(
            engine,
            [array(size, inputs::real::<f32>)],
            [vec![0f32; size]],
            |engine, [from], [to]| engine.copy(from, to),
            move |[from], [to], ()| {
                worst_of(size, |at| exactly(format_args!("element {at}"), to[at], from[at]))
            },
        )
    });
    case.moving(2 * size_of::<f32>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_sizes_are_those_that_saved_results_have() {
        let sizes = |workload, name: &str| -> Vec<usize> {
            cases(workload, None).iter().filter(|case| case.name == name).map(|case| case.size).collect()
        };
        for (name, size) in [
            (COPY, 1 << 26),
            ("complex/mul/f64", 1 << 24),
            ("fft/1009/f32", 33_255 * 1009),
            ("dft/direct/f32", 32_768),
            ("float-eq/mask/f64", 1 << 25),
        ] {
            assert_eq!(sizes(None, name), [size], "{name}");
        }
        for name in ["float-eq/mask/f32", "float-eq/mask/f64"] {
            assert_eq!(sizes(Some(Workload::FloatEq), name), [5, 6, 7, 8].map(|power| 10usize.pow(power)));
        }
    }
}
