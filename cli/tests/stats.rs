//! `wavelane stats`.

mod common;

use std::fs::{self, File};
use std::process::Stdio;

use common::{
    assert_refused, assert_statistics, folder_with, in_folder, json, plot_texts, save, stdout, wavelane,
};
use serde_json::json;

const SAMPLE: &str = "samples/synthetic-weather.txt";

#[test]
fn the_sample_has_the_statistics_that_python_gives() {
    let summary = json(&mut wavelane(&["stats", SAMPLE]));
    assert_statistics(&summary, [144.0, -7.0, 22.5, 9.9875, 6.402222650073, 5.575, 10.05, 14.5]);
    assert_eq!((&summary["device"], &summary["missing"]), (&"cpu".into(), &0.into()));
}

#[test]
fn files_and_standard_input_count_as_one() {
    let summary = json(wavelane(&["stats", SAMPLE, "-"]).stdin(File::open(SAMPLE).unwrap()));
    assert_eq!(summary["count"], 288);
}

#[test]
fn each_format_shows_the_same_numbers() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("two"),
        "A 2020 01 01 0000 -1\nA 2020 01 01 0100 NaN\nA 2020 01 01 0200 3\n",
    )
    .unwrap();
    let shown = |format| stdout(wavelane(&["stats", "two", "--format", format]).current_dir(&folder));
    assert_eq!(
        shown("csv"),
        "device,column,skipped,count,missing,min,max,mean,std,q1,median,q3\ncpu,temperature,0,2,1,-1.0,3.0,1.0,2.0,0.0,1.0,2.0\n"
    );
    assert!(shown("text").ends_with(
        "missing  1\nmin      -1\nmax      3\nmean     1\nstd      2\nq1       0\nmedian   1\nq3       2\n"
    ));
}

#[test]
fn bad_input_gets_one_message_and_status_2() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("empty"), "").unwrap();
    fs::write(folder.path().join("broken"), "A 2020 01 01 0000 1\nA 2020 01 01 0100 warm\n").unwrap();
    for (arguments, cause) in [
        (&["absent"][..], "absent: "),
        (&["."], ".: "),
        (&["empty"], "empty: the file is empty"),
        (&["broken"], "broken: line 2: \"warm\""),
        (&["broken", "--device", "cuda"], "no device matches \"cuda\""),
        (&["broken", "--device", "cpu,cpu:0"], "one device"),
    ] {
        assert_refused(wavelane(&["stats"]).args(arguments).current_dir(&folder), 2, cause);
    }
}

#[test]
fn groups_come_in_order_with_their_quantiles() {
    let folder = folder_with(&[(
        "table",
        "Title\ndate,site,temp\n2020-10-01,東京,1.25\n2020-02-01,b,-999\n2020-10-02,東京,3.25\n2020-02-01,a,10\n",
    )]);
    let summary = json(&mut in_folder(
        &folder,
        "stats table --by month --by site --quantiles 0.1 --method higher --ddof 1",
    ));
    let column = |name: &str| {
        json!(summary["groups"].as_array().unwrap().iter().map(|group| &group[name]).collect::<Vec<_>>())
    };
    assert_eq!(column("key"), json!([["2", "a"], ["2", "b"], ["10", "東京"]]));
    assert_eq!(column("std"), json!(["nan", "nan", 2f64.sqrt()]));
    assert_eq!(column("quantiles")[2], json!([{"quantile": 0.1, "value": 3.25}]));
    assert_eq!(json!([summary["count"], summary["missing"], summary["skipped"]]), json!([3, 1, 1]));
    assert!(stdout(&mut in_folder(&folder, "stats table --by site")).ends_with(concat!(
        "site  count  missing     min     max    mean  std      q1  median      q3\n",
        "a         1        0   10      10      10       0   10      10      10\n",
        "b         0        1  nan     nan     nan     nan  nan     nan     nan\n",
        "東京      2        0    1.25    3.25    2.25    1    1.75    2.25    2.75\n",
    )));
}

#[test]
fn arrays_of_one_type_count_as_one() {
    let folder = folder_with(&[("table", "1\n")]);
    save(&folder, "a", &[2, 1], &[32_767i16, -1]);
    save(&folder, "b", &[1], &[1f32]);
    let summary = json(&mut in_folder(&folder, "stats a a"));
    assert_eq!(json!([summary["count"], summary["median"]]), json!([4, 16_383.0]));
    assert_refused(&mut in_folder(&folder, "stats a b"), 2, "b: its elements are f32");
    assert_refused(&mut in_folder(&folder, "stats table a"), 2, "cannot be read as one");
}

