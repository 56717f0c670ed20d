//! Another library's tensor as an array.

use std::ptr::NonNull;
use std::sync::Arc;

use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use wavelane::{Array, NativeMemory};

use super::{Managed, READ_ONLY, Tensor, Unversioned, Versioned};
use crate::device::{Opened, Owner};
use crate::element;
use crate::failure::exception;

/// A tensor that has been taken over, and must be deleted once.
struct Taken<M: Managed>(NonNull<M>);

// SAFETY: DLPack lets any thread call a deleter, and nothing else is done through the pointer.
unsafe impl<M: Managed> Send for Taken<M> {}
// SAFETY: as above.
unsafe impl<M: Managed> Sync for Taken<M> {}

impl<M: Managed> Drop for Taken<M> {
    fn drop(&mut self) {
        // SAFETY: the tensor is live until this, the one call of its deleter.
        unsafe { self.0.as_ref().deleter().into_iter().for_each(|deleter| deleter(self.0.as_ptr())) }
    }
}

impl<M: Managed> Taken<M> {
    fn from(capsule: &Bound<'_, PyCapsule>) -> PyResult<Self> {
        let managed = capsule.pointer_checked(Some(M::NAME))?.cast();
        // SAFETY: the capsule is valid, and the name is static. Under it the capsule deletes nothing.
        unsafe { pyo3::ffi::PyCapsule_SetName(capsule.as_ptr(), M::USED_NAME.as_ptr()) };
        Ok(Self(managed))
    }
}

/// Passes its owner to the device, which keeps it for the work that is still queued.
struct UntilDone(Arc<Opened>, Option<Owner>);

impl Drop for UntilDone {
    fn drop(&mut self) {
        self.1.take().into_iter().for_each(|owner| self.0.keep_for_queued_work(owner));
    }
}

/// The array, and whether it may be written. If `is_ordered`, the producer itself keeps the memory for queued work.
pub fn import(
    capsule: &Bound<'_, PyCapsule>,
    device: &Arc<Opened>,
    is_ordered: bool,
) -> PyResult<(Array, bool)> {
    let (tensor, flags, owner): (_, _, Owner) = if capsule.is_valid_checked(Some(Versioned::NAME)) {
        let taken = Taken::<Versioned>::from(capsule)?;
        // SAFETY: the name says what the pointer is. Every version starts with its number and has its deleter there.
        let [major, _] = unsafe { taken.0.cast::<[u32; 2]>().read() };
        if major != 1 {
            return Err(PyBufferError::new_err(format!("DLPack {major} is later than Wavelane")));
        }
        // SAFETY: it has version 1's layout, and lives as long as `taken`.
        let managed = unsafe { taken.0.as_ref() };
        (&managed.tensor, managed.flags, Box::new(taken))
    } else {
        let taken = Taken::<Unversioned>::from(capsule)?;
        // SAFETY: the name says what the pointer is, and it lives as long as `taken`.
        (&unsafe { taken.0.as_ref() }.tensor, 0, Box::new(taken))
    };

    let &Tensor { code, bits, lanes, .. } = tensor;
    let is_it = |names: &&element::Names| {
        (names.dlpack_code, 8 * names.element.size(), 1) == (code, bits.into(), lanes)
    };
    let element = element::ALL.iter().find(is_it).map(|names| names.element).ok_or_else(|| {
        PyTypeError::new_err(format!(
            "Wavelane has no type for DLPack's code {code} with {lanes} × {bits} bits"
        ))
    })?;
    if tensor.device.working_on_it() != device.dlpack_device {
        return Err(PyBufferError::new_err(format!("the tensor is not on {}", device.engine.info().id)));
    }
    // SAFETY: the tensor is live.
    let (shape, strides) = unsafe { layout(tensor) }?;
    let (arrays, first) =
        (device.engine.arrays(), tensor.data.wrapping_byte_add(tensor.byte_offset as usize));
    if shape.contains(&0) {
        return Ok((arrays.zeros(element, &shape).map_err(exception)?, true));
    } else if !first.addr().is_multiple_of(element.size()) {
        return Err(PyBufferError::new_err(format!("the tensor is not aligned to {} bytes", element.size())));
    }
    let owner: Owner =
        if is_ordered || device.is_cpu() { owner } else { Box::new(UntilDone(device.clone(), Some(owner))) };
    // SAFETY: the producer vouches for the memory, which is on this device, and the owner outlasts the work on it.
    let array =
        unsafe { arrays.wrap_ordered(element, NativeMemory::Pointer(first), (&shape, &strides), owner) };
    Ok((array.map_err(exception)?, flags & READ_ONLY == 0))
}

/// # Safety
///
/// The tensor's pointers are as DLPack describes them.
unsafe fn layout(tensor: &Tensor) -> PyResult<(Vec<usize>, Vec<isize>)> {
    let malformed = |_| PyBufferError::new_err("the tensor has a negative length or number of axes");
    let axes = 0..usize::try_from(tensor.ndim).map_err(malformed)?;
    // SAFETY: there is a length for each axis.
    let lengths = axes.clone().map(|axis| usize::try_from(unsafe { tensor.shape.add(axis).read() }));
    let shape = lengths.collect::<Result<Vec<_>, _>>().map_err(malformed)?;
    // CuPy divides a negative stride in bytes as if it were unsigned, which steps over the same bytes.
    let size = isize::from(tensor.bits / 8).max(1);
    let as_address_step = |stride: isize| stride.wrapping_mul(size) / size;
    let stride = |axis: usize| match tensor.strides.is_null() {
        true => shape[axis + 1..].iter().fold(1isize, |stride, &len| stride.saturating_mul(len as isize)),
        // SAFETY: strides that are given are one for each axis.
        false => as_address_step(unsafe { tensor.strides.add(axis).read() as isize }),
    };
    let strides = axes.map(stride).collect();
    Ok((shape, strides))
}
