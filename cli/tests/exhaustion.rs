//! The command, when the system has too little memory or no thread to give.

#![cfg(target_os = "linux")]

mod common;

use std::fs;

use common::{assert_refused, folder_with, in_folder, in_shell, save};

#[test]
fn a_transform_or_an_array_that_does_not_fit_is_status_3() {
    let folder = folder_with(&[("out.npy", "old")]);
    save(&folder, "prime.npy", &[16_777_259], &vec![1u8; 16_777_259]);
    for kibibytes in [250_000, 2_000_000] {
        let limit = format!("ulimit -v {kibibytes}");
        assert_refused(&mut in_shell(&folder, &limit, "fft prime.npy -o out.npy"), 3, "out of memory");
    }
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (4000000000,)}";
    let path = folder.path().join("sparse.npy");
    fs::write(&path, [&b"\x93NUMPY\x01\x00"[..], &[header.len() as u8, 0], header.as_bytes()].concat())
        .unwrap();
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_len(10 + header.len() as u64 + 4_000_000_000)
        .unwrap();
    for line in ["stats sparse.npy", "sort - -o out.npy < sparse.npy"] {
        assert_refused(&mut in_shell(&folder, "ulimit -v 250000", line), 3, "out of memory");
    }
    assert_eq!(fs::read_to_string(folder.path().join("out.npy")).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn two_million_groups_that_do_not_fit_are_status_3() {
    let rows: String = (0..2_000_000).map(|row| format!("k{row},{}\n", row % 7)).collect();
    let folder = folder_with(&[("table", &format!("key,value\n{rows}"))]);
    for kibibytes in [200_000, 500_000] {
        let limit = format!("ulimit -v {kibibytes}");
        assert_refused(&mut in_shell(&folder, &limit, "stats table --by key"), 3, "out of memory");
    }
}

#[test]
fn a_thread_that_cannot_be_started_is_status_3() {
    let folder = folder_with(&[("table", "1\n2\n")]);
    for line in ["stats table", "bench copy --size 9", "check --filter memory/misuse"] {
        let mut command = in_folder(&folder, line);
        command.env("TMPDIR", folder.path());
        // No address space has room for such a stack.
        assert_refused(command.env("RUST_MIN_STACK", (1u64 << 60).to_string()), 3, "could not be started");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
