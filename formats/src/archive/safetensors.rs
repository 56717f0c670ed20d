//! Safetensors: a length, a header in JSON, and then each tensor's bytes.

use std::fmt::Display;
use std::io::{Read, Seek, SeekFrom};

use safetensors::Dtype;
use safetensors::tensor::Metadata;
use wavelane_core::{ElementType, ScalarType};

use super::Member;
use crate::error::reserve;
use crate::{Array, Error, Result};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;
const LENGTH_BYTES: u64 = 8;

pub(crate) fn is_safetensors(start: &[u8]) -> bool {
    matches!(start, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("the safetensors file is damaged or cut short: {cause}"))
}

fn element_of(dtype: Dtype) -> Result<ElementType, String> {
    Ok(ElementType::Scalar(match dtype {
        Dtype::BOOL => ScalarType::Bool,
        Dtype::I8 => ScalarType::I8,
        Dtype::U8 => ScalarType::U8,
        Dtype::I16 => ScalarType::I16,
        Dtype::U16 => ScalarType::U16,
        Dtype::I32 => ScalarType::I32,
        Dtype::U32 => ScalarType::U32,
        Dtype::I64 => ScalarType::I64,
        Dtype::U64 => ScalarType::U64,
        Dtype::F16 => ScalarType::F16,
        Dtype::BF16 => ScalarType::BF16,
        Dtype::F32 => ScalarType::F32,
        Dtype::F64 => ScalarType::F64,
        Dtype::C64 => return Ok(ElementType::Complex(ScalarType::F32)),
        other => return Err(format!("its element type is {other}; save it as BF16 or F32")),
    }))
}

/// Puts `layers.2` before `layers.10`.
fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.into())).collect()
}

/// The library wants the whole file in memory for anything but its header, so the data is found here.
pub(super) fn index(file: &mut (impl Read + Seek)) -> Result<Vec<(Member, u64)>> {
    let (size, mut length) = (file.seek(SeekFrom::End(0))?, [0; LENGTH_BYTES as usize]);
    file.rewind().and_then(|()| file.read_exact(&mut length)).map_err(damaged)?;
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER_BYTES.min(size.saturating_sub(LENGTH_BYTES)) {
        return Err(damaged(format!("its header claims {length} bytes")));
    }
    let mut header = Vec::new();
    file.take(length).read_to_end(&mut header)?;
    // This checks that the tensors follow each other, each as long as its shape says.
    let metadata: Metadata = serde_json::from_slice(&header).map_err(damaged)?;
    let (start, promised) = (LENGTH_BYTES + length, metadata.data_len() as u64);
    if promised != size - start {
        return Err(damaged(format!(
            "its header promises {promised} bytes of data, and it holds {}",
            size - start
        )));
    }
    let mut members = Vec::from_iter(metadata.tensors().into_iter().map(|(name, tensor)| {
        let layout = element_of(tensor.dtype).map(|element| (element, tensor.shape.clone()));
        (Member { name, layout }, start + tensor.data_offsets.0 as u64)
    }));
    for (element, shape) in members.iter().flat_map(|(member, _)| &member.layout) {
        Array::bytes_for(*element, shape)?;
    }
    members.sort_by_cached_key(|(member, _)| natural_order(&member.name));
    Ok(members)
}

pub(super) fn read(
    file: &mut (impl Read + Seek),
    first_byte: u64,
    (element, shape): (ElementType, Vec<usize>),
) -> Result<Array> {
    let (len, mut bytes) = (Array::bytes_for(element, &shape)?, Vec::new());
    reserve(&mut bytes, len)?;
    file.seek(SeekFrom::Start(first_byte))?;
    file.take(len as u64).read_to_end(&mut bytes)?;
    if cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(element.scalar().size()).for_each(<[u8]>::reverse);
    }
    Array::new(element, shape, bytes)
}
