//! Signal processing on a device so small that short lines take several passes, and batches several pieces.

use wavelane_conformance::{Level, Options, run};

use crate::limited;

#[test]
#[ignore = "needs an OpenCL device"]
fn segments_reach_the_ends_of_several_passes_and_pieces() {
    let engine = limited(|device| {
        (device.max_groups, device.max_group_size, device.local_memory_bytes) = (40, 16, 1 << 10);
        device.wave_operations = false;
    });
    let tests = [
        "transform/narrow_samples",
        "transform/dct2_1024",
        "convolution/circular",
        "convolution/stream",
        "frames/spectrogram_prime",
        "frames/welch_1024",
    ];
    let report = run(
        &engine,
        &Options::default()
            .filter(tests.map(|test| format!("signal/{test}/f32")).join(","))
            .level(Level::Standard),
    );
    assert!(report.passed() && report.tests.len() == tests.len(), "{report}");
}
