//! The rows of `wavelane bench`: which benchmarks of the catalogue it runs, under what names and at what sizes.

use wavelane::{Complex, DeviceInfo, DeviceKind, Element, Real};
use wavelane_catalogue::fft::{Batch, Transform};
use wavelane_catalogue::{Benchmark, data, elementwise, extrema, float_eq, memory, sort, statistics};

use super::arguments::Workload;

pub const COPY: &str = "copy/f32";
pub const DFT_SIZE: usize = 32_768;
/// Past the caches of today's cards, and within the largest allocation of small ones.
const ARRAY_BYTES: usize = 256 << 20;
/// Mixed radices, a prime, and powers of two that take one pass or several.
const FFT_LENGTHS: [usize; 5] = [1000, 1009, 1024, 32_768, 1 << 20];
/// Those of cuSpatial's benchmark of `float_equal`.
const FLOAT_EQ_SIZES: [usize; 4] = [100_000, 1_000_000, 10_000_000, 100_000_000];

pub struct Case {
    /// As `family/subject/type`.
    pub name: String,
    pub benchmark: Benchmark,
    array_bytes: u64,
    arrays: u64,
}

/// The copy, which the others are measured against, and then one family or all.
pub fn cases(workload: Option<Workload>, size: Option<usize>) -> Vec<Case> {
    use Workload::*;
    let values = data::uniform(size.unwrap_or(ARRAY_BYTES / size_of::<f32>()));
    let mut cases = vec![Case::new::<f32>("copy", 2, memory::copy(&values))];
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

fn of_family<T: Real>(family: Workload, size: Option<usize>) -> Vec<Case> {
    let [reals, points] =
        [size_of::<T>(), size_of::<Complex<T>>()].map(|bytes| size.unwrap_or(ARRAY_BYTES / bytes));
    let (values, of_points) = (data::uniform::<T>(reals), Case::new::<Complex<T>>);
    let transform = |subject: &str, transform| of_points(subject, 3, Batch::<T>::new(transform).benchmark());
    match family {
        Workload::Copy => Vec::new(),
        Workload::Complex => {
            let is_wanted = |one: &Benchmark| ["complex/mul", "complex/div"].contains(&&*one.name);
            let wanted = elementwise::complex::<T>(points).into_iter().filter(is_wanted);
            wanted.map(|one| Case::new::<Complex<T>>(&one.name.clone(), 3, one)).collect()
        }
        Workload::Fft => {
            let mut lengths = FFT_LENGTHS.map(|length| length.min(points)).to_vec();
            lengths.dedup();
            let batch =
                |length| transform(&format!("fft/{length}"), Transform::new(&[length], points / length));
            lengths.into_iter().map(batch).collect()
        }
        Workload::Dft => vec![transform("dft/direct", Transform::direct(DFT_SIZE.min(points)))],
        Workload::Extrema => vec![Case::new::<T>("extrema/min-max", 1, extrema::min_max(&values))],
        Workload::FloatEq => {
            let pairs = [values.clone(), data::stepped(&values)];
            let mask = Case::new::<T>("float-eq/mask", 3, float_eq::mask(&pairs));
            vec![mask, Case::new::<T>("float-eq/summary", 2, float_eq::summary(&pairs))]
        }
        Workload::Stats => vec![Case::new::<T>("stats/describe", 2, statistics::describe(&values))],
        Workload::Sort => vec![Case::new::<T>("sort/keys", 3, sort::sort_into(&values, &values.sorted()))],
    }
}

impl Case {
    /// So many `arrays` of `E` are enough for it, on the device or on the host, scratch included.
    pub fn new<E: Element>(subject: &str, arrays: u64, benchmark: Benchmark) -> Self {
        let array_bytes = benchmark.count as u64 * size_of::<E>() as u64;
        Self { name: format!("{subject}/{}", benchmark.element), benchmark, array_bytes, arrays }
    }

    /// Why it cannot run on `device`. This comes before any allocation, because a system may grant
    /// more memory than it has and then kill the process.
    pub fn obstacle(&self, device: &DeviceInfo) -> Option<String> {
        if device.require(self.benchmark.element).is_err() {
            return Some("the device has no fp64".into());
        }
        let (all, can) = (self.array_bytes * self.arrays, &device.capabilities);
        // The oracle sorts a copy of 8 bytes a value.
        let on_host =
            8 * self.benchmark.count as u64 + if device.kind == DeviceKind::Gpu { all } else { 2 * all };
        let host = wavelane::find("cpu").map_or(u64::MAX, |cpu| cpu[0].capabilities.memory_bytes);
        let needs = [
            (all, can.memory_bytes, "of the device's memory"),
            (self.array_bytes, can.max_allocation_bytes, "in one allocation"),
            (on_host, host / 4 * 3, "of the host's memory"),
        ];
        let (needed, most, what) = needs.into_iter().find(|(needed, most, _)| needed > most)?;
        Some(format!("it needs {} MiB {what}, and can have {} MiB", needed.div_ceil(1 << 20), most >> 20))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_device_cannot_hold_or_compute_is_named() {
        let mut device = DeviceInfo::default();
        (device.capabilities.memory_bytes, device.capabilities.max_allocation_bytes) = (12 << 20, 2 << 20);
        let obstacle = |mebibytes: usize| cases(None, Some(mebibytes << 18))[0].obstacle(&device);
        assert_eq!(obstacle(2), None);
        assert_eq!(obstacle(3).unwrap(), "it needs 3 MiB in one allocation, and can have 2 MiB");
        assert_eq!(obstacle(7).unwrap(), "it needs 14 MiB of the device's memory, and can have 12 MiB");
        for case in cases(None, Some(8)) {
            assert_eq!(case.obstacle(&device).is_some(), case.name.ends_with("f64"), "{}", case.name);
        }
    }

    #[test]
    fn the_usual_sizes_are_those_that_saved_results_have() {
        let sizes = |workload, name: &str| -> Vec<usize> {
            cases(workload, None)
                .iter()
                .filter(|case| case.name == name)
                .map(|case| case.benchmark.count)
                .collect()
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
