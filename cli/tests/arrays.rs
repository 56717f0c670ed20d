//! `wavelane extrema`, `sort` and `compare`.

mod common;

use std::fs::{self, File};

use common::{assert_refused, folder_with, in_folder, in_shell, json, plot_texts, save, stdout};
use serde_json::{Value, json};
use wavelane::{Bool, Complex, f16};
use wavelane_formats::read_npy;

const TABLE: &str = "day,temp\n1,3.5\n2,\n3,-7\n4,6\n5,-7\n";

#[test]
fn extrema_have_the_first_index_and_the_whole_value() {
    let folder = folder_with(&[("table", TABLE)]);
    save(&folder, "long", &[2, 2], &[5, u64::MAX, 4, u64::MAX - 1]);
    save(&folder, "complex", &[2], &[Complex::new(-3f32, 4.0), Complex::new(1.0, f32::NEG_INFINITY)]);
    save(&folder, "nan", &[1], &[f32::NAN]);
    let at = |index: u64, value: Value| json!({"index": index, "value": value});
    for (line, min, max) in [
        ("table", at(2, json!(-7.0)), at(3, json!(6.0))),
        ("table --key abs(x-5)", at(3, json!(6.0)), at(2, json!(-7.0))),
        ("table --nan-wins", at(1, json!("nan")), at(1, json!("nan"))),
        ("long", at(2, json!(4)), at(1, json!(u64::MAX))),
        ("long --column 2 --key -popcount", at(0, json!(u64::MAX)), at(1, json!(u64::MAX - 1))),
        ("complex --key abs", at(0, json!({"re": -3.0, "im": 4.0})), at(1, json!({"re": 1.0, "im": "-inf"}))),
        ("nan", Value::Null, Value::Null),
    ] {
        let found = json(&mut in_folder(&folder, &format!("extrema {line}")));
        assert_eq!((&found["min"], &found["max"]), (&min, &max), "{line}");
    }
    assert!(stdout(&mut in_folder(&folder, "extrema long")).contains("4 at index 2, which is [1, 0]"));
    assert_refused(&mut in_folder(&folder, "extrema long --column 3"), 2, "has no column \"3\"");
    assert_refused(&mut in_folder(&folder, "extrema long --flag G"), 2, "--flag applies to text tables");
}

#[test]
fn an_arrays_fill_values_can_be_missing() {
    let folder = folder_with(&[]);
    save(&folder, "single", &[4], &[1e20f32, 2.0, f32::INFINITY, -0.0]);
    save(&folder, "short", &[4], &[-9999i16, 3, 5, 0]);
    save(&folder, "long", &[3], &[i64::MIN + 2, i64::MIN + 1, 4]);
    for (line, missing, min) in [
        ("single --missing 1e20 --missing 1e300 --missing 1e-300", 1, 0.0),
        ("single --missing 0", 1, 2.0),
        ("short --missing -9999.0 --missing 65539 --missing 0.5", 1, 0.0),
        ("long --missing -9223372036854775806 --missing -9223372036854775807", 2, 4.0),
    ] {
        let found = json(&mut in_folder(&folder, &format!("stats {line}")));
        assert_eq!(json!([found["missing"], found["min"]]), json!([missing, min]), "{line}");
    }
    for (line, cause) in [
        ("stats short --missing T", "only numbers"),
        ("stats long --missing -9223372036854775806", "would be rounded"),
        ("fft short --missing 3 -o out.npy", "needs every sample"),
    ] {
        assert_refused(&mut in_folder(&folder, line), 2, cause);
    }
}

#[test]
fn stats_takes_several_columns_even_from_a_pipe() {
    let folder = folder_with(&[("table", "site,low,high\na,1,10\nb,2,20\na,6,60\n")]);
    let line = "stats - --column high --column low --by site --plot boxes.svg --format";
    let found: Value =
        serde_json::from_str(&stdout(&mut in_shell(&folder, "", &format!("{line} json < table")))).unwrap();
    let figures = |column: &Value| json!([column["column"], column["mean"], column["groups"][0]["max"]]);
    assert_eq!(
        [0, 1].map(|at| figures(&found["columns"][at])),
        [json!(["high", 30.0, 60.0]), json!(["low", 3.0, 6.0])]
    );
    let csv = stdout(&mut in_shell(&folder, "", &format!("{line} csv < table")));
    assert!(csv.starts_with("column,site,count") && csv.contains("\nlow,b,1,0,2.0,"), "{csv}");
    assert!(
        !in_folder(&folder, "extrema table --column high --column low").output().unwrap().status.success()
    );
}

