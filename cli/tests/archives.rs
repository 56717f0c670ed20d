//! `.npz` and safetensors files.

mod common;

use std::fs::{self, File};

use common::{assert_refused, folder_with, in_folder, in_shell, json, save, stdout};
use serde_json::{Value, json};
use tempfile::TempDir;
use wavelane::{Element, bf16};
use wavelane_formats::{Array, write_npz};

type Tensor<'a> = (&'a str, &'a [usize], &'a [f32]);

fn save_npz(folder: &TempDir, name: &str, tensors: &[Tensor]) {
    let array = |&(name, shape, values): &Tensor| {
        (name.into(), Array::new(f32::TYPE, shape.into(), bytemuck::cast_slice(values).into()).unwrap())
    };
    write_npz(File::create(folder.path().join(name)).unwrap(), &Vec::from_iter(tensors.iter().map(array)))
        .unwrap();
}

/// As bf16.
fn save_safetensors(folder: &TempDir, name: &str, tensors: &[Tensor]) {
    let (mut header, mut data) = (json!({}), Vec::new());
    for &(name, shape, values) in tensors {
        header[name] = json!({"dtype": "BF16", "shape": shape, "data_offsets": [data.len(), data.len() + 2 * values.len()]});
        data.extend(values.iter().flat_map(|&value| bf16::from_f32(value).to_le_bytes()));
    }
    let header = header.to_string();
    fs::write(
        folder.path().join(name),
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat(),
    )
    .unwrap();
}

#[test]
fn arrays_are_matched_by_name() {
    let folder = folder_with(&[]);
    let same: Tensor = ("layer.10", &[2], &[1.0, -2.0]);
    save_safetensors(
        &folder,
        "a",
        &[same, ("layer.2", &[2, 2], &[1.0, 2.0, 5.0, 4.0]), ("turned", &[1, 2], same.2), ("x", &[], &[0.0])],
    );
    save_npz(
        &folder,
        "b",
        &[
            ("extra", &[0], &[]),
            ("turned", &[2, 1], same.2),
            same,
            ("layer.2", &[2, 2], &[1.0, 2.001, 4.0, 4.0]),
        ],
    );
    let output = in_folder(&folder, "compare a b --rtol 0.01 --format json").output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    let keys = ["name", "status", "mismatches", "first_mismatch_at", "max_abs", "max_rel"];
    let rows =
        found["arrays"].as_array().unwrap().iter().map(|row| json!(keys.map(|key| row.get(key).unwrap())));
    assert_eq!(
        Value::from_iter(rows),
        json!([
            ["layer.2", "differs", 1, [1, 0], 1.0, 0.25],
            ["layer.10", "close", 0, null, 0.0, 0.0],
            ["turned", "shape", null, null, null, null],
            ["x", "missing", null, null, null, null],
            ["extra", "missing", null, null, null, null],
        ])
    );
    assert_eq!((output.status.code(), &found["count"]), (Some(1), &json!(6)));

    save_npz(&folder, "one", &[same]);
    assert_eq!(in_folder(&folder, "compare a one").output().unwrap().status.code(), Some(1));
    assert!(stdout(&mut in_shell(&folder, "", "compare a - < a")).contains("layer.10  close"));
    assert_eq!(json(&mut in_folder(&folder, "compare a b --column layer.10 --ulps 0"))["count"], 2);
}

#[test]
fn any_command_reads_one_array_of_an_archive() {
    let folder = folder_with(&[]);
    save_npz(&folder, "two.npz", &[("low", &[2], &[1.0, 2.0]), ("high", &[1], &[9.0])]);
    save(&folder, "high", &[1], &[9u8]);
    assert_eq!(json(&mut in_folder(&folder, "stats two.npz --column low"))["mean"], 1.5);
    assert_eq!(json(&mut in_folder(&folder, "compare high two.npz --column high"))["mismatches"], 0);
    assert_refused(&mut in_folder(&folder, "extrema two.npz"), 2, "--column: \"low\", \"high\"");
}

#[test]
fn no_damage_passes_or_panics() {
    let folder = folder_with(&[]);
    let tensors: &[Tensor] = &[("w", &[3], &[1.5, 2.0, 3.0])];
    save_npz(&folder, "whole.npz", tensors);
    save_safetensors(&folder, "whole.safetensors", tensors);
    for extension in ["npz", "safetensors"] {
        let whole = fs::read(folder.path().join(format!("whole.{extension}"))).unwrap();
        let refused = |bytes: &[u8], cause| {
            fs::write(folder.path().join(format!("bad.{extension}")), bytes).unwrap();
            assert_refused(&mut in_folder(&folder, &format!("compare whole.npz bad.{extension}")), 2, cause);
        };
        refused(&whole[..3], "does not start as");
        [40, whole.len() - 23, whole.len() - 3].into_iter().for_each(|len| refused(&whole[..len], "damaged"));
        if extension == "npz" {
            let mut flipped = whole.clone();
            flipped[whole.windows(4).position(|bytes| bytes == 1.5f32.to_ne_bytes()).unwrap()] ^= 1;
            refused(&flipped, "damaged");
        }
    }
}
