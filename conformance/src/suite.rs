//! Chooses the tests for a device and runs them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use wavelane_core::{DeviceInfo, Engine};

use crate::checks::{self, Test};
use crate::{DeviceReport, LOAD_TEST, Options, Tester};

/// A large test that takes less than this share of a device's memory runs beside others. The host holds several copies.
const SHARE_BESIDE_OTHERS: u64 = 128;

/// A test that a run includes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedTest {
    /// As `family/subject/type`.
    pub name: String,
    /// It may need most of the device's memory, so no other such test should run beside it.
    pub alone: bool,
}

/// The tests that [`run`] would run on this device. Neighbours tend to share kernels.
pub fn plan(device: &DeviceInfo, options: &Options) -> Vec<PlannedTest> {
    let wanted = |test: &Test| match &*test.name {
        LOAD_TEST => options.duration.is_some(),
        name => {
            test.suits(device, options.level)
                && options.max_len.is_none_or(|cap| test.len <= cap)
                && options.max_memory.is_none_or(|cap| test.memory_bytes() <= cap)
                && options.admits(name)
        }
    };
    let memory = options.max_memory.unwrap_or(u64::MAX).min(device.capabilities.memory_bytes);
    let planned = |test: Test| PlannedTest {
        alone: test.buffers > 0 && test.memory_bytes() > memory / SHARE_BESIDE_OTHERS
            || test.name == LOAD_TEST,
        name: test.name,
    };
    checks::all().into_iter().filter(wanted).map(planned).collect()
}

/// Runs the suite on `engine`, in this process.
pub fn run(engine: &Engine, options: &Options) -> DeviceReport {
    let (start, tester) = (Instant::now(), Tester::new(engine));
    let tests: Vec<_> =
        plan(engine.info(), options).into_iter().map(|test| (test, OnceLock::new())).collect();
    for (alone, threads) in [(false, options.threads), (true, 1)] {
        let pending: Vec<_> = tests.iter().filter(|(test, _)| test.alone == alone).collect();
        for_each_on_threads(&pending, threads, |(test, slot)| {
            slot.get_or_init(|| tester.run(&test.name, options));
        });
    }
    let results = tests.into_iter().filter_map(|(_, slot)| slot.into_inner()).collect();
    DeviceReport::new(engine.info().into(), start.elapsed(), results)
}

/// Plain threads rather than a pool's, because the work blocks on devices and compilers.
fn for_each_on_threads<T: Sync>(items: &[T], threads: usize, work: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    let share = || std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed))).for_each(&work);
    std::thread::scope(|scope| {
        for _ in 1..threads.min(items.len()) {
            // If the system refuses a thread, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, share);
        }
        share();
    });
}

/// Defines a `#[test]` that runs the suite, and that fails unless something passed and nothing failed.
///
/// It takes the test's name and an expression for a `backend`, a `device` or an `engine`, and then
/// [`Options`] if the default ones will not do. The `device` form needs `wavelane-algorithms` among
/// the crate's dependencies.
///
/// ```
/// use wavelane_conformance::{Options, conformance_test};
/// use wavelane_cpu_backend::CpuBackend;
///
/// conformance_test!(conforms, backend = CpuBackend::new().unwrap());
/// conformance_test!(small_ffts_conform, backend = CpuBackend::new().unwrap(), Options::default().filter("dft").max_len(4096));
/// ```
#[macro_export]
#[allow(clippy::test_attr_in_doctest, reason = "the example shows how tests are declared")]
macro_rules! conformance_test {
    ($(#[$attribute:meta])* $name:ident, device = $device:expr $(, $options:expr)? $(,)?) => {
        $crate::conformance_test!(
            $(#[$attribute])* $name, backend = ::wavelane_algorithms::DeviceBackend::new($device) $(, $options)?
        );
    };
    ($(#[$attribute:meta])* $name:ident, backend = $backend:expr $(, $options:expr)? $(,)?) => {
        $crate::conformance_test!($(#[$attribute])* $name, engine = $crate::MacroEngine::new($backend) $(, $options)?);
    };
    ($(#[$attribute:meta])* $name:ident, engine = $engine:expr $(,)?) => {
        $crate::conformance_test!($(#[$attribute])* $name, engine = $engine, $crate::Options::default());
    };
    ($(#[$attribute:meta])* $name:ident, engine = $engine:expr, $options:expr $(,)?) => {
        #[test]
        $(#[$attribute])*
        fn $name() {
            let report = $crate::run(&$engine, &$options);
            assert!(report.passed(), "{report}");
        }
    };
}

#[cfg(test)]
mod tests {
    use wavelane_core::DeviceKind;

    use super::*;
    use crate::Level;

    #[test]
    fn a_large_test_runs_beside_others_only_where_memory_is_ample() {
        let is_alone = |name: &str, gib: u64, options: Options| {
            let mut device = DeviceInfo::default();
            (device.kind, device.capabilities.memory_bytes) = (DeviceKind::Gpu, gib << 30);
            plan(&device, &options.level(Level::Standard).filter(name))[0].alone
        };
        let usual = Options::default;
        assert!(!is_alone("sort/5_million/keys", 80, usual()) && is_alone("complex/over_4_gib", 80, usual()));
        assert!(is_alone("sort/5_million/keys", 8, usual()));
        assert!(is_alone("sort/5_million/keys", 80, usual().max_memory(1 << 30)));
    }
}
