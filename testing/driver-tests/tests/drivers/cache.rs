//! The disk cache as processes meet it. A compiler that is made to fail shows whether it was needed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use wavelane::{OpenOptions, open_with};
use wavelane_driver_tests::{kernel_with, run_on};

use crate::child::{Child, Launch};

const RAN: &[&str] = &["Ok([1])"];
const NEEDED_THE_COMPILER: &[&str] = &["hiprtcCompileProgram failed"];

fn run_a_kernel() {
    let options = std::env::var_os("NO_CACHE")
        .iter()
        .fold(OpenOptions::default(), |usual, _| usual.without_disk_cache());
    let engine = open_with("hip:0", &options).unwrap();
    let source = kernel_with(1, "data[0] = 1;").include(&std::env::var("MORE_SOURCE").unwrap_or_default());
    // SAFETY: the one thread writes the one word.
    println!("{:?}", unsafe { run_on(engine.backend().device().unwrap(), &source, 1, &[0u32]) });
}

fn without_compiler(child: &Child) -> Launch {
    child.command().with("WAVELANE_EMULATOR_FAULT", "hiprtcCompileProgram:6")
}

pub fn entries(cache: &Path) -> Vec<PathBuf> {
    let listing =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    listing(cache).flat_map(|shard| listing(&shard).collect::<Vec<_>>()).collect()
}

#[test]
fn an_entry_serves_only_the_same_source_target_and_compiler() {
    let child = Child::running(run_a_kernel);
    without_compiler(&child).expect(NEEDED_THE_COMPILER);
    child.command().expect(RAN);
    without_compiler(&child).expect(RAN);
    without_compiler(&child).with("MORE_SOURCE", "// changed").expect(NEEDED_THE_COMPILER);
    without_compiler(&child).with("HIP_VISIBLE_DEVICES", "1").expect(NEEDED_THE_COMPILER);
    let reinstalled = child.install(wavelane_hip_emulator::LIBRARY, "libamdhip64.so");
    without_compiler(&child).with("WAVELANE_HIP_LIBRARY", reinstalled).expect(NEEDED_THE_COMPILER);
}

#[test]
fn a_bypassed_cache_is_neither_written_nor_read() {
    let child = Child::running(run_a_kernel);
    child.command().with("NO_CACHE", "1").expect(RAN);
    assert!(!child.path("cache").exists());
    child.command().expect(RAN);
    without_compiler(&child).with("NO_CACHE", "1").expect(NEEDED_THE_COMPILER);
}

#[test]
fn a_damaged_entry_costs_one_recompile() {
    let child = Child::running(run_a_kernel);
    child.command().expect(RAN);
    let entry = &entries(&child.path("cache"))[0];
    fs::write(entry, &fs::read(entry).unwrap()[..1000]).unwrap();
    without_compiler(&child).expect(NEEDED_THE_COMPILER);
    child.command().expect(RAN);
    without_compiler(&child).expect(RAN);
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_the_compile() {
    let child = Child::running(run_a_kernel);
    fs::create_dir(child.path("cache")).unwrap();
    fs::set_permissions(child.path("cache"), fs::Permissions::from_mode(0o500)).unwrap();
    child.command().expect(RAN);
    // Permissions do not stop root, but a file in the folder's place does.
    fs::write(child.path("file"), "").unwrap();
    child.command().with("WAVELANE_CACHE_DIR", child.path("file")).expect(RAN);
}

#[test]
fn processes_that_race_leave_one_good_entry() {
    let child = Child::running(run_a_kernel);
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| child.command().expect(RAN))));
    assert_eq!(entries(&child.path("cache")).len(), 1);
    without_compiler(&child).expect(RAN);
}

#[test]
fn the_default_folder_is_the_users_own() {
    let child = Child::running(run_a_kernel);
    let unnamed = || child.command().with("WAVELANE_CACHE_DIR", "").with("HOME", child.path("home"));
    unnamed().with("XDG_CACHE_HOME", "").expect(RAN);
    assert_eq!(entries(&child.path("home/.cache/wavelane")).len(), 1);
    unnamed().with("XDG_CACHE_HOME", child.path("caches")).expect(RAN);
    assert_eq!(entries(&child.path("caches/wavelane")).len(), 1);
}
