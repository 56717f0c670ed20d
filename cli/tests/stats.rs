//! `wavelane stats`.

mod common;

use std::fs::{self, File};
use std::process::Stdio;

use common::{assert_refused, assert_statistics, json, stdout, wavelane};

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
        "device,count,missing,min,max,mean,std,q1,median,q3\ncpu,2,1,-1.0,3.0,1.0,2.0,0.0,1.0,2.0\n"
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
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = wavelane(&["stats", SAMPLE]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
