//! Builds the emulator, and links it once for each kind of installation that the tests need.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each library's name, the symbols that it exports, and those of them that it hides after all.
const LIBRARIES: [(&str, &str, &str); 5] = [
    ("libamdhip64.so", "hip*;", ""),
    ("hip5.so", "hip*;", "hipGetDevicePropertiesR0600;"),
    ("runtime-alone.so", "hip[A-Z]*;", "hipGetDeviceProperties;"),
    ("compiler-alone.so", "hiprtc*;", ""),
    ("without-launch.so", "hip*;", "hipModuleLaunchKernel;"),
];

fn main() {
    println!("cargo::rerun-if-changed=runtime");
    println!("cargo::rerun-if-changed=kernel");
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    let (output, kernel_headers) = (folder("OUT_DIR"), folder("CARGO_MANIFEST_DIR").join("kernel"));
    let files = fs::read_dir("runtime").expect("the sources").map(|file| file.expect("a source").path());

    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(1).debug(false).warnings_into_errors(true);
    let compiler = build.get_compiler();
    let quoted = |path: &Path| format!("{path:?}");
    let objects = build
        .define("HOST_COMPILER", quoted(compiler.path()).as_str())
        .define("KERNEL_HEADERS", quoted(&kernel_headers).as_str())
        // The fortified `longjmp` refuses to change stacks, which is how fibers switch.
        .flag("-U_FORTIFY_SOURCE")
        .include(&kernel_headers)
        .files(files.filter(|file| file.extension().is_some_and(|extension| extension == "cpp")))
        .compile_intermediates();

    for (name, exported, hidden) in LIBRARIES {
        let script = output.join(name).with_extension("symbols");
        fs::write(&script, format!("{{ global: wavelaneEmulator*; {exported} local: {hidden} *; }};"))
            .expect("OUT_DIR is writable");
        let mut link = compiler.to_command();
        link.arg("-shared").args(&objects).arg(format!("-Wl,--version-script={}", script.display()));
        link.args(["-ldl", "-lrt", "-pthread", "-o"]).arg(output.join(name));
        assert!(link.status().expect("the C++ compiler runs").success(), "{name} did not link");
    }
}
