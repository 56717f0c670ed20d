//! Chooses the tests for a device and runs them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use wavelane_core::{DeviceInfo, Engine, Error};

use crate::checks::{self, Test};
use crate::context::Context;
use crate::{DeviceReport, Failure, Level, Options, Status, TestResult};

/// Runs the suite on `engine`.
pub fn run(engine: &Engine, options: &Options) -> DeviceReport {
    run_with_progress(engine, options, &|_| {})
}

/// As [`run`], and calls `finished` as each test ends, from the thread that ran it.
pub fn run_with_progress(
    engine: &Engine,
    options: &Options,
    finished: &(dyn Fn(&TestResult) + Sync),
) -> DeviceReport {
    let start = Instant::now();
    let tests = select(engine.info(), options);
    let results: Vec<_> = tests.iter().map(|_| OnceLock::new()).collect();
    // The standard level's own tests need most of the memory or all of the cores, so they run alone.
    for (level, threads) in [(Level::Quick, options.threads), (Level::Standard, 1)] {
        let pending: Vec<_> = tests.iter().zip(&results).filter(|(test, _)| test.level == level).collect();
        for_each_on_threads(&pending, threads, |(test, slot)| {
            finished(slot.get_or_init(|| run_test(test, engine, options)));
        });
    }
    DeviceReport {
        device: engine.info().into(),
        seconds: start.elapsed().as_secs_f64(),
        tests: results.into_iter().filter_map(OnceLock::into_inner).collect(),
    }
}

/// The names of the tests that [`run`] would run on this device.
pub fn test_names(device: &DeviceInfo, options: &Options) -> Vec<String> {
    select(device, options).into_iter().map(|test| test.name).collect()
}

/// Plain threads rather than a pool's, because the work blocks on devices and compilers.
pub(crate) fn for_each_on_threads<T: Sync>(items: &[T], threads: usize, work: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            scope.spawn(|| {
                while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
                    work(item);
                }
            });
        }
    });
}

fn select(device: &DeviceInfo, options: &Options) -> Vec<Test> {
    let wanted = |test: &Test| {
        test.suits(device, options.level)
            && options.max_len.is_none_or(|cap| test.len <= cap)
            && options.admits(&test.name)
    };
    checks::all().into_iter().filter(wanted).collect()
}

fn run_test(test: &Test, engine: &Engine, options: &Options) -> TestResult {
    let start = Instant::now();
    let (status, detail) =
        catch_unwind(AssertUnwindSafe(|| judge(test, engine, options))).unwrap_or_else(|panic| {
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            (Status::Fail, Some(format!("panicked: {}", message.unwrap_or("no message"))))
        });
    TestResult { name: test.name.clone(), status, detail, seconds: start.elapsed().as_secs_f64() }
}

fn judge(test: &Test, engine: &Engine, options: &Options) -> (Status, Option<String>) {
    let device = &engine.info().capabilities;
    // Half of the memory is left to scratch and to other programs.
    let needed = 2 * test.buffers * test.buffer_bytes;
    if needed > device.memory_bytes || test.buffer_bytes > device.max_allocation_bytes {
        let reason = format!("needs {needed} bytes of memory, {} in one buffer", test.buffer_bytes);
        return (Status::Skip, Some(reason));
    }
    let verdict = (test.body)(&Context::new(engine, options, &test.name));
    match (verdict, test.fp64 && !device.fp64) {
        (Ok(()), false) => (Status::Pass, None),
        (Ok(()), true) => {
            (Status::Fail, Some("the device declares no fp64, yet did not refuse f64 work".into()))
        }
        (Err(Failure::Error(Error::Unsupported { .. })), true) => {
            (Status::Skip, Some("no fp64: the work was refused as unsupported".into()))
        }
        (Err(failure), _) => (Status::Fail, Some(failure.to_string())),
    }
}
