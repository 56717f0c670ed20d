//! Debian's real HIP runtime and hipRTC, with no card.

use std::path::{Path, PathBuf};

use wavelane_driver_tests::{kernel_with, run_on};
use wavelane_hip_sys_wrap::compile_without_device;
use wavelane_kernels_hip::Target;

use crate::child::Child;
use crate::code_object::{amd_card, assert_compiler_behaves, assert_kernels_fit};
use crate::opencl::POCL;

fn library(name: &str) -> PathBuf {
    Path::new(&format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH)).join(name)
}

fn runtime() -> PathBuf {
    library("libamdhip64.so.5")
}

fn compute_on_pocl() {
    let device = wavelane_opencl_backend::open(0).unwrap();
    // SAFETY: the one thread writes the one word.
    assert_eq!(unsafe { run_on(&device, &kernel_with(1, "data[0] = 3;"), 1, &[0u32]) }.unwrap(), [3]);
}

#[test]
#[ignore = "needs Debian's HIP 5.2"]
fn kernels_fit_gfx90a() {
    assert_kernels_fit(&runtime(), "gfx90a:sramecc+:xnack-");
}

#[test]
#[ignore = "needs Debian's HIP 5.2"]
fn kernels_fit_gfx1030() {
    assert_kernels_fit(&runtime(), "gfx1030");
}

#[test]
#[ignore = "needs Debian's HIP 5.2"]
fn the_compiler_behaves() {
    assert_compiler_behaves(&runtime());
}

#[test]
#[ignore = "needs Debian's HIP 5.2 and PoCL"]
fn the_runtime_finds_no_device_and_discovery_goes_on() {
    let child = Child::running(|| {
        println!("{}", wavelane_hip_sys_wrap::devices().unwrap_err());
        compute_on_pocl();
    });
    let command = child.command().with("WAVELANE_HIP_LIBRARY", runtime()).with("OCL_ICD_VENDORS", POCL);
    command.expect(&["libamdhip64.so.5", "found no device", "On NVIDIA"]);
}

#[test]
#[ignore = "needs Debian's HIP 5.2 and PoCL"]
fn hiprtc_and_pocl_both_compile_for_one_process() {
    let child = Child::running(|| {
        compute_on_pocl();
        let (target, source) = (Target::Amd("gfx90a".into()), kernel_with(64, ""));
        assert!(
            compile_without_device(&runtime(), &target, &amd_card("gfx90a").capabilities, &source)
                .unwrap()
                .starts_with(b"\x7fELF")
        );
        compute_on_pocl();
    });
    child.command().with("OCL_ICD_VENDORS", POCL).run();
}

/// With a card, the runtime itself loads the library that clashes. The emulator does the same.
#[test]
#[ignore = "needs Debian's HIP 5.2 and PoCL"]
fn with_a_card_the_backend_that_comes_second_is_unavailable_rather_than_fatal() {
    let child = Child::running(|| {
        let mut backends = [wavelane_hip_sys_wrap::devices, wavelane_opencl_backend::devices];
        backends.rotate_left(std::env::var("FIRST_BACKEND").unwrap().parse().unwrap());
        backends[0]().unwrap();
        println!("{}", backends[1]().unwrap_err());
    });
    let emulator = child.install(wavelane_hip_emulator::LIBRARY, "libamdhip64.so");
    std::os::unix::fs::symlink(library("libamd_comgr.so.2"), child.path("libamd_comgr.so.2")).unwrap();
    for (first, refused) in [("0", "opencl is unavailable"), ("1", "hip is unavailable")] {
        let command = child.command().with("WAVELANE_HIP_LIBRARY", &emulator).with("OCL_ICD_VENDORS", POCL);
        command.with("FIRST_BACKEND", first).expect(&[refused, "cannot be loaded beside"]);
    }
}

#[test]
#[ignore = "needs Debian's HIP 5.2"]
fn the_math_kernels_compile() {
    let target = wavelane_kernels_hip::Target::Amd("gfx90a".into());
    crate::faulty_kernels::assert_suite_compiles(runtime, target, "math/sqrt,math/defaults,math/dialect");
}
