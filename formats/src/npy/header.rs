//! The header's Python dictionary.
//!
//! Only the flat form that a numeric array has is accepted. A general parser of Python literals
//! would recurse on whatever nesting a file holds, and rejects the `2L` that Python 2 wrote.

use wavelane_core::{ElementType, ScalarType};

use crate::{Error, Result};

/// The element types that Wavelane has, by NumPy's codes.
pub(super) const CODES: [(&str, ElementType); 15] = [
    ("b1", ElementType::Scalar(ScalarType::Bool)),
    ("f2", ElementType::Scalar(ScalarType::F16)),
    // NumPy has no bfloat16, and saves that of `ml_dtypes` as two bytes of no type. JAX reads them back so too.
    ("V2", ElementType::Scalar(ScalarType::BF16)),
    ("i1", ElementType::Scalar(ScalarType::I8)),
    ("u1", ElementType::Scalar(ScalarType::U8)),
    ("i2", ElementType::Scalar(ScalarType::I16)),
    ("u2", ElementType::Scalar(ScalarType::U16)),
    ("i4", ElementType::Scalar(ScalarType::I32)),
    ("u4", ElementType::Scalar(ScalarType::U32)),
    ("i8", ElementType::Scalar(ScalarType::I64)),
    ("u8", ElementType::Scalar(ScalarType::U64)),
    ("f4", ElementType::Scalar(ScalarType::F32)),
    ("f8", ElementType::Scalar(ScalarType::F64)),
    ("c8", ElementType::Complex(ScalarType::F32)),
    ("c16", ElementType::Complex(ScalarType::F64)),
];

pub(super) struct Header {
    /// Or why it is not a type that can be read.
    pub element: Result<ElementType, String>,
    /// Whether the byte order is not this machine's.
    pub swapped: bool,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

fn malformed(what: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the .npy header is malformed: {what}"))
}

impl Header {
    pub fn parse(text: &str) -> Result<Self> {
        let mut rest = Tokens(text);
        let (mut element, mut fortran_order, mut shape) = (None, None, None);
        let mut is_records = false;
        rest.expect("{")?;
        let listed = rest.list_until("}", |rest| {
            let key = rest.string()?;
            rest.expect(":")?;
            match key {
                "descr" if rest.take("[") => {
                    // Nothing else of the header matters then.
                    (is_records, rest.0) = (true, "");
                }
                "descr" => element = Some(element_of(rest.string()?)),
                "fortran_order" if rest.take("True") => fortran_order = Some(true),
                "fortran_order" => fortran_order = Some(rest.expect("False").map(|()| false)?),
                "shape" => shape = Some(rest.shape()?),
                _ => {
                    return Err(malformed(format!(
                        "unknown key {:?}",
                        key.chars().take(20).collect::<String>()
                    )));
                }
            }
            Ok(())
        });
        if is_records {
            let element = Err("it holds records; save one field as an array of its own".into());
            return Ok(Self { element, swapped: false, fortran_order: false, shape: Vec::new() });
        }
        listed?;
        match (element, fortran_order, shape) {
            _ if !rest.0.trim().is_empty() => Err(malformed("text follows the dictionary")),
            (Some((element, swapped)), Some(fortran_order), Some(shape)) => {
                Ok(Self { element, swapped, fortran_order, shape })
            }
            _ => Err(malformed("it lacks one of descr, fortran_order and shape")),
        }
    }
}

fn element_of(descr: &str) -> (Result<ElementType, String>, bool) {
    let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    let element = CODES.iter().find(|(known, _)| *known == code).map(|&(_, element)| element).ok_or_else(|| {
        format!(
            "its element type is {:?}; the types read are bool, integers, bfloat16, float16 to float64, complex64 and complex128",
            descr.chars().take(20).collect::<String>()
        )
    });
    (element, descr.starts_with(if cfg!(target_endian = "little") { '>' } else { '<' }))
}

/// The text that is still to be read.
struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(malformed(format!("expected `{token}`"))) }
    }

    /// Items between commas, with or without a last comma.
    fn list_until(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.take(end) {
            item(self)?;
            if !self.take(",") {
                return self.expect(end);
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Result<&'a str> {
        let quote = ["'", "\""].into_iter().find(|quote| self.take(quote));
        let (content, rest) =
            quote.and_then(|quote| self.0.split_once(quote)).ok_or_else(|| malformed("expected a string"))?;
        self.0 = rest;
        Ok(content)
    }

    fn shape(&mut self) -> Result<Vec<usize>> {
        let mut shape = Vec::new();
        self.expect("(")?;
        self.list_until(")", |tokens| {
            let text = tokens.0.trim_start();
            let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
            shape.push(
                digits
                    .parse()
                    .map_err(|_| malformed("a length in the shape is not a count that fits in memory"))?,
            );
            tokens.0 = rest.strip_prefix('L').unwrap_or(rest);
            Ok(())
        })?;
        Ok(shape)
    }
}
