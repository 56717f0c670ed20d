//! Where the system's loader looks for libraries, so that they can be found without running them.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folders that the loader searches, in its order. Some may not exist.
pub fn loader_folders() -> Vec<PathBuf> {
    let listed = |name| env::split_paths(&env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
    let mut folders = Vec::new();
    if cfg!(windows) {
        folders.extend(env::current_exe().ok().and_then(|program| Some(program.parent()?.into())));
        folders.extend(env::var_os("SystemRoot").map(|root| Path::new(&root).join("System32")));
        folders.extend(listed("PATH"));
    } else {
        folders.extend(listed("LD_LIBRARY_PATH"));
        folders.extend(configured_folders());
        folders.push(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH).into());
        folders.extend(["/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from));
    }
    folders.retain(|folder| !folder.as_os_str().is_empty());
    folders
}

/// Whether a library of exactly this file name is on the loader's path.
pub fn is_library_installed(name: &str) -> bool {
    loader_folders().iter().any(|folder| folder.join(name).is_file())
}

/// The folders that packages have added to the loader's cache.
fn configured_folders() -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir("/etc/ld.so.conf.d").into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "conf"));
    files.sort();
    files.push("/etc/ld.so.conf".into());
    let texts: Vec<_> = files.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let lines = texts.iter().flat_map(|text| text.lines()).map(str::trim);
    lines.filter(|line| line.starts_with('/')).map(PathBuf::from).collect()
}
