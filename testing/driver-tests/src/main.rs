//! Puts every HIP and OpenCL device of this machine, or those whose ids are given, to the contract.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use wavelane_core::{DeviceInfo, Result};
use wavelane_driver_tests::contract::{CHECKS, Opener, hip, opencl};

fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let mut verdicts = check_all(wavelane_hip_sys_wrap::devices(), &wanted, hip);
    verdicts.extend(check_all(wavelane_opencl_backend::devices(), &wanted, opencl));
    let enough = verdicts.len() >= wanted.len().max(1);
    if !enough {
        eprintln!("a device is missing");
    }
    ExitCode::from(u8::from(!enough || verdicts.contains(&false)))
}

/// Whether each chosen device of one backend passes.
fn check_all(devices: Result<Vec<DeviceInfo>>, wanted: &[String], opener: fn(usize) -> Opener) -> Vec<bool> {
    let devices = devices.inspect_err(|error| eprintln!("{error}")).unwrap_or_default();
    let chosen =
        devices.iter().enumerate().filter(|(_, info)| wanted.is_empty() || wanted.contains(&info.id));
    let passes = |(index, info): (usize, &DeviceInfo)| {
        println!("{info:?}");
        let failures = CHECKS.iter().filter(|(name, check)| {
            let outcome = catch_unwind(AssertUnwindSafe(|| check(&opener(index))));
            println!("{} {name}: {:?}", info.id, outcome.as_ref().map_err(|_| "FAILED"));
            !matches!(outcome, Ok(Ok(())))
        });
        failures.count() == 0
    };
    chosen.map(passes).collect()
}
