//! `wavelane bench` at tiny sizes, and its results in `wavelane report`. No test expects any speed.

use serde_json::{Value, json};

use crate::common::{self, assert_refused, plot_texts};
use crate::{Folder, finish};

const SAMPLE: &str = "bench-v1.json";

fn results(saved: &Value) -> &[Value] {
    saved["devices"][0]["results"].as_array().unwrap()
}

fn names(saved: &Value) -> Vec<&str> {
    results(saved).iter().map(|result| result["name"].as_str().unwrap()).collect()
}

#[test]
fn every_family_is_timed_verified_and_saved_in_each_form() {
    let folder = Folder::new();
    let command = "bench --size 2500 --iterations 2 --json a.json --csv a.csv --plot a.svg";
    finish(&mut folder.command(command)).expect(0, &["end-to-end ms", "% of copy", "warm-up ms"]);
    let saved = folder.json("a.json");
    let mut families: Vec<_> = names(&saved).iter().map(|name| name.split('/').next().unwrap()).collect();
    families.dedup();
    assert_eq!(families, ["copy", "complex", "fft", "dft", "extrema", "float-eq", "stats", "sort"]);

    let figure = |result: &Value, key: &str| result[key].as_f64().unwrap();
    let copy_rate = figure(&results(&saved)[0], "bytes_per_second");
    for result in results(&saved) {
        assert!(result["status"] == "pass" && result["iterations"] == 2, "{result}");
        if let Some(rate) = result["bytes_per_second"].as_f64() {
            assert_eq!(figure(result, "copy_share"), rate / copy_rate);
        }
    }
    // Two transforms fit, and each point is read and written once.
    let batch = results(&saved).iter().find(|result| result["name"] == "fft/1009/f32").unwrap();
    assert_eq!((figure(batch, "bytes_per_second") * figure(batch, "device_seconds")).round(), 2018.0 * 16.0);
    assert!(batch["size"] == 2018 && (1e-8..1e-6).contains(&figure(batch, "error")));

    assert_eq!(folder.text("a.csv").lines().count(), 1 + results(&saved).len());
    assert!(plot_texts(&folder.path("a.svg")).contains(&"sort/keys/f64 of 2500".into()));
    finish(&mut folder.command("report a.json a.json")).expect(0, &["B speed", "fft/2500/f64"]);

    let sample: Value = serde_json::from_str(include_str!("samples/bench-v1.json")).unwrap();
    for part in ["", "/host", "/devices/0", "/devices/0/results/0"] {
        let [then, now] = [&sample, &saved].map(|file| file.pointer(part).unwrap().as_object().unwrap());
        assert!(then.keys().all(|key| now.contains_key(key)), "a key of {part:?} has gone");
    }
}

#[test]
fn one_family_runs_beside_the_copy_even_on_one_element() {
    let folder = Folder::new();
    let saved = common::json(&mut folder.command("bench float-eq --size 1 --iterations 1"));
    let expected = "copy/f32 float-eq/mask/f32 float-eq/summary/f32 float-eq/mask/f64 float-eq/summary/f64";
    assert_eq!(names(&saved).join(" "), expected);
    finish(&mut folder.command("bench --size 1 --iterations 1")).expect(0, &["fft/1/f64"]);
}

#[test]
fn dft_writes_every_iteration_of_every_variant_and_averages_the_second_half() {
    let folder = Folder::new();
    let ended = finish(&mut folder.command("bench dft --size=100 --iterations=4 --verbose --json a.json"));
    ended.expect(0, &["over one thread", "over all threads", "table-results-dft-100.csv"]);
    let (table, saved) = (folder.text("table-results-dft-100.csv"), folder.json("a.json"));
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let variants = ["sequential", "parallel", "interleaved", "split", "fft"];
    assert_eq!(rows[0], variants.map(|variant| format!("cpu dft/{variant}/f32")));
    assert_eq!(rows.len(), 1 + 4);
    for (column, result) in results(&saved).iter().enumerate() {
        let sum: u64 = rows[3..].iter().map(|row| row[column].parse::<u64>().unwrap()).sum();
        assert_eq!((result["end_to_end_seconds"].as_f64().unwrap() * 1e9).round() as u64, sum / 2);
        ended.expect(0, &[&format!("{}: end to end, run 4: {} ns", rows[0][column], rows[4][column])]);
    }

    let command = "bench dft --size 7 --iterations 1 --skip-sequential --csv b.csv --plot b.svg";
    let ended = finish(&mut folder.command(command));
    ended.expect(0, &["over all threads"]);
    assert!(!ended.said.contains("sequential") && !folder.path("table-results-dft-7.csv").exists());
    assert!(folder.text("b.csv").starts_with("cpu dft/parallel/f32,"));
    assert!(plot_texts(&folder.path("b.svg")).contains(&"dft/split/f32 of 7".into()));
}

