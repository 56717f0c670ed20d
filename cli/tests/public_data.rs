//! The binary on public files, which are not ours to ship. Each test is ignored unless its file
//! is in `shared/data` beside the checkout.

mod common;

use std::fs::File;
use std::path::Path;

use common::{assert_statistics, json, stdout, wavelane};
use libtest_mimic::{Arguments, Trial};

fn lincolnshire(path: &Path) {
    let summary = json(wavelane(&["stats"]).arg(path));
    assert_statistics(&summary, [18_732.0, -25.0, 31.5, 9.72743967542, 5.91494691891, 5.1, 9.8, 14.0]);
}

fn two_ones(path: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.npy");
    stdout(wavelane(&["fft", "-o"]).arg(&output).arg(path));
    let spectrum = wavelane_formats::read_npy(File::open(output).unwrap(), None).unwrap();
    assert_eq!(spectrum.into_scalars::<f64>().unwrap(), [2.0, 0.0, 0.0, 0.0]);
}

fn trial(name: &str, test: fn(&Path)) -> Trial {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(name);
    let absent = !path.exists();
    let run = move || {
        test(&path);
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(absent)
}

fn main() {
    let trials = vec![
        trial("weather/temp_lincolnshire_short.txt", lincolnshire),
        trial("npy/python3.npy", two_ones),
        trial("npy/win64python2.npy", two_ones),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
