//! The text that goes before a body, whether Wavelane's or a caller's.

use wavelane_core::{ElementType, Error, KernelSource, Result, ScalarType};

/// An empty source, which the declaration will name.
pub(crate) fn blank(group_size: u32) -> KernelSource {
    KernelSource::new(String::new(), group_size)
}

/// The error for a type that a kernel has no code for.
pub(crate) fn unknown_type(scalar: ScalarType) -> Error {
    Error::WrongType { what: "a kernel", actual: ElementType::Scalar(scalar) }
}

/// Whether a float type is `f64`.
pub(crate) fn is_double(precision: ScalarType) -> Result<bool> {
    match precision {
        ScalarType::F32 => Ok(false),
        ScalarType::F64 => Ok(true),
        other => Err(unknown_type(other)),
    }
}

/// Puts `prefix` before the text, and before that the complex type, if the source asks for it.
pub(super) fn with_prefix(mut source: KernelSource, prefix: &str) -> Result<KernelSource> {
    let mut start = blank(1);
    if let Some(precision) = source.complex.take() {
        let functions = concat!(include_str!("real.h"), include_str!("arithmetic.h"));
        start = start.define("DOUBLE_PRECISION", u8::from(is_double(precision)?)).include(functions);
    }
    source.text = [&start.text, prefix, &source.text].concat();
    Ok(source)
}

/// A caller's own kernel, with the names that the docs promise it. Its lines still count from its first.
pub(crate) fn callers_source(source: &KernelSource) -> Result<KernelSource> {
    with_prefix(source.clone(), concat!(include_str!("views.h"), "#line 1\n"))
}

/// The dialect's name for a type that holds any element of this size, bit for bit.
pub(crate) fn word(bytes: usize) -> String {
    if bytes == 16 { "u64x2".into() } else { format!("u{}", 8 * bytes) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_a_kernel_has_no_code_for_is_an_error() {
        let complex_of = |precision| callers_source(&blank(1).complex(precision)).map(|source| source.text);
        assert!(complex_of(ScalarType::F64).unwrap().contains("#define DOUBLE_PRECISION 1"));
        assert_eq!(complex_of(ScalarType::I32), Err(unknown_type(ScalarType::I32)));
    }
}
