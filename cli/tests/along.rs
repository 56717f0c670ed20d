//! `stats --axis` and `extrema --axis`.

mod common;

use std::fs::File;

use common::{assert_refused, folder_with, in_folder, json, plot_texts, save, stdout};
use serde_json::{Value, json};
use tempfile::TempDir;
use wavelane_formats::{Archive, FileKind};

/// Each array of `out.npz` as one list, in which NaN is `null`.
fn saved(folder: &TempDir, shape: &[usize]) -> Value {
    let mut archive =
        Archive::open(File::open(folder.path().join("out.npz")).unwrap(), FileKind::Npz).unwrap();
    let members = archive.members().to_vec();
    let read = |(place, member): (usize, wavelane_formats::Member)| {
        let array = archive.read(place).unwrap();
        assert_eq!(array.shape(), shape);
        (member.name, json!(array.into_scalars::<f64>().unwrap()))
    };
    members.into_iter().enumerate().map(read).collect()
}

fn cube() -> TempDir {
    let folder = folder_with(&[("table", "1\n2\n")]);
    save(&folder, "cube", &[3, 2, 2], &[1i16, 5, -99, 0, 3, -99, -99, 0, 2, 9, -99, 6]);
    folder
}

#[test]
fn each_cell_has_its_own_statistics() {
    let folder = cube();
    let line = "stats cube --missing -99 -o out.npz --axis";
    let found = json(&mut in_folder(
        &folder,
        &format!("{line} 0 --quantiles 0.75,0.75 --ddof 1 --plot map.svg --show max"),
    ));
    assert_eq!(found["shape"], json!([2, 2]));
    assert_eq!(
        saved(&folder, &[2, 2]),
        json!({
            "count": [3.0, 2.0, 0.0, 3.0], "min": [1.0, 5.0, null, 0.0], "max": [3.0, 9.0, null, 6.0],
            "mean": [2.0, 7.0, null, 2.0], "std": [1.0, 8f64.sqrt(), null, 12f64.sqrt()], "q1": [1.5, 6.0, null, 0.0],
            "median": [2.0, 7.0, null, 0.0], "q3": [2.5, 8.0, null, 3.0], "p75": [2.5, 8.0, null, 3.0],
        })
    );
    let texts = plot_texts(&folder.path().join("map.svg"));
    for text in ["max along axis 0", "2 × 2, from 3 to 9", "no finite value", "9"] {
        assert!(texts.contains(&text.into()), "{text} is not among {texts:?}");
    }
    stdout(&mut in_folder(&folder, &format!("{line} -1,1")));
    assert_eq!(saved(&folder, &[3])["median"], json!([1.0, 1.5, 6.0]));
    stdout(&mut in_folder(&folder, &format!("{line} 0 cube")));
    assert_eq!(saved(&folder, &[2, 2])["count"], json!([6.0, 4.0, 0.0, 6.0]));
}

#[test]
fn each_line_has_its_own_extrema() {
    let folder = cube();
    stdout(&mut in_folder(&folder, "extrema cube --missing -99 --axis 0 --key abs(x-3) -o out.npz"));
    assert_eq!(
        saved(&folder, &[2, 2]),
        json!({
            "min": [3.0, 5.0, null, 0.0], "min_index": [1.0, 0.0, -1.0, 0.0],
            "max": [1.0, 9.0, null, 0.0], "max_index": [0.0, 2.0, -1.0, 0.0],
        })
    );
}

#[test]
fn what_cannot_be_done_is_refused_and_writes_nothing() {
    let folder = cube();
    save(&folder, "other", &[1, 4], &[0i16; 4]);
    for (line, cause) in [
        ("stats cube --axis 3 -o out.npz", "[3, 2, 2] has no axis 3"),
        ("extrema cube --axis -4 -o out.npz", "has no axis -4"),
        ("stats cube --axis 2,-1 -o out.npz", "axis 2 is named twice"),
        ("stats cube --axis 0", "-o OUT.npz"),
        ("stats cube --axis 0 -o out.npy", "end the name in .npz"),
        ("stats cube --axis 0,1 -o out.npz --plot map.svg", "have the shape [2]"),
        ("stats cube --axis 0 --plot map.svg --show mode", "one of count, min"),
        ("stats cube other --axis 0 -o out.npz", "cannot be joined"),
        ("stats table --axis 0 -o out.npz", "text table"),
    ] {
        assert_refused(&mut in_folder(&folder, line), 2, cause);
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 3);
}
