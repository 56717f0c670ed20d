//! A saved failure fails again where the fault is, and passes where it is not.

use serde_json::{Value, json};
use wavelane_conformance::{FileError, Options, Replay, Status, TestResult, Tester};
use wavelane_core::Engine;

use crate::backend::{Fault, Faulty};

const SAMPLE: &str = include_str!("../samples/replay-v1.json");

fn replay_on(fault: Fault, saved: &str) -> Result<TestResult, FileError> {
    Tester::new(&Engine::new(Faulty::new(fault))).replay(&Replay::from_json(saved)?)
}

pub fn assert_repeats(failure: &TestResult, fault: Fault) {
    let saved = json!(failure.replay).to_string();
    let again = replay_on(fault, &saved).unwrap().detail.unwrap();
    assert!(failure.detail.as_ref().unwrap().starts_with(&again), "{again}");
    assert_eq!(replay_on(Fault::None, &saved).unwrap().status, Status::Pass);
}

fn sample_with(pointer: &str, value: Value) -> String {
    let mut sample: Value = serde_json::from_str(SAMPLE).unwrap();
    *sample.pointer_mut(pointer).unwrap() = value;
    sample.to_string()
}

#[test]
fn a_file_of_version_1_repeats_its_failure_whatever_the_seed() {
    for saved in [SAMPLE.into(), sample_with("/seed", "77".into())] {
        let detail = replay_on(Fault::ConjugateKeepsSign, &saved).unwrap().detail.unwrap();
        assert!(detail.contains("expected [2.5, -2.5], obtained [2.5, 2.5]"), "{detail}");
        assert_eq!(replay_on(Fault::None, &saved).unwrap().status, Status::Pass);
    }
}

#[test]
fn a_file_that_would_test_nothing_is_refused() {
    for (pointer, value, cause) in [
        ("/format_version", json!(2), "format_version is 2"),
        ("/test", json!("complex/gone/f64"), "has no test"),
        ("/case/value", json!("text"), "does not fit"),
        ("/case/property", json!(9), "no such property"),
    ] {
        let error = replay_on(Fault::None, &sample_with(pointer, value)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_failure_is_shrunk_to_the_shortest_input() {
    let tester = Tester::new(&Engine::new(Faulty::new(Fault::OneStrategyWrong)));
    let replay = json!(tester.run("extrema/atomic/f32", &Options::default()).replay);
    assert!((1025..1200).contains(&replay["case"]["value"][0].as_u64().unwrap()), "{replay}");
}

#[test]
fn bits_that_other_devices_disputed_are_compared_again() {
    let result = json!(
        Tester::new(&Engine::new(Faulty::new(Fault::None))).run("statistics/known/f32", &Options::default())
    );
    let mut saved: Value = serde_json::from_str(SAMPLE).unwrap();
    (saved["test"], saved["case"]) = ("statistics/known/f32".into(), Value::Null);
    saved["digest"] = "1".into();
    let of_the_first_tree = replay_on(Fault::None, &saved.to_string()).unwrap();
    assert_eq!(of_the_first_tree.status, Status::Pass);

    saved["summing_tree"] = 2.into();
    for (digest, status) in [(result["digest"]["value"].clone(), Status::Pass), (json!("1"), Status::Fail)] {
        saved["digest"] = digest;
        assert_eq!(replay_on(Fault::None, &saved.to_string()).unwrap().status, status);
    }
}
