//! `wavelane convolve`, `spectrogram` and `fft --kind`. The expected values are SciPy's.

mod common;

use std::f64::consts::{SQRT_2, TAU};
use std::fs::{self, File};

use common::{assert_refused, folder_with, in_folder, json, plot_texts, save, stdout};
use tempfile::TempDir;
use wavelane::Complex;
use wavelane_formats::read_npy;

#[track_caller]
fn assert_gives(folder: &TempDir, line: &str, (dtype, shape): (&str, &[usize]), scalars: &[f64]) {
    let printed = json(&mut in_folder(folder, &format!("{line} -o out.npy")));
    let output = read_npy(File::open(folder.path().join("out.npy")).unwrap(), None).unwrap();
    assert_eq!((printed["dtype"].as_str().unwrap(), output.shape()), (dtype, shape), "{line}");
    let obtained = output.into_scalars::<f64>().unwrap();
    assert_eq!(obtained.len(), scalars.len());
    assert!(obtained.iter().zip(scalars).all(|(a, b)| (a - b).abs() < 1e-5), "{line}: {obtained:?}");
}

fn inputs() -> TempDir {
    let folder = folder_with(&[("taps.txt", "1\n10\n"), ("table.csv", "t;level;gain\n0;1,5;1\n1;2,5;-1\n")]);
    save(&folder, "ramp.npy", &[3], &[1f32, 2.0, 3.0]);
    save(&folder, "pair.npy", &[2], &[1f32, 10.0]);
    save(&folder, "square.npy", &[2, 2], &[1i16, 2, 3, 5]);
    save(&folder, "turn.npy", &[1], &[Complex::new(0f32, 1.0)]);
    save(&folder, "signal.npy", &[8], &[1i16, 4, 2, 8, 5, 7, 0, 3]);
    save::<f32>(&folder, "empty.npy", &[0], &[]);
    folder
}

/// Sixteen-bit samples of one channel.
fn wav(rate: u32, samples: &[i16]) -> Vec<u8> {
    let bytes = 2 * samples.len() as u32;
    let format = [16, 1 | 1 << 16, rate, 2 * rate, 2 | 16 << 16].map(u32::to_le_bytes);
    let head: [&[u8]; 6] = [
        b"RIFF",
        &(36 + bytes).to_le_bytes(),
        b"WAVEfmt ",
        format.as_flattened(),
        b"data",
        &bytes.to_le_bytes(),
    ];
    head.concat().into_iter().chain(samples.iter().flat_map(|sample| sample.to_le_bytes())).collect()
}

#[test]
fn convolution_has_scipys_modes_and_types() {
    let folder = inputs();
    for (options, results) in [
        ("", &[1.0, 12.0, 23.0, 30.0][..]),
        ("--mode same", &[1.0, 12.0, 23.0]),
        ("--mode valid --correlate", &[21.0, 32.0]),
        ("--mode circular", &[31.0, 12.0, 23.0]),
    ] {
        assert_gives(
            &folder,
            &format!("convolve ramp.npy pair.npy {options}"),
            ("float32", &[results.len()]),
            results,
        );
    }
    assert_gives(&folder, "convolve pair.npy ramp.npy --mode same", ("float32", &[2]), &[12.0, 23.0]);
    assert_gives(
        &folder,
        "convolve pair.npy turn.npy --correlate",
        ("complex64", &[2]),
        &[0.0, -1.0, 0.0, -10.0],
    );
    assert_gives(
        &folder,
        "convolve square.npy taps.txt",
        ("float64", &[2, 3]),
        &[1.0, 12.0, 20.0, 3.0, 35.0, 50.0],
    );
    let both = [1.0, 4.0, 4.0, 6.0, 22.0, 20.0, 9.0, 30.0, 25.0];
    assert_gives(&folder, "convolve square.npy square.npy --axes 0,1", ("float64", &[3, 3]), &both);
}

#[test]
fn a_table_s_options_reach_whichever_file_is_one() {
    let folder = inputs();
    let of_columns = "convolve table.csv table.csv --column level --filter-column gain";
    assert_gives(&folder, of_columns, ("float64", &[3]), &[1.5, 1.0, -2.5]);
    let of_the_filter = "convolve pair.npy table.csv --filter-column level --decimal , --lines 1-2";
    assert_gives(&folder, of_the_filter, ("float64", &[2]), &[1.5, 15.0]);
    assert_refused(&mut in_folder(&folder, "convolve pair.npy table.csv -o out.npy"), 2, "--filter-column");
}

