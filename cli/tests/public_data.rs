//! The binary on public files, which are not ours to ship. Each test is ignored unless the files
//! are in `shared/data` beside the checkout.

mod common;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use common::{assert_statistics, json, plot_texts, stdout, wavelane};
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use wavelane_formats::read_npy;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(name)
}

fn rows_of(path: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(path).unwrap();
    let rows: Vec<_> =
        text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect();
    assert!(!rows.is_empty());
    rows
}

fn eight(cells: &[String]) -> [f64; 8] {
    std::array::from_fn(|place| cells[place].parse().unwrap())
}

fn group<'a>(summary: &'a Value, key: &str) -> &'a Value {
    summary["groups"].as_array().unwrap().iter().find(|group| group["key"][0] == key).unwrap()
}

fn tables(expected: &Path) {
    for row in rows_of(expected) {
        println!("{}", row[0]);
        let encoding = ["--encoding", "latin1"].into_iter().filter(|_| row[12].contains("Latin-1"));
        let summary = json(wavelane(&["stats", "--column", &row[1]]).args(encoding).arg(data(&row[0])));
        assert_statistics(&summary, eight(&row[3..]));
        assert_eq!(summary["missing"].to_string(), row[11]);
    }
}

/// Each row is a command, values that its JSON must have, and whether it may or must refuse.
fn doubtful_files(index: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let is_wrong = |row: &Vec<String>| {
        let quoted = row[0].split('\'').enumerate();
        let words = quoted
            .flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let placed =
            |word: &str| Some(index.with_file_name(word)).filter(|path| path.exists()).unwrap_or(word.into());
        let output =
            wavelane(&["--format", "json"]).args(words.map(placed)).current_dir(&folder).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        println!("{}: {message}", row[0]);
        if output.status.code() == Some(2) {
            return row[2] == "no" || !message.contains("line ") || !message.contains(" --");
        }
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        row[2] == "required"
            || row[1].split(' ').filter_map(|pair| pair.split_once('=')).any(|(path, right)| {
                let obtained = result
                    .pointer(&format!("/{}", path.replace('.', "/")))
                    .unwrap()
                    .to_string()
                    .replace('"', "");
                let [ours, theirs] = [&obtained, right].map(|text| text.parse::<f64>().unwrap());
                obtained != right && (theirs.abs() > 1e15 || (ours - theirs).abs() > 1e-12 * theirs.abs())
            })
    };
    let wrong: Vec<_> = rows_of(index).into_iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn lincolnshire_groups(expected: &Path) {
    let rows = rows_of(expected);
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let summary =
            json(wavelane(&["stats", "--by", &rows[0][0]]).arg(data("weather/temp_lincolnshire_short.txt")));
        assert_eq!(summary["groups"].as_array().unwrap().len(), rows.len());
        rows.iter().for_each(|row| assert_statistics(group(&summary, &row[1]), eight(&row[2..])));
    }
}

/// The answers are `{station=min/mean/max, …}`, in tenths.
fn billion_rows_sample(answers: &Path) {
    let summary = json(wavelane(&["stats", "--by", "station"]).arg(answers.with_extension("txt")));
    let groups = summary["groups"].as_array().unwrap();
    let station = |group: &Value| {
        let [min, mean, max] = ["min", "mean", "max"].map(|name| group[name].as_f64().unwrap());
        format!("{}={min:.1}/{mean:.1}/{max:.1}", group["key"][0].as_str().unwrap())
    };
    let answers = fs::read_to_string(answers).unwrap();
    assert!(groups.iter().map(station).eq(answers.trim_matches(['{', '}', '\n']).split(", ")));
}

fn two_ones(path: &Path) {
    let output = wavelane(&["fft", "-o", "-"]).arg(path).output().unwrap();
    assert_eq!(
        read_npy(&output.stdout[..], None).unwrap().into_scalars::<f64>().unwrap(),
        [2.0, 0.0, 0.0, 0.0]
    );
}

fn kilohertz_tone(path: &Path) {
    let folder = tempfile::tempdir().unwrap();
    stdout(wavelane(&["fft", "--real", "-o", "out.npy", "--plot", "out.svg"]).arg(path).current_dir(&folder));
    assert_eq!(
        json(wavelane(&["extrema", "out.npy", "--key", "abs"]).current_dir(&folder))["max"]["index"],
        100
    );
    assert!(plot_texts(&folder.path().join("out.svg")).iter().any(|text| text.contains("peak at 1000 Hz")));
}

fn three_channels(path: &Path) {
    let sound = wavelane_formats::read_wav(File::open(path).unwrap(), None).unwrap();
    assert_eq!(sound.samples.shape(), [3, 5]);
    let steps =
        sound.samples.into_scalars::<f64>().unwrap().into_iter().map(|sample| sample * f64::from(1 << 23));
    assert!(steps.skip(10).eq([-2.0, -1.0, 0.0, 1.0, 2.0]));
}

fn trial(name: &str, test: fn(&Path)) -> Trial {
    let path = data(name);
    let absent = !path.exists();
    let run = move || {
        test(&path);
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(absent)
}

fn main() {
    let mut trials = vec![
        trial("EXPECTED.tsv", tables),
        trial("../cases/INDEX.tsv", doubtful_files),
        trial("weather/EXPECTED_lincolnshire_groups.tsv", lincolnshire_groups),
        trial("npy/python3.npy", two_ones),
        trial("npy/win64python2.npy", two_ones),
        trial("wav/test-44100Hz-le-1ch-4bytes.wav", kilohertz_tone),
        trial("wav/test-8000Hz-le-3ch-5S-24bit.wav", three_channels),
    ];
    let samples = ["10000-unique-keys", "20", "boundaries", "shortest"];
    trials.extend(samples.map(|name| trial(&format!("1brc/measurements-{name}.out"), billion_rows_sample)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