#[test]
fn sort_keeps_the_type_and_puts_missing_values_last() {
    let folder = folder_with(&[("table", TABLE)]);
    assert_eq!(
        stdout(&mut in_folder(&folder, "sort table --descending -o -")),
        "6.0\n3.5\n-7.0\n-7.0\nNaN\n"
    );
    let summary = json(&mut in_folder(&folder, "sort table -o out.npy"));
    assert_eq!((&summary["count"], &summary["missing"]), (&json!(4), &json!(1)));
    save(&folder, "short.npy", &[3], &[7i16, -2, 0]);
    stdout(&mut in_folder(&folder, "sort short.npy -o out.npy"));
    let sorted = read_npy(File::open(folder.path().join("out.npy")).unwrap(), None).unwrap();
    assert_eq!(*sorted.values::<i16>().unwrap(), [-2, 0, 7]);

    save(&folder, "complex", &[1], &[Complex::new(1f32, 0.0)]);
    for (line, cause) in [
        ("complex -o table", "no order"),
        ("table -o ./table", "also an input"),
        ("table -o no/out", "no/out"),
        ("table -o out.txt.gz", "the result is plain text"),
    ] {
        assert_refused(&mut in_folder(&folder, &format!("sort {line}")), 2, cause);
    }
    assert_eq!(fs::read_to_string(folder.path().join("table")).unwrap(), TABLE);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn compare_exits_with_1_where_floats_differ() {
    let folder = folder_with(&[("text", "0.1\n-999\nnan\n")]);
    save(&folder, "a", &[3], &[0.1f32, -999.0, f32::NAN]);
    save(&folder, "b", &[3], &[0.1, f32::from_bits((-999f32).to_bits() + 5), f32::NAN]);
    for (line, status, mismatches, first, max_ulps) in [
        ("a b --plot out.svg", 1, 2, json!(1), 5),
        ("a b --ulps 5", 1, 1, json!(2), 5),
        ("a b --ulps 5 --equal-nan", 0, 0, Value::Null, 5),
        ("text a --ulps 0 --equal-nan", 0, 0, Value::Null, 0),
    ] {
        let output = in_folder(&folder, &format!("compare {line} --format json")).output().unwrap();
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            json!([
                output.status.code(),
                found["count"],
                found["mismatches"],
                found["first_mismatch"],
                found["max_ulps"]
            ]),
            json!([status, 3, mismatches, first, max_ulps]),
        );
    }
    assert!(
        plot_texts(&folder.path().join("out.svg")).iter().any(|text| text.contains("2 unequal, 1 with NaN"))
    );

    save(&folder, "column", &[3, 1], &[0f32; 3]);
    for (line, cause) in [("a column", "shapes differ"), ("- -", "only once")] {
        assert_refused(&mut in_folder(&folder, &format!("compare {line}")), 2, cause);
    }
}

#[test]
fn float16_is_compared_in_its_own_steps() {
    let folder = folder_with(&[("text", "0.1\n-6e-8\n65504\n")]);
    for (name, bits) in [("a", [0x2e66u16, 0x8001, 0x7bff]), ("b", [0x2e67, 0x0002, 0x7c00])] {
        save(&folder, name, &[3], &bits.map(f16::from_bits));
    }
    let found = json(&mut in_folder(&folder, "compare a b"));
    let counts: Vec<_> = found["histogram"].as_array().unwrap().iter().map(|bin| &bin["count"]).collect();
    assert_eq!(json!([found["dtype"], found["max_ulps"], counts]), json!(["float16", 3, [0, 2, 0, 1]]));
    let text = stdout(&mut in_folder(&folder, "compare a b"));
    assert!(
        text.contains("3, at 1: -5.9604645e-8 and 1.1920929e-7") && text.contains("ULP of f16"),
        "{text}"
    );
    assert_eq!(json(&mut in_folder(&folder, "compare text a --ulps 0"))["max_ulps"], 0);
    save(&folder, "single", &[3], &[0.1f32, -6e-8, 65510.0]);
    let found = json(&mut in_folder(&folder, "compare a single --ulps 0"));
    assert_eq!(
        json!([found["dtype_b"], found["max_abs"], found["max_abs_at"]]),
        json!(["float32", 6.0, [2]])
    );

    stdout(&mut in_folder(&folder, "sort a -o out.npy"));
    let sorted = read_npy(File::open(folder.path().join("out.npy")).unwrap(), None).unwrap();
    assert_eq!(*sorted.values::<f16>().unwrap(), [0x8001, 0x2e66, 0x7bff].map(f16::from_bits));
}

#[test]
fn tolerances_are_numpys_and_integers_are_exact_by_default() {
    let folder = folder_with(&[]);
    save(&folder, "a", &[2, 2], &[1i64, 100, 0, 1]);
    save(&folder, "b", &[2, 2], &[1u8, 99, 0, 2]);
    save(&folder, "mask", &[2, 2], &[7, 1, 0, 255].map(Bool));
    for (line, mismatches, first) in [
        ("a b", 2, json!([0, 1])),
        ("a b --rtol 0.011", 1, json!([1, 1])),
        ("a b --rtol 0.5", 0, Value::Null),
        ("b a --rtol 0.5", 1, json!([1, 1])),
        ("b a --rtol 0.5 --atol 0.5", 0, Value::Null),
        ("mask a", 1, json!([0, 1])),
    ] {
        let output = in_folder(&folder, &format!("compare {line} --format json")).output().unwrap();
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            json!([output.status.code(), found["mismatches"], found["first_mismatch_at"]]),
            json!([mismatches.min(1), mismatches, first]),
            "{line}"
        );
    }
    for line in ["--rtol -1", "--atol nan", "--ulps 1 --rtol 1"] {
        assert_eq!(
            in_folder(&folder, &format!("compare a a {line}")).output().unwrap().status.code(),
            Some(2)
        );
    }
}
