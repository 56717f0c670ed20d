//! Runs the binary as a user would.

#![allow(dead_code, reason = "each test file uses a part of this")]

use std::fs::File;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wavelane::Element;

/// The binary with these arguments, on the CPU backend unless they say otherwise.
pub fn wavelane(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavelane"));
    command.args(arguments).env("WAVELANE_DEVICE", "cpu");
    command
}

pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn json(command: &mut Command) -> Value {
    serde_json::from_str(&stdout(command.args(["--format", "json"]))).unwrap()
}

/// Requires this exit status, no results, and one line that names the cause.
pub fn assert_refused(command: &mut Command, status: i32, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{command:?}: {message}");
    assert!(message.contains(cause) && message.lines().count() == 1, "{command:?}: {message}");
    assert!(output.stdout.is_empty());
}

pub fn assert_statistics(summary: &Value, expected: [f64; 8]) {
    for (name, expected) in
        ["count", "min", "max", "mean", "std", "q1", "median", "q3"].into_iter().zip(expected)
    {
        let obtained = summary[name].as_f64().unwrap();
        assert!(
            (obtained - expected).abs() <= 1e-10 * expected.abs(),
            "{name} is {obtained}, not {expected}"
        );
    }
}

/// A folder with these text files in it.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

pub fn save<T: Element>(folder: &TempDir, name: &str, shape: &[usize], data: &[T]) {
    wavelane_formats::write_npy(File::create(folder.path().join(name)).unwrap(), shape, data).unwrap();
}

/// The binary in `folder`, with the arguments between the spaces of `line`.
pub fn in_folder(folder: &TempDir, line: &str) -> Command {
    let mut command = wavelane(&line.split_whitespace().collect::<Vec<_>>());
    command.current_dir(folder);
    command
}

/// The same through a shell, which first runs `before`. The line may have redirections.
pub fn in_shell(folder: &TempDir, before: &str, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{before}\nexec \"$0\" {line}"), env!("CARGO_BIN_EXE_wavelane")]);
    command.env("WAVELANE_DEVICE", "cpu").current_dir(folder);
    command
}

/// The texts of a plot, which must be well formed and hold nothing but shapes and text.
pub fn plot_texts(path: &Path) -> Vec<String> {
    let svg = std::fs::read_to_string(path).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let elements = || document.descendants().filter(roxmltree::Node::is_element);
    assert!(elements().all(|node| {
        ["svg", "rect", "line", "polyline", "path", "circle", "text", "g", "use"]
            .contains(&node.tag_name().name())
    }));
    assert!(elements().filter_map(|node| node.attribute("href")).all(|target| target.starts_with('#')));
    elements()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| Some(node.text()?.trim().into()))
        .collect()
}
