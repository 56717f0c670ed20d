//! What becomes of the files that the commands write, and of those that they must not.

#![cfg(target_os = "linux")]

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use common::{assert_refused, folder_with, in_folder, in_shell, save, stdout};
use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

const TABLE: &str = "3\n1\n2\n";
const SORTED: &str = "1.0\n2.0\n3.0\n";
const NOBODY: u32 = 65_534;

fn text(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn names(folder: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn no_output_replaces_an_input_however_it_is_reached() {
    let faults = include_str!("check/samples/known-faults-v1.json");
    let report = include_str!("check/samples/report-v1.json");
    let folder = folder_with(&[("t.csv", TABLE), ("t.svg", TABLE), ("faults", faults), ("report", report)]);
    save(&folder, "m.npy", &[2, 2], &[4f32, 3.0, 2.0, 1.0]);
    symlink("t.csv", folder.path().join("soft")).unwrap();
    symlink(".", folder.path().join("here")).unwrap();
    fs::hard_link(folder.path().join("t.csv"), folder.path().join("hard")).unwrap();
    let contents = || {
        ["t.csv", "t.svg", "m.npy", "faults", "report"]
            .map(|name| fs::read(folder.path().join(name)).unwrap())
    };
    let before = contents();
    for line in [
        "sort - -o t.csv < t.csv",
        "sort /dev/stdin -o t.csv < t.csv",
        "sort /dev/fd/5 -o t.csv 5< t.csv",
        "sort t.csv -o soft",
        "sort soft -o here/t.csv",
        "sort t.csv -o hard",
        "sort t.csv -o - 1<> t.csv",
        "sort t.csv -o /dev/fd/3 3>> t.csv",
        "sort m.npy -o m.npy",
        "fft m.npy -o ./m.npy",
        "fft - -o m.npy < m.npy",
        "fft t.svg -o out.npy --plot t.svg",
        "stats t.csv - --plot t.svg < t.svg",
        "compare t.csv t.svg --plot t.svg",
        "report /dev/stdin --html report < report",
        "check --known-faults faults --json here/faults",
    ] {
        assert_refused(&mut in_shell(&folder, "", line), 2, "also an input");
    }
    assert_eq!(contents(), before);
}

#[test]
fn two_outputs_are_never_one_file() {
    let folder = folder_with(&[]);
    symlink("absent", folder.path().join("dangling")).unwrap();
    symlink(".", folder.path().join("here")).unwrap();
    for line in ["--json a --csv here/a", "--json absent --csv dangling", "--json - --csv /dev/fd/1"] {
        assert_refused(&mut in_folder(&folder, &format!("bench copy --size 9 {line}")), 2, "named twice");
    }
    stdout(&mut in_folder(&folder, "bench copy --size 9 --json /dev/null --csv /dev/null"));
}

#[test]
fn no_result_gets_another_formats_extension() {
    let folder = folder_with(&[("t", TABLE), ("data.csv", TABLE)]);
    symlink("data.csv", folder.path().join("link.npy")).unwrap();
    for (line, cause) in [
        ("sort t -o out.parquet", "plain text, not .parquet"),
        ("sort t -o out.JSON", "plain text, not .json"),
        ("sort t -o out.safetensors", "plain text, not .safetensors"),
        ("fft t -o out.mat", "a .npy array, not .mat"),
        ("fft t -o link.npy", "a .npy array, not .csv"),
        ("bench copy --json out.csv", "JSON, not .csv"),
        ("bench copy --csv out.xlsx", "CSV, not .xlsx"),
        ("check --junit out.json", "XML, not .json"),
        ("check --html out.pdf", "HTML, not .pdf"),
    ] {
        assert_refused(&mut in_folder(&folder, line), 2, cause);
    }
    assert_eq!(names(&folder), ["data.csv", "link.npy", "t"]);
    for name in ["out", "out.TXT", "out.dat", "run.2", "tmp.Ab3dEf6hIj"] {
        stdout(&mut in_folder(&folder, &format!("sort t -o {name}")));
        assert_eq!(text(&folder, name), SORTED);
    }
}

#[test]
fn descriptors_and_pipes_are_written_to_and_not_replaced() {
    let folder = folder_with(&[("t", TABLE)]);
    for name in ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"] {
        assert_eq!(stdout(&mut in_folder(&folder, &format!("sort t -o {name}"))), SORTED);
    }
    for line in ["/dev/fd/1 >> log", "/dev/fd/3 3>> log", "/dev/stderr 2>> log", "log >> log"] {
        stdout(&mut in_shell(&folder, "echo before > log", &format!("sort t -o {line}")));
        assert_eq!(text(&folder, "log"), format!("before\n{SORTED}"), "{line}");
    }
    let reader = "mkfifo pipe; cat pipe >&3 &";
    assert_eq!(
        stdout(&mut in_shell(&folder, &format!("exec 3>&1; {reader}"), "sort t -o pipe > log")),
        SORTED
    );
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = folder_with(&[("t", TABLE), ("target", "old"), ("locked", "old")]);
    let path = |name| folder.path().join(name);
    fs::set_permissions(path("target"), Permissions::from_mode(0o640)).unwrap();
    fs::set_permissions(path("locked"), Permissions::from_mode(0o444)).unwrap();
    for (link, target) in [("link", "target"), ("dangling", "absent")] {
        symlink(target, path(link)).unwrap();
        stdout(&mut in_folder(&folder, &format!("sort t -o {link}")));
        assert!(path(link).is_symlink());
        assert_eq!(text(&folder, target), SORTED);
    }
    assert_eq!(fs::metadata(path("target")).unwrap().mode() & 0o7777, 0o640);
    assert_refused(&mut in_folder(&folder, "sort t -o locked"), 2, "locked: ");
    assert_eq!(text(&folder, "locked"), "old");
}

#[test]
#[ignore = "needs root, to make another user's files"]
fn as_root_a_replaced_file_keeps_its_owner() {
    assert!(geteuid().is_root());
    let folder =
        folder_with(&[("t", TABLE), ("theirs", "old"), ("shared", &"old".repeat(9)), ("private", "old")]);
    let path = |name| folder.path().join(name);
    let owner = |name| fs::metadata(path(name)).map(|file| (file.uid(), file.gid())).unwrap();
    chown(path("theirs"), Some(NOBODY), Some(NOBODY)).unwrap();
    stdout(&mut in_folder(&folder, "sort t -o theirs"));
    assert_eq!((owner("theirs"), &*text(&folder, "theirs")), ((NOBODY, NOBODY), SORTED));

    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    fs::set_permissions(path("shared"), Permissions::from_mode(0o666)).unwrap();
    // The build's folder may be closed to that user.
    stdout(Command::new("cp").arg(env!("CARGO_BIN_EXE_wavelane")).arg(folder.path()));
    let sort_as_nobody = |name| {
        let mut command = Command::new(path("wavelane"));
        command.args(["sort", "t", "-o", name]).current_dir(&folder).uid(NOBODY).gid(NOBODY);
        command
    };
    stdout(&mut sort_as_nobody("shared"));
    assert_eq!((owner("shared"), &*text(&folder, "shared")), ((0, 0), SORTED));
    assert_refused(&mut sort_as_nobody("private"), 2, "Permission denied");
    assert_eq!(text(&folder, "private"), "old");
}

#[test]
fn a_write_that_fails_leaves_every_file_as_it_was() {
    let folder = folder_with(&[("out.npy", "old"), ("out.svg", "old")]);
    save(&folder, "in.npy", &[100_000], &vec![1f64; 100_000]);
    let full_disk = "trap '' XFSZ; ulimit -f 1000";
    assert_refused(&mut in_shell(&folder, full_disk, "fft in.npy -o out.npy --plot out.svg"), 2, "too large");
    assert_eq!([text(&folder, "out.npy"), text(&folder, "out.svg")], ["old", "old"]);
    assert_eq!(names(&folder), ["in.npy", "out.npy", "out.svg"]);
}

#[test]
fn an_interrupt_while_writing_leaves_the_old_file_and_no_other() {
    let folder = folder_with(&[("out.txt", "old")]);
    save(&folder, "in.npy", &[3_000_000], &vec![0.1f64; 3_000_000]);
    let interrupt = |disposition: &str, signal| {
        let mut command = Command::new("env");
        command.args([disposition, env!("CARGO_BIN_EXE_wavelane"), "sort", "in.npy", "-o", "out.txt"]);
        let mut child = command.current_dir(&folder).stdout(Stdio::null()).spawn().unwrap();
        let is_writing = |descriptor: fs::DirEntry| {
            let is_draft = |path: std::path::PathBuf| path.starts_with(&folder) && !path.ends_with("in.npy");
            fs::read_link(descriptor.path()).is_ok_and(is_draft)
                && fs::metadata(descriptor.path()).is_ok_and(|file| file.len() > 3)
        };
        while !fs::read_dir(format!("/proc/{}/fd", child.id()))
            .into_iter()
            .flatten()
            .flatten()
            .any(is_writing)
        {
            assert_eq!(child.try_wait().unwrap(), None, "it ended before it was seen writing");
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait().unwrap()
    };
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        assert_eq!(interrupt("--default-signal", signal).signal(), Some(signal.as_raw()));
        assert_eq!(names(&folder), ["in.npy", "out.txt"]);
        assert_eq!(text(&folder, "out.txt"), "old");
    }
    assert!(interrupt("--ignore-signal=HUP", Signal::HUP).success());
    assert_eq!(text(&folder, "out.txt").len(), 4 * 3_000_000);
}
