//! `wavelane devices` and `wavelane check`.

mod common;

use std::process::Command;

use common::{assert_refused, json, stdout, wavelane};
use serde_json::Value;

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

#[test]
fn a_check_saves_the_report_that_it_prints() {
    let folder = tempfile::tempdir().unwrap();
    let arguments =
        ["check", "--filter", "float_eq,!f64", "--seed", "18446744073709551615", "--json", "saved.json"];
    let report = json(wavelane(&arguments).current_dir(&folder));
    let saved: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("saved.json")).unwrap()).unwrap();
    assert_eq!(report, saved);
    assert_eq!((&report["format_version"], &report["seed"]), (&1.into(), &"18446744073709551615".into()));
    assert_eq!(report["devices"][0]["id"], "cpu");
    let tests = report["devices"][0]["tests"].as_array().unwrap();
    assert_eq!(tests.len(), 4);
    assert!(
        tests.iter().all(|test| test["status"] == "pass" && test["name"].as_str().unwrap().ends_with("/f32"))
    );
}

#[test]
fn a_check_of_no_gpu_says_so() {
    let output = wavelane(&["check", "--filter", "memory/misuse"]).output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("NO GPU WAS TESTED"));
}

#[test]
fn a_check_that_cannot_run_or_be_saved_is_refused_at_once() {
    assert_refused(&mut wavelane(&["check", "--filter", "no such test"]), 2, "no test on cpu matches");
    assert_refused(&mut wavelane(&["check", "--json", "no/such/folder.json"]), 2, "no/such/folder.json: ");
}
