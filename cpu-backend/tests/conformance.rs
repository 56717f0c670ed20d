//! The conformance suite on this backend.

use wavelane_conformance::{Options, Status, run};
use wavelane_core::Engine;
use wavelane_cpu_backend::{CpuBackend, CpuLimits};

fn engine(threads: usize) -> Engine {
    Engine::new(CpuBackend::with_limits(CpuLimits::default().threads(threads)).unwrap())
}

#[test]
fn the_quick_level_passes_with_nothing_skipped() {
    let report = run(&engine(3), &Options::default());
    assert!(report.passed(), "{report}");
    assert_eq!(report.count(Status::Skip), 0);
}

#[test]
fn one_thread_passes_with_another_seed() {
    let report = run(&engine(1), &Options::default().seed(1).max_len(70_000));
    assert!(report.passed(), "{report}");
}
