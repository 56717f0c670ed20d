//! A function's type as its calling convention sees it: `(**void, i64) -> i32`.
//!
//! Signs, constness and the names of opaque types do not count. `probe.h` does the same for C++.

/// The shape of a function pointer's type.
pub fn of<F>() -> String {
    let name = std::any::type_name::<F>();
    let signature = name.strip_prefix("unsafe extern \"C\" fn(").and_then(|rest| rest.split_once(") -> "));
    let (parameters, returned) = signature.unwrap_or_else(|| panic!("{name} is no C function"));
    let parameters: Vec<_> = parameters.split_terminator(", ").map(of_type).collect();
    format!("({}) -> {}", parameters.join(", "), of_type(returned))
}

pub fn of_value<F>(_function: F) -> String {
    of::<F>()
}

fn of_type(name: &str) -> String {
    let stars = "*".repeat(name.matches('*').count());
    let base = match name.rsplit([' ', ':']).next().unwrap_or(name) {
        "i8" | "u8" => "i8",
        "i32" | "u32" => "i32",
        "i64" | "u64" | "usize" => "i64",
        // hip-runtime-sys's enums, whose sizes `bindings.rs` checks.
        "hipError_t" | "hipDeviceAttribute_t" | "hipFunction_attribute" => "i32",
        "hipStreamCaptureMode" | "hipStreamCaptureStatus" => "i32",
        other @ ("i16" | "u16" | "f32" | "f64") => other,
        _ if !stars.is_empty() => "void",
        other => other,
    };
    stars + base
}
