//! From a `.npy` file to a row-major array in this machine's byte order.

use std::io::Read;

use wavelane_core::ElementType;

use super::MAGIC;
use super::header::Header;
use crate::error::reserve;
use crate::{Array, Error, Result};

const MAX_HEADER_BYTES: usize = 1 << 20;

/// Reads an array of numbers.
///
/// With `file_bytes`, a header that disagrees with the file's size is refused before anything is
/// allocated. Without, as for a pipe, memory grows only as data arrives.
pub fn read_npy(mut file: impl Read, file_bytes: Option<u64>) -> Result<Array> {
    let (header, header_bytes) = read_header(&mut file)?;
    let element = header.element.map_err(Error::Invalid)?;
    let (promised, mut bytes) = (Array::bytes_for(element, &header.shape)?, Vec::new());
    if let Some(file_bytes) = file_bytes {
        expect_held(promised, &header.shape, file_bytes.saturating_sub(header_bytes))?;
        reserve(&mut bytes, promised)?;
    }
    let held = file.take((promised as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    expect_held(promised, &header.shape, held as u64)?;

    if header.swapped {
        bytes.chunks_exact_mut(element.scalar().size()).for_each(<[u8]>::reverse);
    }
    if header.fortran_order && header.shape.len() > 1 {
        bytes = row_major(&bytes, &header.shape, element.size())?;
    }
    Ok(Array { shape: header.shape, element, bytes })
}

/// Reads and checks the header alone. The inner error is for a sound file of a type that cannot be read.
pub(crate) fn read_layout(
    file: &mut impl Read,
    file_bytes: u64,
) -> Result<Result<(ElementType, Vec<usize>), String>> {
    let (Header { element, shape, .. }, header_bytes) = read_header(file)?;
    if let Ok(element) = element {
        expect_held(Array::bytes_for(element, &shape)?, &shape, file_bytes.saturating_sub(header_bytes))?;
    }
    Ok(element.map(|element| (element, shape)))
}

fn expect_held(promised: usize, shape: &[usize], held: u64) -> Result<()> {
    match held.cmp(&(promised as u64)) {
        std::cmp::Ordering::Equal => Ok(()),
        order => Err(Error::Invalid(format!(
            "its header promises {promised} bytes of data for the shape {shape:?}, but the file holds {}",
            if order.is_lt() { format!("only {held}") } else { "more".into() }
        ))),
    }
}

/// The header, and the bytes before the data.
fn read_header(file: &mut impl Read) -> Result<(Header, u64)> {
    let mut next = |len: usize| {
        let mut bytes = Vec::new();
        file.by_ref().take(len as u64).read_to_end(&mut bytes).map(|_| bytes)
    };
    let start = next(MAGIC.len() + 2)?;
    let invalid = |what: String| Err(Error::Invalid(what));
    let length_bytes = match start.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => {
            return invalid(format!(".npy version {major}.{minor} is not one of 1.0, 2.0 and 3.0"));
        }
        _ if start.is_empty() => return Err(Error::Empty),
        _ if start.starts_with(b"PK") => {
            return invalid("it is a zip archive, such as .npz, and not one array".into());
        }
        _ => return invalid("it is not a .npy file".into()),
    };
    let length = next(length_bytes)?;
    let len = length.iter().rev().fold(0, |len, &byte| len << 8 | usize::from(byte));
    if len > MAX_HEADER_BYTES {
        return invalid(format!("its header claims {len} bytes, and the limit is {MAX_HEADER_BYTES}"));
    }
    let text = next(len)?;
    if length.len() < length_bytes || text.len() < len {
        return invalid("the file ends inside its header".into());
    }
    Ok((Header::parse(&String::from_utf8_lossy(&text))?, (start.len() + length_bytes + len) as u64))
}

/// Reorders an array whose first axis varies fastest.
fn row_major(bytes: &[u8], shape: &[usize], element_size: usize) -> Result<Vec<u8>> {
    let strides: Vec<usize> =
        (0..shape.len()).map(|axis| element_size * shape[..axis].iter().product::<usize>()).collect();
    let (mut reordered, mut index, mut at) = (Vec::new(), vec![0; shape.len()], 0);
    reserve(&mut reordered, bytes.len())?;
    while reordered.len() < bytes.len() {
        reordered.extend_from_slice(&bytes[at..at + element_size]);
        for axis in (0..shape.len()).rev() {
            (index[axis], at) = (index[axis] + 1, at + strides[axis]);
            if index[axis] < shape[axis] {
                break;
            }
            (index[axis], at) = (0, at - strides[axis] * shape[axis]);
        }
    }
    Ok(reordered)
}
