//! Builds the small program in which hipRTC runs, for the library to embed.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=src/compiler/helper.rs");
    println!("cargo::rerun-if-changed=src/compiler/program.rs");
    println!("cargo::rerun-if-changed=src/raw");
    let from_cargo = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo did not set {name}"));
    let mut rustc = Command::new(from_cargo("RUSTC"));
    rustc.args(["src/compiler/helper.rs", "--edition=2024", "--cap-lints=allow"]);
    rustc.args(["-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.arg("--target").arg(from_cargo("TARGET"));
    rustc.arg("-o").arg(PathBuf::from(from_cargo("OUT_DIR")).join("hiprtc-helper.bin"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let status = rustc.status().expect("rustc did not start");
    assert!(status.success(), "the hipRTC helper did not build");
}
