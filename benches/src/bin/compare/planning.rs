//! How long planning takes, from nothing and from the disk cache.

use std::time::Instant;

use anyhow::Result;
use wavelane::Real;

use crate::cases::Case;
use crate::field::{median, open, print_heading, print_row};

/// The disk cache is meant to make planning quick up to this length.
const LONGEST_FROM_CACHE: usize = 65_536;

pub fn run(devices: &[String], cases: &[Case]) -> Result<()> {
    let columns =
        ["device", "cold: median ms", "worst", "from the disk cache, N ≤ 65,536: median ms", "worst"];
    print_heading("Planning", columns.map(String::from));
    for device in devices {
        // Keeps the driver's context alive from one opening to the next.
        let _anchor = open(device, true)?;
        let (mut cold, mut cached) = (Vec::new(), Vec::new());
        for case in cases {
            for plan in [milliseconds::<f32>, milliseconds::<f64>] {
                cold.push(plan(device, false, case)?);
                if case.points() <= LONGEST_FROM_CACHE {
                    plan(device, true, case)?;
                    cached.push(plan(device, true, case)?);
                }
            }
        }
        let figures = [cold, cached].map(|mut times| match times.iter().copied().reduce(f64::max) {
            Some(worst) => [median(&mut times), worst].map(|time| format!("{time:.1}")),
            None => ["-".into(), "-".into()],
        });
        print_row([device.clone()].into_iter().chain(figures.into_iter().flatten()));
    }
    Ok(())
}

/// The device is opened afresh, so that no kernel is in memory.
fn milliseconds<T: Real>(device: &str, disk_cache: bool, case: &Case) -> Result<f64> {
    let engine = open(device, disk_cache)?;
    let start = Instant::now();
    let _plan = engine.plan_dft::<T>(case.shape(size_of::<T>()))?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
