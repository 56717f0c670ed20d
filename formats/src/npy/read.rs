//! From a `.npy` file to a row-major array in this machine's byte order.

use std::io::Read;

use wavelane_core::{ElementType, ScalarType};

use super::MAGIC;
use super::header::{Header, Stored};
use crate::error::reserve;
use crate::{Array, Error, Result};

const MAX_HEADER_BYTES: usize = 1 << 20;

/// Reads an array of numbers. Booleans come as `u8` and float16 as `f32`.
///
/// With `file_bytes`, a header that disagrees with the file's size is refused before anything is
/// allocated. Without, as for a pipe, memory grows only as data arrives.
pub fn read_npy(mut file: impl Read, file_bytes: Option<u64>) -> Result<Array> {
    let (header, header_bytes) = read_header(&mut file)?;
    let (element_size, scalar_size) = header.stored.sizes();
    // An empty array's other axes must still multiply without overflow.
    let extent = header.shape.iter().try_fold(element_size, |bytes, &len| bytes.checked_mul(len.max(1)));
    let extent = extent
        .ok_or_else(|| Error::Invalid(format!("its shape {:?} is too large to address", header.shape)))?;
    let promised = if header.shape.contains(&0) { 0 } else { extent as u64 };
    let expect_promised = |held: u64| match held.cmp(&promised) {
        std::cmp::Ordering::Equal => Ok(()),
        order => Err(Error::Invalid(format!(
            "its header promises {promised} bytes of data for the shape {:?}, but the file holds {}",
            header.shape,
            if order.is_lt() { format!("only {held}") } else { "more".into() }
        ))),
    };

    let mut bytes = Vec::new();
    if let Some(file_bytes) = file_bytes {
        expect_promised(file_bytes.saturating_sub(header_bytes))?;
        reserve(&mut bytes, promised as usize)?;
    }
    expect_promised(file.take(promised.saturating_add(1)).read_to_end(&mut bytes)? as u64)?;

    if header.swapped {
        bytes.chunks_exact_mut(scalar_size).for_each(<[u8]>::reverse);
    }
    if header.fortran_order && header.shape.len() > 1 {
        bytes = row_major(&bytes, &header.shape, element_size)?;
    }
    let element = match header.stored {
        Stored::Native(element) => element,
        Stored::Bool => {
            bytes.iter_mut().for_each(|byte| *byte = (*byte).min(1));
            ElementType::Scalar(ScalarType::U8)
        }
        Stored::Half => {
            let halves = std::mem::take(&mut bytes);
            reserve(&mut bytes, 2 * halves.len())?;
            bytes.extend(
                halves
                    .as_chunks()
                    .0
                    .iter()
                    .flat_map(|&half| half::f16::from_ne_bytes(half).to_f32().to_ne_bytes()),
            );
            ElementType::Scalar(ScalarType::F32)
        }
    };
    Ok(Array { shape: header.shape, element, is_half: matches!(header.stored, Stored::Half), bytes })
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
            return invalid("it is a zip archive, such as .npz; unpack the .npy file in it".into());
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