#[test]
fn lengths_pad_and_cut_and_kinds_are_scipys() {
    let folder = inputs();
    assert_gives(
        &folder,
        "fft ramp.npy --real --length 4",
        ("complex64", &[3]),
        &[6.0, 0.0, -2.0, -2.0, 2.0, 0.0],
    );
    for direct in ["", "--direct"] {
        let line = format!("fft square.npy --axes 0,1 --length 1,4 {direct}");
        assert_gives(&folder, &line, ("complex128", &[1, 4]), &[3.0, 0.0, 1.0, -2.0, -1.0, 0.0, 1.0, 2.0]);
    }
    for (options, results) in [
        ("dct1", &[8.0, -2.0, 0.0][..]),
        ("dct2 --norm ortho", &[3.464102, -SQRT_2, 0.0]),
        ("dct3 --inverse", &[2.0, -0.57735, 0.0]),
        ("dct4 --length 2", &[3.378493, -2.930151]),
        ("dst1", &[9.656854, -4.0, 1.656854]),
        ("dst2 --length 4", &[10.004162, 0.0, -1.979075, 4.0]),
        ("dst3", &[7.464102, -1.0, 0.535898]),
        ("dst4 --inverse", &[1.523603, 0.0, 0.10939]),
    ] {
        assert_gives(
            &folder,
            &format!("fft ramp.npy --kind {options}"),
            ("float32", &[results.len()]),
            results,
        );
    }
}

#[test]
fn spectrograms_and_their_means_are_scipys() {
    let folder = inputs();
    for (options, shape, powers) in [
        (
            "",
            &[3, 3][..],
            &[0.166667, 1.5, 4.166667, 9.416667, 0.666667, 24.083333, 10.666667, 4.166667, 16.666667][..],
        ),
        (
            "--hop 3 --window hamming --rate 2 --detrend none",
            &[3, 2],
            &[23.047811, 33.629718, 5.254152, 30.032461, 6.089582, 7.676019],
        ),
        ("--mean", &[3], &[1.944444, 11.388889, 10.5]),
        ("--mean --detrend linear --scaling spectrum", &[3], &[0.290833, 3.583333, 3.9375]),
    ] {
        assert_gives(
            &folder,
            &format!("spectrogram signal.npy --length 4 {options}"),
            ("float32", shape),
            powers,
        );
    }
}

#[test]
fn a_sound_s_rate_scales_the_density_and_labels_the_plots() {
    let folder = inputs();
    let tone =
        Vec::from_iter((0..4096).map(|sample| (16_384.0 * (TAU * f64::from(sample) / 8.0).sin()) as i16));
    fs::write(folder.path().join("tone.wav"), wav(8000, &tone)).unwrap();
    let printed = json(&mut in_folder(&folder, "spectrogram tone.wav -o out.npy --plot out.svg"));
    let steps = ["sample_rate", "frequency_step", "first_time", "time_step"]
        .map(|key| printed[key].as_f64().unwrap());
    assert_eq!(steps, [8000.0, 7.8125, 0.064, 0.064]);
    let powers = read_npy(File::open(folder.path().join("out.npy")).unwrap(), None).unwrap();
    assert_eq!(powers.shape(), [513, 7]);
    // Over all frequencies, the density adds up to the mean square.
    let mean_square = powers.into_scalars::<f64>().unwrap().iter().sum::<f64>() / 7.0 * 7.8125;
    assert!((mean_square - 0.125).abs() < 1e-4, "{mean_square}");
    let texts = plot_texts(&folder.path().join("out.svg"));
    assert!(
        ["time in seconds", "frequency in Hz", "dB/Hz", "4000"]
            .iter()
            .all(|text| texts.contains(&text.to_string())),
        "{texts:?}"
    );

    stdout(&mut in_folder(&folder, "spectrogram tone.wav --mean --plot mean.svg"));
    assert!(plot_texts(&folder.path().join("mean.svg")).contains(&"1024 points, peak at 1000 Hz".into()));
    fs::write(folder.path().join("other.wav"), wav(44_100, &[0; 1024])).unwrap();
    stdout(&mut in_folder(&folder, "spectrogram other.wav --plot silence.svg"));
    assert_refused(&mut in_folder(&folder, "convolve tone.wav other.wav -o out.npy"), 2, "44100 Hz");
}

#[test]
fn a_refused_run_names_its_cause_and_leaves_the_output_as_it_was() {
    let folder = inputs();
    for (line, cause) in [
        ("convolve ramp.npy empty.npy", "the filter is empty"),
        ("convolve empty.npy ramp.npy", "no elements"),
        ("convolve pair.npy ramp.npy --mode circular", "cannot be longer"),
        ("convolve ramp.npy pair.npy --axes 1", "no axis 1"),
        ("convolve - -", "only once"),
        ("spectrogram signal.npy", "give a shorter --length"),
        ("spectrogram empty.npy", "no elements"),
        ("spectrogram signal.npy --length 4 --hop 0", "hop must be 1 or more"),
        ("spectrogram signal.npy --length 4 --rate 0", "above 0"),
        ("spectrogram signal.npy --length 4 --window kaiser:1e9", "at most 700"),
        ("fft ramp.npy --kind dct1 --length 1", "needs 2 or more"),
        ("fft ramp.npy --length 2,2", "2 numbers"),
    ] {
        fs::write(folder.path().join("out.npy"), "earlier").unwrap();
        assert_refused(&mut in_folder(&folder, &format!("{line} -o out.npy")), 2, cause);
        assert_eq!(fs::read_to_string(folder.path().join("out.npy")).unwrap(), "earlier");
    }
    assert_refused(&mut in_folder(&folder, "convolve ramp.npy pair.npy -o pair.npy"), 2, "input");
}
