//! Every signature, constant and offset that the loader and the emulator use, against the vendors'.
//!
//! Each side is compared with the vendors and never with the other, so a mistake that they share
//! does not pass.

mod bindings;
mod headers;
mod loader;
mod shape;

use std::collections::BTreeMap;

/// The shape of each function and the value of each constant, by C expression.
type Facts = BTreeMap<String, String>;

/// What HIP 6 added, and what it took out of the headers though not out of the library.
const SINCE_HIP_6: &str = "R0600";
const BEFORE_HIP_6: [&str; 3] =
    ["hipGetDeviceProperties", "sizeof(hipDeviceProp_t)", "offsetof(hipDeviceProp_t, gcnArchName)"];

fn without(mut facts: Facts, unwanted: impl Fn(&str) -> bool) -> Facts {
    facts.retain(|name, _| !unwanted(name));
    facts
}

/// Each of our facts that the reference lacks or contradicts.
fn disagreements(ours: &Facts, reference: &Facts) -> Vec<String> {
    assert!(ours.len() > 40, "too little is being compared: {ours:?}");
    let wrong = ours.iter().filter(|&(name, value)| reference.get(name) != Some(value));
    wrong
        .map(|(name, value)| format!("{name} is {value} here, and {:?} there", reference.get(name)))
        .collect()
}

#[track_caller]
fn assert_agree(ours: &Facts, reference: &Facts) {
    assert_eq!(disagreements(ours, reference), [""; 0]);
}

#[test]
fn the_loader_agrees_with_hip_runtime_sys() {
    let ours = without(loader::amd(), |name| name.contains(SINCE_HIP_6) || name.starts_with("hiprtc"));
    assert_agree(&ours, &bindings::hip_runtime_sys());
}

/// `CUBECL_HIP_SYS_HIP_VERSION_OVERRIDE` chooses the release, by its patch number.
#[test]
fn the_loader_agrees_with_hip_6_or_7() {
    assert_agree(&without(loader::amd(), |name| BEFORE_HIP_6.contains(&name)), &bindings::cubecl_hip_sys());
}

#[test]
fn the_loader_agrees_with_amds_headers() {
    let ours = without(loader::amd(), |name| name.contains(SINCE_HIP_6));
    assert_agree(&ours, &headers::amd(ours.keys()));
}

#[test]
fn the_emulator_agrees_with_amds_headers() {
    let ours = without(headers::emulator(), |name| name.contains(SINCE_HIP_6));
    assert_agree(&ours, &headers::amd(ours.keys()));
}

#[test]
fn the_emulator_agrees_with_hip_6_or_7() {
    assert_agree(
        &without(headers::emulator(), |name| BEFORE_HIP_6.contains(&name)),
        &bindings::cubecl_hip_sys(),
    );
}

#[test]
#[ignore = "needs cuda.h and nvrtc.h in the folder named by WAVELANE_TEST_CUDA_HEADERS"]
fn the_loader_agrees_with_nvidias_headers() {
    let ours = loader::nvidia();
    assert_agree(&ours, &headers::nvidia(ours.keys()));
}

#[test]
fn planted_mistakes_are_caught() {
    let mut ours = without(loader::amd(), |name| name.contains(SINCE_HIP_6));
    let mistakes = [
        ("hipDeviceAttributeWarpSize", "86".into()),
        ("hipDeviceTotalMem", shape::of::<unsafe extern "C" fn(*mut u32, i32) -> i32>()),
        ("hipMalloc", shape::of::<unsafe extern "C" fn(*mut std::ffi::c_void, usize) -> i32>()),
        ("hipModuleUnload", shape::of::<unsafe extern "C" fn() -> i32>()),
    ];
    ours.extend(mistakes.clone().map(|(name, value)| (name.into(), value)));
    assert_eq!(disagreements(&ours, &headers::amd(ours.keys())).len(), mistakes.len());
}
