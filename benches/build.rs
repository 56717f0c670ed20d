//! Finds RustFFT's version for the results file, since the crate does not state it.

use std::{env, fs, path::Path};

fn main() {
    let package = env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    let lock =
        Path::new(&package).ancestors().map(|folder| folder.join("Cargo.lock")).find(|file| file.exists());
    let text = lock.and_then(|file| {
        println!("cargo::rerun-if-changed={}", file.display());
        fs::read_to_string(file).ok()
    });
    let mut entry =
        text.iter().flat_map(|text| text.lines()).skip_while(|&line| line != r#"name = "rustfft""#);
    let version = entry.nth(1).and_then(|line| line.split('"').nth(1));
    println!("cargo::rustc-env=RUSTFFT_VERSION={}", version.unwrap_or("unknown"));
}