#[test]
fn integers_past_2_to_the_53_stay_exact() {
    let big = |last: i64| 1_700_000_000_123_456_700 + last;
    let table = format!("site,ns\nb,{}\nb,NA\na,{}\nb,{}\nb,{}\n", big(1), big(89), big(50), big(3));
    let folder = folder_with(&[("table", &table)]);
    let summary = json(&mut in_folder(&folder, "stats table --by site --quantiles 1"));
    let figures =
        |of: &serde_json::Value| json!([of["missing"], of["min"], of["max"], of["quantiles"][0]["value"]]);
    assert_eq!(figures(&summary), json!([1, big(1), big(89), big(89)]));
    assert_eq!(figures(&summary["groups"][1]), json!([1, big(1), big(50), big(50)]));
    assert_eq!(
        json!([summary["groups"][1]["median"], summary["groups"][1]["mean"]]),
        json!([big(3), big(18)])
    );
    assert_eq!(json(&mut in_folder(&folder, "extrema table"))["max"], json!({"index": 2, "value": big(89)}));
    let sorted = [1, 3, 50, 89].map(|last| format!("{}\n", big(last))).concat();
    assert_eq!(stdout(&mut in_folder(&folder, "sort table -o -")), sorted + "NaN\n");
    assert_refused(&mut in_folder(&folder, "sort table -o out.npy"), 2, "cannot hold a missing value");
    assert_refused(&mut in_folder(&folder, "compare table table --ulps 0"), 2, "--ulps 1");
    save(&folder, "wide", &[2], &[u64::MAX, u64::MAX - 2]);
    assert_eq!(json(&mut in_folder(&folder, "stats wide"))["median"], u64::MAX - 1);
}

#[test]
fn the_questions_of_every_file_are_asked_at_once() {
    let folder = folder_with(&[("a", "x\n1\n-9999\n2\n"), ("b", "x\n1\nT\n\n2\n")]);
    let output = in_folder(&folder, "stats a b").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2)
            && message.contains("--missing -9999")
            && message.contains("--missing T")
    );
    assert_eq!(json(&mut in_folder(&folder, "stats a b --missing -9999 --missing T"))["count"], 4);
    assert_refused(&mut in_folder(&folder, "fft b --skip-malformed -o -"), 2, "--skip-empty-rows");
    assert_eq!(
        json(&mut in_folder(&folder, "fft b --skip-malformed --skip-empty-rows -o c.npy"))["shape"],
        json!([2])
    );
}

#[test]
fn users_text_stays_text() {
    let folder = folder_with(&[("table", "@site;<b>&\n=1+1;1\n</text><script>;2\na\x1b[2J;3\n")]);
    let csv = stdout(&mut in_folder(&folder, "stats table --by 1 --by @site --format csv"));
    assert!(csv.starts_with("1,'@site,count") && csv.contains("\n'=1+1,'=1+1,1,"), "{csv}");
    assert!(!stdout(&mut in_folder(&folder, "stats table --by 1 --plot out.svg")).contains('\x1b'));
    let texts = plot_texts(&folder.path().join("out.svg"));
    assert!(texts.contains(&"</text><script>".into()) && texts.contains(&"<b>&".into()), "{texts:?}");
}

#[test]
fn any_values_can_be_plotted() {
    for (values, said) in [
        ("5", "1 value,"),
        ("1.7e308 -1.7e308", "2 values"),
        ("1000000000.0000001 1000000000.0000002", "2 values"),
        ("0 5e-324 inf", "1 infinite"),
        ("-9999 -9999", "2 missing"),
    ] {
        let folder = folder_with(&[(
            "table",
            &values.split(' ').map(|value| format!("a;{value}\n")).collect::<String>(),
        )]);
        for (options, said) in [("", said), ("--by station", "1 group")] {
            stdout(&mut in_folder(&folder, &format!("stats table --missing -9999 --plot out.svg {options}")));
            assert!(
                plot_texts(&folder.path().join("out.svg")).iter().any(|text| text.contains(said)),
                "{values}"
            );
        }
    }
}

#[test]
fn a_profile_names_each_stage_and_leaves_the_results_alone() {
    // The CPU backend reads a column where it lies, so only a result is transferred.
    let cases: [(&[&str], _, _); 3] = [
        (&["stats"], "kernel     moments", false),
        (&["extrema"], "kernel ", false),
        (&["sort", "-o", "-"], "kernel ", true),
    ];
    for (command, kernel, transfers) in cases {
        let output = wavelane(command).args([SAMPLE, "--profile"]).output().unwrap();
        let profile = String::from_utf8(output.stderr).unwrap();
        assert!(profile.contains("parsing") && profile.contains(kernel), "{profile}");
        assert_eq!(profile.contains("transfer"), transfers, "{profile}");
        assert_eq!(output.stdout, stdout(wavelane(command).arg(SAMPLE)).as_bytes());
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for arguments in [
        &["stats", SAMPLE][..],
        &["stats", SAMPLE, "--by", "temperature", "--column", "6", "--format", "csv"],
        &["stats", SAMPLE, "--by", "temperature", "--column", "6", "--format", "json"],
        &["sort", SAMPLE, "-o", "-"],
        &["fft", SAMPLE, "-o", "-"],
        &["completions", "bash"],
        &["stats", "--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = wavelane(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{arguments:?}");
    }
}

#[test]
fn help_has_examples_and_completions_have_the_options() {
    for command in ["stats", "extrema", "sort", "compare", "fft", "completions"] {
        let help = stdout(wavelane(&[command, "--help"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"));
        assert!(
            help.contains(&format!("Examples:\n  wavelane {command} ")) && !help.contains('\x1b'),
            "{help}"
        );
    }
    assert!(stdout(&mut wavelane(&["completions", "zsh"])).contains("--equal-nan"));
}
