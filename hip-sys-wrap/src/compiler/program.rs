//! One compilation in this process. The helper program shares this file, so it uses only `std`.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::{null, null_mut};

use crate::raw::rtc::{Program, Rtc};
use crate::raw::table::Function;

type SizeOf = Function<unsafe extern "C" fn(Program, *mut usize) -> c_int>;
type CopyOut = Function<unsafe extern "C" fn(Program, *mut c_char) -> c_int>;

/// The pair of functions that fetch one product of a compilation.
pub(crate) type Product = (SizeOf, CopyOut);

/// Compiles `source` and returns `product`, or else the compiler's log.
pub(crate) fn compile(
    rtc: &Rtc,
    source: &str,
    options: &[String],
    product: Product,
) -> Result<Vec<u8>, String> {
    let c_string = |text: &str| CString::new(text).map_err(|_| "there is a NUL character in it".to_string());
    let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>, _>>()?;
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
    let (source, mut program) = (c_string(source)?, null_mut());
    // SAFETY: the strings outlive the calls, the counts are right, and the program is used only
    // between its creation and its destruction.
    unsafe {
        let created = (rtc.create.call)(&mut program, source.as_ptr(), c"kernel".as_ptr(), 0, null(), null());
        check(rtc, rtc.create.name, created)?;
        let compiled = (rtc.compile.call)(program, options.len() as c_int, options.as_ptr());
        let result = match check(rtc, rtc.compile.name, compiled) {
            Ok(()) => fetch(rtc, program, product),
            Err(failure) => {
                let log = fetch(rtc, program, (rtc.log_size, rtc.log)).unwrap_or_default();
                Err(format!("{}\n{failure}", String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n'])))
            }
        };
        (rtc.destroy.call)(&mut program);
        result
    }
}

/// # Safety
///
/// `program` must be a live program of `rtc`.
unsafe fn fetch(rtc: &Rtc, program: Program, (size_of, copy_out): Product) -> Result<Vec<u8>, String> {
    let mut size = 0;
    // SAFETY: the program is live, and the pointer is to a local.
    check(rtc, size_of.name, unsafe { (size_of.call)(program, &mut size) })?;
    // One more, in case the size leaves out a closing NUL that is written all the same.
    let mut bytes = vec![0u8; size + 1];
    // SAFETY: the buffer is as large as the compiler asked.
    check(rtc, copy_out.name, unsafe { (copy_out.call)(program, bytes.as_mut_ptr().cast()) })?;
    bytes.truncate(size);
    if bytes.is_empty() { Err(format!("{} gave nothing", copy_out.name)) } else { Ok(bytes) }
}

pub(crate) fn check(rtc: &Rtc, call: &str, status: c_int) -> Result<(), String> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the function takes any status, and gives a static C string or null.
    let name = unsafe {
        let name = (rtc.error_string.call)(status);
        if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
    };
    Err(format!("{call} failed: {} (code {status})", name.to_string_lossy()))
}
