//! Output files appear whole or not at all.

use std::fs;
use std::io::Write;

use wavelane_formats::AtomicFile;

#[test]
fn only_a_commit_replaces_the_file_and_nothing_is_left_behind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    for (commit, expected) in [(false, "old"), (true, "new")] {
        let mut file = AtomicFile::create(&path).unwrap();
        file.write_all(b"new").and_then(|()| file.flush()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        if commit {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    AtomicFile::create(&link).unwrap().commit().unwrap();
    let replaced = fs::metadata(&target).unwrap();
    assert!(link.is_symlink());
    assert_eq!((replaced.len(), replaced.permissions().mode() & 0o777), (0, 0o640));

    let dangling = folder.path().join("dangling");
    symlink("absent", &dangling).unwrap();
    AtomicFile::create(&dangling).unwrap().commit().unwrap();
    assert!(dangling.is_symlink() && folder.path().join("absent").is_file());
}
