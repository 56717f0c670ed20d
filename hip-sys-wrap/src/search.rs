//! Where the vendors' libraries may be, under whatever version their names carry.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs};

use wavelane_driver_support::loader_folders;

/// A library's file name without its version: `libamdhip64.so` and `amdhip64`.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    unix: &'static str,
    windows: &'static str,
}

pub(crate) const HIP_RUNTIME: Name = Name { unix: "libamdhip64.so", windows: "amdhip64" };
pub(crate) const HIPRTC: Name = Name { unix: "libhiprtc.so", windows: "hiprtc" };
/// The compiler proper, which hipRTC loads.
pub(crate) const COMGR: Name = Name { unix: "libamd_comgr.so", windows: "amd_comgr" };
pub(crate) const NVRTC: Name = Name { unix: "libnvrtc.so", windows: "nvrtc64" };
pub(crate) const NVRTC_BUILTINS: Name = Name { unix: "libnvrtc-builtins.so", windows: "nvrtc-builtins64" };

impl Name {
    /// The numbers of the version in `file`, if it is this library's name.
    fn version_in(self, file: &str, windows: bool) -> Option<Vec<u64>> {
        if windows {
            let file = file.to_ascii_lowercase();
            let version = file.strip_prefix(self.windows)?.strip_suffix(".dll")?;
            version.chars().all(|c| c.is_ascii_digit() || c == '_').then(|| numbers(version))
        } else {
            let version = file.strip_prefix(self.unix)?;
            let numbered =
                version.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            (version.is_empty() || numbered).then(|| numbers(version))
        }
    }

    /// Each distinct file of this library: folder by folder, and the newest first within one.
    pub(crate) fn find_in(self, folders: &[PathBuf]) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for folder in folders {
            for path in newest_first(folder, |file| self.version_in(file, cfg!(windows))) {
                // Windows's resolved paths are of a form that not every library can use.
                let resolved = if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() };
                found.extend(resolved.ok().filter(|path| path.is_file() && !found.contains(path)));
            }
        }
        found
    }

    /// As [`find_in`](Self::find_in), in the folder of `library`.
    pub(crate) fn find_beside(self, library: &Path) -> Vec<PathBuf> {
        self.find_in(library.parent().map(PathBuf::from).as_slice())
    }
}

/// Where ROCm may be: what the user names comes before what is merely installed.
pub(crate) fn rocm_folders() -> Vec<PathBuf> {
    let usual = match env::var_os("ProgramFiles").filter(|_| cfg!(windows)) {
        Some(programs) => installations(&Path::new(&programs).join(r"AMD\ROCm"), ""),
        None => [vec!["/opt/rocm".into()], installations(Path::new("/opt"), "rocm-")].concat(),
    };
    folders(&["ROCM_PATH", "HIP_PATH"], &usual)
}

/// Where the CUDA toolkit may be, likewise.
pub(crate) fn cuda_folders() -> Vec<PathBuf> {
    let usual = match env::var_os("ProgramFiles").filter(|_| cfg!(windows)) {
        Some(programs) => {
            installations(&Path::new(&programs).join(r"NVIDIA GPU Computing Toolkit\CUDA"), "v")
        }
        None => {
            let unversioned = vec!["/usr/local/cuda".into(), "/opt/cuda".into()];
            [unversioned, installations(Path::new("/usr/local"), "cuda-")].concat()
        }
    };
    folders(&["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"], &usual)
}

fn folders(variables: &[&str], usual_roots: &[PathBuf]) -> Vec<PathBuf> {
    let below = |root: &PathBuf| {
        let parts: &[&str] =
            if cfg!(windows) { &["bin", r"bin\x64", ""] } else { &["lib", "lib64", "hip/lib", ""] };
        parts.iter().map(|part| root.join(part)).collect::<Vec<_>>()
    };
    let named = |variable: &str| env::var_os(variable).filter(|value| !value.is_empty());
    let named_roots: Vec<PathBuf> = variables.iter().filter_map(|name| Some(named(name)?.into())).collect();
    let mut folders: Vec<_> = named_roots.iter().flat_map(below).collect();
    folders.extend(named("LD_LIBRARY_PATH").iter().flat_map(env::split_paths));
    folders.extend(usual_roots.iter().flat_map(below));
    folders.extend(loader_folders());
    folders.extend(named("CONDA_PREFIX").map(PathBuf::from).iter().flat_map(below));
    folders
}

/// The folders in `parent` whose names are `prefix` and a version.
fn installations(parent: &Path, prefix: &str) -> Vec<PathBuf> {
    newest_first(parent, |name| name.strip_prefix(prefix).map(numbers))
}

fn newest_first(folder: &Path, version_in: impl Fn(&str) -> Option<Vec<u64>>) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries
        .filter_map(|entry| Some((Reverse(version_in(entry.file_name().to_str()?)?), entry.path())))
        .collect();
    found.sort();
    found.into_iter().map(|(_, path)| path).collect()
}

fn numbers(text: &str) -> Vec<u64> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_names_are_recognised() {
        assert_eq!(HIP_RUNTIME.version_in("amdhip64_7.dll", true), Some(vec![7]));
        assert_eq!(HIP_RUNTIME.version_in("AMDHIP64.DLL", true), Some(vec![]));
        assert_eq!(HIPRTC.version_in("hiprtc0602.dll", true), Some(vec![602]));
        assert_eq!(NVRTC.version_in("nvrtc64_130_0.dll", true), Some(vec![130, 0]));
        assert_eq!(HIPRTC.version_in("hiprtc-builtins0602.dll", true), None);
        assert_eq!(NVRTC.version_in("nvrtc64_130_0.alt.dll", true), None);
    }

    #[test]
    #[cfg(unix)]
    fn earlier_folders_win_then_later_versions_and_links_count_once() {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().canonicalize().unwrap().join(name);
        let folders = ["missing", "a", "b"].map(path);
        folders[1..].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let wanted = ["a/libhiprtc.so.10", "a/libhiprtc.so.9.1.2-abc", "b/libhiprtc.so.11"].map(path);
        let others = ["a/libhiprtc-builtins.so.12", "a/libhiprtc.so.debug"].map(path);
        wanted.iter().chain(&others).for_each(|file| fs::write(file, "").unwrap());
        std::os::unix::fs::symlink(&wanted[1], path("a/libhiprtc.so")).unwrap();
        std::os::unix::fs::symlink(path("gone"), path("a/libhiprtc.so.13")).unwrap();
        assert_eq!(HIPRTC.find_in(&folders), wanted);
    }
}
