//! From a row-major slice to a version 1 `.npy` file.

use std::io::{self, Write};

use wavelane_core::{Element, ElementType};

use super::MAGIC;
use super::header::CODES;

/// Writes `data`, which must have as many elements as `shape` says.
pub fn write_npy<T: Element>(file: impl Write, shape: &[usize], data: &[T]) -> io::Result<()> {
    write_bytes(file, T::TYPE, shape, bytemuck::cast_slice(data))
}

pub(crate) fn write_bytes(
    mut file: impl Write,
    element: ElementType,
    shape: &[usize],
    data: &[u8],
) -> io::Result<()> {
    let refuse = |what: &str| io::Error::new(io::ErrorKind::InvalidInput, what);
    if shape.iter().fold(element.size(), |count, &len| count.saturating_mul(len)) != data.len() {
        return Err(refuse("the shape does not match the number of elements"));
    }
    let (code, _) =
        CODES.iter().find(|(_, known)| *known == element).ok_or_else(|| refuse("NumPy has no such type"))?;
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let lengths: String = shape.iter().map(|len| format!("{len}, ")).collect();
    let header =
        format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({}), }}", lengths.trim_end());
    // The data starts on a multiple of 64 bytes.
    let before = MAGIC.len() + 4;
    let padded = (before + header.len() + 1).next_multiple_of(64) - before;
    file.write_all(MAGIC)?;
    file.write_all(&[1, 0])?;
    file.write_all(&u16::try_from(padded).map_err(|_| refuse("the shape has too many axes"))?.to_le_bytes())?;
    writeln!(file, "{header:0$}", padded - 1)?;
    file.write_all(data)
}
