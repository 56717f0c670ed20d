//! Checks of the CPU backend.

use crate::common::{assert_refused, json};
use crate::{Folder, finish, named};

#[test]
fn a_check_saves_the_report_that_it_prints_in_each_form() {
    let folder = Folder::new();
    let report = json(&mut folder.command(
        "check --filter memory --seed 18446744073709551615 --json a.json --junit a.xml --html a.html",
    ));
    assert_eq!(report, folder.json("a.json"));
    assert_eq!((&report["format_version"], &report["seed"]), (&1.into(), &"18446744073709551615".into()));
    assert_eq!(report["devices"][0]["id"], "cpu");
    assert!(
        report["host"]["cores"].as_u64() > Some(0) && report["devices"][0]["memory_bytes"].as_u64() > Some(0)
    );
    assert_eq!(
        named(&report, 0, "pass"),
        ["memory/transfers", "memory/zeroed", "memory/reused", "memory/misuse"]
    );

    let xml = folder.text("a.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let cases = xml.descendants().filter(|node| node.has_tag_name("testcase"));
    assert_eq!(Vec::from_iter(cases.filter_map(|case| case.attribute("name"))), named(&report, 0, "pass"));
    assert!(folder.text("a.html").contains("No GPU was tested"));
    assert!(!folder.path("wavelane-failures").exists());
    finish(&mut folder.command("report a.json a.json")).expect(0, &["Nothing has changed"]);
}

#[test]
fn a_seed_gives_the_same_results_with_any_number_of_workers() {
    let digests = |arguments: &str| {
        let report = json(
            &mut Folder::new()
                .command(&format!("check --max-len 999 --filter statistics/random/f {arguments}")),
        );
        [0, 1]
            .map(|test| report["devices"][0]["tests"][test]["digest"]["value"].as_str().unwrap().to_string())
    };
    assert_eq!(digests("--seed 1 --jobs 1"), digests("--seed 1 --jobs 2"));
    assert_ne!(digests("--seed 1"), digests("--seed 2"));
}

#[test]
fn a_check_of_no_gpu_says_so_and_fails_if_one_is_required() {
    let folder = Folder::new();
    finish(&mut folder.command("check --filter memory/misuse")).expect(0, &["NO GPU WAS TESTED"]);
    finish(&mut folder.command("check --filter memory/misuse --require hip=1 --junit a.xml"))
        .expect(1, &["hip=1 is not met: 0 answered"]);
    assert!(folder.text("a.xml").contains("<error message=\"--require hip=1"));
}

#[test]
fn a_check_that_cannot_run_or_be_saved_is_refused_at_once() {
    let folder = Folder::new();
    for (name, key, value) in [("cpu", "backend", "cpu"), ("any", "driver", " "), ("typo", "drivers", "6")] {
        folder.save("known-faults-v1.json", name, |list| list["faults"][0][key] = value.into());
    }
    folder
        .save("known-faults-v1.json", "gone", |list| list["faults"][0]["tests"][0] = "math/sine/f32".into());
    for (arguments, cause) in [
        ("--filter nothing", "no test on cpu matches"),
        ("--filter math --duration 1s", "no test on cpu matches"),
        ("--filter memory,extremma", "matches \"extremma\""),
        ("--device cuda", "no device matches"),
        ("--json no/such/folder.json", "no/such/folder.json: "),
        ("--json same --html ./same", "named twice"),
        ("--replay absent.json", "absent.json: "),
        ("--replay any", "not a replay file"),
        ("--known-faults cpu", "Wavelane's own"),
        ("--known-faults any", "fault 1 has an empty driver"),
        ("--known-faults typo", "unknown field `drivers`"),
        ("--known-faults gone", "which is no test"),
    ] {
        assert_refused(&mut folder.command(&format!("check {arguments}")), 2, cause);
    }
}

#[test]
fn a_duration_repeats_the_tests_beside_a_load_within_the_memory_allowed() {
    let report =
        json(&mut Folder::new().command("check --filter memory/zeroed --duration 2s --max-memory 64M"));
    assert_eq!(named(&report, 0, "pass"), ["memory/zeroed", "load/memory"]);
    let tests = &report["devices"][0]["tests"];
    assert!(tests[0]["repeats"].as_u64() > Some(1) && tests[1]["seconds"].as_f64() >= Some(2.0), "{tests}");
    assert!((48 << 20..=64 << 20).contains(&tests[1]["loaded_bytes"].as_u64().unwrap()), "{tests}");
}
