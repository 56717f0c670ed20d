//! `wavelane devices`, and the other commands with no driver.

mod common;

use std::process::Command;

use common::{assert_refused, json, stdout, wavelane};

/// Hides every driver from the command.
#[cfg(target_os = "linux")]
fn without_drivers(mut command: Command, empty: &tempfile::TempDir) -> Command {
    command
        .env("OCL_ICD_VENDORS", empty.path())
        .env_remove("OCL_ICD_FILENAMES")
        .env_remove("WAVELANE_DEVICE");
    command.env("WAVELANE_HIP_LIBRARY", empty.path().join("libamdhip64.so")).env("CUDA_VISIBLE_DEVICES", "");
    command
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_driver_the_cpu_is_listed_and_each_backend_has_its_reason() {
    let empty = tempfile::tempdir().unwrap();
    let bare = |arguments| without_drivers(wavelane(arguments), &empty);
    let listing = json(&mut bare(&["devices"]));
    let column = |list: &str, key: &str| {
        listing[list].as_array().unwrap().iter().map(|row| row[key].clone()).collect::<Vec<_>>()
    };
    assert_eq!(column("devices", "id"), ["cpu"]);
    assert_eq!(column("devices", "fp64"), [true]);
    assert_eq!(column("unavailable", "backend"), ["hip", "opencl"]);
    let text = stdout(&mut bare(&["devices"]));
    assert!(column("unavailable", "reason").iter().all(|reason| text.contains(reason.as_str().unwrap())));

    assert_eq!(json(&mut bare(&["stats", "samples/synthetic-weather.txt"]))["device"], "cpu");
    assert_refused(&mut bare(&["check", "--device", "opencl"]), 3, "opencl is unavailable");
    assert_refused(
        &mut bare(&["stats", "samples/synthetic-weather.txt", "--device", "hip:0"]),
        3,
        "hip is unavailable",
    );
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn auto_looks_for_no_driver_for_a_small_input() {
    let folder = common::folder_with(&[("table", "1\n2\n4\n")]);
    let looks_for_opencl = |line: &str| {
        let mut command = common::in_folder(&folder, line);
        let output = command.env("WAVELANE_DEVICE", "Auto").env("LD_DEBUG", "files").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("cpu"), "{line}");
        String::from_utf8_lossy(&output.stderr).contains("libOpenCL")
    };
    assert!(looks_for_opencl("devices"));
    for line in
        ["stats table", "extrema table", "sort table -o out", "compare table table", "fft table -o out"]
    {
        assert!(!looks_for_opencl(line), "{line}");
    }
}

#[test]
fn a_named_device_fails_before_the_input_is_read() {
    assert_refused(&mut wavelane(&["stats", "absent", "--device", "cpu:7"]), 2, "no device matches");
}

#[test]
fn a_selector_narrows_the_list() {
    let listing = json(&mut wavelane(&["devices", "--device", "cpu,CPU"]));
    assert_eq!(
        (listing["devices"].as_array().unwrap().len(), &listing["devices"][0]["id"]),
        (1, &"cpu".into())
    );
    assert_refused(&mut wavelane(&["devices", "--device", "cuda"]), 2, "no device matches");
}