#[test]
fn a_file_on_standard_output_has_it_to_itself() {
    let folder = Folder::new();
    for command in ["bench copy --size 8 --json -", "check --filter memory/misuse --json -"] {
        let saved: Value = serde_json::from_str(&common::stdout(&mut folder.command(command))).unwrap();
        assert_eq!(saved["devices"][0]["id"], "cpu");
    }
}

/// At the usual sizes, a refusal that came after the work would take minutes.
#[test]
fn bad_input_is_refused_before_the_work() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("--json missing/a.json", "missing/a.json"),
        ("--json same --csv ./same", "named twice"),
        ("dft --csv .", ".:"),
        ("dft --size 1048577", "at most 1048576 points"),
        ("--size 1000000000000", "nothing fits"),
        ("sort --size 1000000000000", "nothing fits"),
        ("fft --skip-sequential", "is for `bench dft`"),
        ("--device cpu,nothing", "no device matches"),
    ] {
        assert_refused(&mut folder.command(&format!("bench {arguments}")), 2, cause);
    }
    for arguments in ["--size 0", "--size 18446744073709551615", "--iterations 0", "--plot a.npy", "fast"] {
        finish(&mut folder.command(&format!("bench {arguments}"))).expect(2, &["invalid value"]);
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn results_of_version_1_open_and_say_which_device_is_emulated() {
    let folder = Folder::new();
    folder.save(SAMPLE, "old.json", |_| ());
    finish(&mut folder.command("report old.json --html page.html"))
        .expect(0, &["B  hip:0 (emulated): Wavelane HIP emulator", "extrema/min-max/f64"]);
    assert!(folder.text("page.html").contains("hip:0 (emulated): an emulator's times say nothing"));
    finish(&mut folder.command("report old.json --format csv")).expect(0, &[",emulator,copy/f32,4096,pass,"]);
}

#[test]
fn only_like_work_is_compared_and_only_a_failure_counts_against_a_later_run() {
    let folder = Folder::new();
    let save = |name: &str, results: Value| {
        folder.save(SAMPLE, name, |saved| saved["devices"] = json!([{"id": "cpu", "results": results}]));
    };
    let timed = |size: u64, seconds: f64| json!({"name": "a", "size": size, "status": "pass", "device_seconds": seconds});
    save("old", json!([timed(8, 0.5)]));
    save(
        "slow",
        json!([timed(8, 2.0), timed(9, 0.0), {"name": "b", "size": 1, "status": "skip", "detail": "too big"}]),
    );
    save("wrong", json!([{"name": "a", "size": 8, "status": "fail", "detail": "a bit is off"}]));

    let report = common::json(&mut folder.command("report old slow --html page.html"));
    let speeds =
        Value::from_iter(report["results"].as_array().unwrap().iter().map(|row| row["speed"].clone()));
    assert_eq!(speeds, json!([null, 0.25, null, null]));
    finish(&mut folder.command("report old slow")).expect(0, &["0.25", "skip b of 1 on cpu slow: too big"]);
    finish(&mut folder.command("report old wrong")).expect(1, &["FAIL a of 8 on cpu wrong: a bit is off"]);
}

#[test]
fn a_check_beside_a_benchmark_and_a_damaged_or_later_file_are_refused() {
    let folder = Folder::new();
    folder.save("report-v1.json", "check", |_| ());
    folder.save(SAMPLE, "bench", |_| ());
    folder.save(SAMPLE, "later", |saved| *saved = json!({"format_version": 2, "kind": "benchmark"}));
    folder.save(SAMPLE, "damaged", |saved| saved["devices"][0]["results"][0]["size"] = "large".into());
    folder.save(SAMPLE, "empty", |saved| saved["devices"] = json!([]));
    for (arguments, cause) in [
        ("bench check", "check is a check and bench is a benchmark"),
        ("later", "later: its format_version is 2"),
        ("damaged", "damaged: not results of `wavelane bench`"),
        ("empty bench", "no results to compare"),
    ] {
        assert_refused(&mut folder.command(&format!("report {arguments}")), 2, cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the HIP emulator"]
fn a_card_that_spoils_a_bit_exits_1_and_one_that_fails_exits_3() {
    let folder = Folder::new();
    let bench = |variable: &str, value: &str| {
        let mut command = folder.command("bench copy --device hip:emulator --size 999 --json a.json");
        command.env("WAVELANE_EMULATOR_CARDS", "64:forward,64:forward");
        finish(command.env(format!("WAVELANE_EMULATOR_{variable}"), value))
    };
    bench("FLAKY", "1:1")
        .expect(1, &["FAIL copy/f32 of 999 on hip:1 (emulated): element 499 is", "1 wrong result"]);
    let saved = folder.json("a.json");
    let [sound, flaky] = [0, 1].map(|card| &saved["devices"][card]["results"][0]);
    assert!(sound["status"] == "pass" && flaky["status"] == "fail" && flaky["device_seconds"].is_null());
    bench("FAULT", "hipEventRecord:700").expect(3, &["hipEventRecord", "error: hip:0"]);
}
