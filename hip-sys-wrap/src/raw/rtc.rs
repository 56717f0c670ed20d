//! hipRTC and NVRTC.

use std::ffi::{c_char, c_int, c_void};

pub(crate) type Program = *mut c_void;

function_table! {
    /// What both compilers have: hipRTC's symbol, then NVRTC's.
    struct Rtc {
        fn version(major: *mut c_int, minor: *mut c_int) -> c_int = [hiprtcVersion, nvrtcVersion];
        fn error_string(status: c_int) -> *const c_char = [hiprtcGetErrorString, nvrtcGetErrorString];
        fn create(
            program: *mut Program, source: *const c_char, name: *const c_char,
            header_count: c_int, headers: *const *const c_char, header_names: *const *const c_char
        ) -> c_int = [hiprtcCreateProgram, nvrtcCreateProgram];
        fn destroy(program: *mut Program) -> c_int = [hiprtcDestroyProgram, nvrtcDestroyProgram];
        fn compile(program: Program, option_count: c_int, options: *const *const c_char) -> c_int
            = [hiprtcCompileProgram, nvrtcCompileProgram];
        fn log_size(program: Program, size: *mut usize) -> c_int
            = [hiprtcGetProgramLogSize, nvrtcGetProgramLogSize];
        fn log(program: Program, log: *mut c_char) -> c_int = [hiprtcGetProgramLog, nvrtcGetProgramLog];
        fn code_size(program: Program, size: *mut usize) -> c_int = [hiprtcGetCodeSize, nvrtcGetCUBINSize];
        fn code(program: Program, code: *mut c_char) -> c_int = [hiprtcGetCode, nvrtcGetCUBIN];
    }
}

function_table! {
    /// What only NVRTC has.
    struct NvrtcOnly {
        fn architecture_count(count: *mut c_int) -> c_int = [nvrtcGetNumSupportedArchs];
        fn architectures(architectures: *mut c_int) -> c_int = [nvrtcGetSupportedArchs];
        fn ptx_size(program: Program, size: *mut usize) -> c_int = [nvrtcGetPTXSize];
        fn ptx(program: Program, ptx: *mut c_char) -> c_int = [nvrtcGetPTX];
    }
}
