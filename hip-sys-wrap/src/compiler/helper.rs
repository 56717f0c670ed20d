//! The program in which hipRTC runs: `helper LIBRARY SOURCE CODE OPTION...`.
//!
//! It writes the file `CODE` if all goes well, and otherwise says why on standard error. The build
//! script compiles it with `rustc` alone, so it loads the library without libloading.

#[path = "../raw/mod.rs"]
#[allow(dead_code, reason = "only the compiler's table is needed here")]
mod raw;

mod program;

use std::error::Error;
use std::ffi::{CString, OsStr, c_char, c_void};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [library, source, code, options @ ..] = &arguments[..] else {
        return Err("expected a library, a source file, an output file and options".into());
    };
    let options: Vec<String> = options.iter().map(|option| option.to_string_lossy().into()).collect();
    let library = system::open(library)?;
    let find = |name: &str| {
        let name = CString::new(name).ok()?;
        // SAFETY: the library is loaded, and the name is a C string.
        Some(unsafe { system::symbol(library, name.as_ptr()) }).filter(|address| !address.is_null())
    };
    // SAFETY: these are hipRTC's functions under its names, and the library is never unloaded.
    let rtc = unsafe { raw::rtc::Rtc::load(raw::runtime::AMD, find) }
        .map_err(|name| format!("{name} is missing"))?;
    let compiled = program::compile(&rtc, &fs::read_to_string(source)?, &options, (rtc.code_size, rtc.code))?;
    // The file's existence is the sign of success, so it must appear whole.
    let unfinished = Path::new(code).with_extension("unfinished");
    fs::write(&unfinished, compiled)?;
    Ok(fs::rename(unfinished, code)?)
}

#[cfg(unix)]
mod system {
    use super::*;
    use std::ffi::{CStr, c_int};

    const RTLD_LAZY: c_int = 1;

    unsafe extern "C" {
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
        fn dlerror() -> *const c_char;
        #[link_name = "dlsym"]
        pub fn symbol(library: *mut c_void, name: *const c_char) -> *const c_void;
    }

    pub fn open(path: &OsStr) -> Result<*mut c_void, Box<dyn Error>> {
        let path = CString::new(path.as_encoded_bytes())?;
        // SAFETY: the path is a C string, and after a failure `dlerror` gives one.
        unsafe {
            let library = dlopen(path.as_ptr(), RTLD_LAZY);
            if library.is_null() {
                Err(CStr::from_ptr(dlerror()).to_string_lossy().into())
            } else {
                Ok(library)
            }
        }
    }
}

#[cfg(windows)]
mod system {
    use super::*;
    use std::os::windows::ffi::OsStrExt;

    const LOAD_WITH_ALTERED_SEARCH_PATH: u32 = 8;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn LoadLibraryExW(path: *const u16, file: *mut c_void, flags: u32) -> *mut c_void;
        #[link_name = "GetProcAddress"]
        pub fn symbol(library: *mut c_void, name: *const c_char) -> *const c_void;
    }

    pub fn open(path: &OsStr) -> Result<*mut c_void, Box<dyn Error>> {
        let path: Vec<u16> = path.encode_wide().chain([0]).collect();
        // SAFETY: the path ends with a NUL.
        let library =
            unsafe { LoadLibraryExW(path.as_ptr(), std::ptr::null_mut(), LOAD_WITH_ALTERED_SEARCH_PATH) };
        if library.is_null() { Err(std::io::Error::last_os_error().into()) } else { Ok(library) }
    }
}
