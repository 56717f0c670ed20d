//! `wavelane fft`. The expected values are those of `numpy.fft`.

mod common;

use std::fs::{self, File};

use common::{assert_refused, folder_with, in_folder, json, plot_texts, stdout, wavelane};
use tempfile::TempDir;
use wavelane::{Complex, Element};
use wavelane_formats::{read_npy, write_npy};

fn saved<T: Element>(shape: &[usize], data: &[T]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_npy(File::create(folder.path().join("in.npy")).unwrap(), shape, data).unwrap();
    folder
}

#[track_caller]
fn assert_gives(folder: &TempDir, options: &str, dtype: &str, shape: &[usize], scalars: &[f64]) {
    let printed = json(
        wavelane(&["fft", "in.npy", "-o", "out.npy"]).args(options.split_whitespace()).current_dir(folder),
    );
    let output = read_npy(File::open(folder.path().join("out.npy")).unwrap(), None).unwrap();
    assert_eq!((printed["dtype"].as_str().unwrap(), output.shape()), (dtype, shape));
    let obtained = output.into_scalars::<f64>().unwrap();
    assert_eq!(obtained.len(), scalars.len());
    assert!(obtained.iter().zip(scalars).all(|(a, b)| (a - b).abs() < 1e-14), "{obtained:?}");
}

#[test]
fn axes_and_norms_follow_numpy() {
    let square = saved(&[2, 2], &[1i16, 2, 3, 5]);
    for (options, real_parts) in [
        ("", [3.0, -1.0, 8.0, -2.0]),
        ("--direct", [3.0, -1.0, 8.0, -2.0]),
        ("--axes -2", [4.0, 7.0, -2.0, -3.0]),
        ("--axes 0,-1 --norm ortho", [5.5, -1.5, -2.5, 0.5]),
        ("--norm forward", [1.5, -0.5, 4.0, -1.0]),
        ("--inverse", [1.5, -0.5, 4.0, -1.0]),
        ("--inverse --norm none", [3.0, -1.0, 8.0, -2.0]),
    ] {
        assert_gives(&square, options, "complex128", &[2, 2], real_parts.map(|re| [re, 0.0]).as_flattened());
    }
}

#[test]
fn real_transforms_halve_the_last_axis_and_keep_single_precision() {
    assert_gives(
        &saved(&[4], &[1f32, 2.0, 3.0, 4.0]),
        "--real",
        "complex64",
        &[3],
        &[10.0, 0.0, -2.0, 2.0, -2.0, 0.0],
    );
    let bins = saved(&[2], &[Complex::new(6.0, 1.0), Complex::new(-1.5, 0.75f64.sqrt())]);
    assert_gives(&bins, "--real --inverse", "float64", &[2], &[2.25, 3.75]);
    assert_gives(&bins, "--real --inverse --length 3", "float64", &[3], &[1.0, 2.0, 3.0]);
}

#[test]
fn a_real_inverse_cuts_or_pads_its_bins_to_the_length() {
    let bins = [(8.0, 0.0), (2.0, -4.0), (4.0, 1.0), (0.0, 0.0), (-4.0, 0.0), (8.0, 0.0)];
    let bins = bins.map(|(re, im)| Complex::<f64>::new(re, im));
    let (rows, columns) = (saved(&[2, 3], &bins), saved(&[3, 2], &[0, 3, 1, 4, 2, 5].map(|at| bins[at])));
    assert_gives(&rows, "--real --inverse --length 1", "float64", &[2, 1], &[8.0, 0.0]);
    assert_gives(&rows, "--real --inverse --length 2", "float64", &[2, 2], &[5.0, 3.0, -2.0, 2.0]);
    assert_gives(
        &columns,
        "--real --inverse --length 2 --axes 0",
        "float64",
        &[2, 2],
        &[5.0, -2.0, 3.0, 2.0],
    );
    let (rows, columns) = (saved(&[2, 2], &[8.0, 2.0, 4.0, -2.0]), saved(&[2, 2], &[8.0, 4.0, 2.0, -2.0]));
    let padded = [3.0, 2.0, 1.0, 2.0, 0.0, 1.0, 2.0, 1.0];
    assert_gives(&rows, "--real --inverse --length 4", "float64", &[2, 4], &padded);
    let padded = [0, 4, 1, 5, 2, 6, 3, 7].map(|at| padded[at]);
    assert_gives(&columns, "--real --inverse --length 4 --axes 0", "float64", &[4, 2], &padded);
}

#[test]
fn any_number_of_batch_axes_works_and_so_does_an_empty_batch() {
    let shape = [&[1; 6][..], &[2], &[1; 6]].concat();
    assert_gives(&saved(&shape, &[1f32, 2.0]), "--axes 6", "complex64", &shape, &[3.0, 0.0, -1.0, 0.0]);
    assert_gives(&saved::<f64>(&[0, 4], &[]), "--real", "complex128", &[0, 3], &[]);
}

#[test]
fn a_refused_run_leaves_the_output_as_it_was() {
    let bins = || saved(&[1, 3], &[Complex::new(1f32, 0.0); 3]);
    for (folder, options, cause) in [
        (bins(), "--real", "the array is complex"),
        (bins(), "--axes 2", "no axis 2"),
        (bins(), "--axes -3", "no axis -3"),
        (bins(), "--axes 1,-1", "named twice"),
        (bins(), "--real --inverse --length 0", "1 or more"),
        (bins(), "--real --inverse --length 99999999999999", "too large"),
        (bins(), "--real --inverse --axes 0", "needs --length"),
        (saved(&[], &[1f32]), "", "no axis -1"),
        (saved::<f32>(&[2, 0], &[]), "", "no elements"),
        (saved(&[(1 << 20) + 1], &vec![0u8; (1 << 20) + 1]), "--direct --axes 0", "the limit is 1048576"),
    ] {
        let output = folder.path().join("out.npy");
        fs::write(&output, "earlier").unwrap();
        assert_refused(
            wavelane(&["fft", "in.npy", "-o", "out.npy"])
                .args(options.split_whitespace())
                .current_dir(&folder),
            2,
            cause,
        );
        assert_eq!(fs::read_to_string(output).unwrap(), "earlier");
    }
}

#[test]
fn a_column_is_a_signal_unless_a_sample_is_missing() {
    let folder = folder_with(&[("in.txt", "t;level;wind\n0;1,5;2\n1;0,5;\n")]);
    let output = in_folder(&folder, "fft in.txt --column level --real -o -").output().unwrap();
    assert_eq!(
        read_npy(&output.stdout[..], None).unwrap().into_scalars::<f64>().unwrap(),
        [2.0, 0.0, 1.0, 0.0]
    );
    assert_refused(
        &mut in_folder(&folder, "fft in.txt --column wind -o out.npy"),
        2,
        "line 3: it has no value",
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_plot_names_the_peak_of_a_complex_signal_along_any_axis() {
    let turning = |step: usize| [(1f32, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0)][step / 2 % 4];
    let signal: Vec<_> = (0..16).map(turning).map(|(re, im)| Complex::new(re, im)).collect();
    let folder = saved(&[8, 2], &signal);
    stdout(&mut in_folder(&folder, "fft in.npy --axes 0 -o out.npy --plot out.svg"));
    assert!(
        plot_texts(&folder.path().join("out.svg"))
            .contains(&"8 points, peak at -0.25 cycles a sample".into())
    );
}
