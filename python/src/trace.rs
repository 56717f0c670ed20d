//! A call's work, kept to be queued again on another library's arrays of the same layout.

use std::sync::Arc;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;
use wavelane::Error;

use crate::device::{Device, Opened};
use crate::failure::released;
use crate::process::Leaky;

type Memories<'py> = Vec<Bound<'py, PyAny>>;

#[pyclass(frozen, module = "wavelane._core")]
pub struct Trace(Leaky<(Box<dyn wavelane::Trace>, Arc<Opened>)>);

/// The result of `call`, and its trace if it has one.
#[pyfunction]
pub fn traced<'py>(
    device: &Device,
    call: &Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyAny>, Option<Trace>)> {
    let mut result = Ok(call.py().None().into_bound(call.py()));
    let trace = device.0.engine.trace(|| result = call.call0());
    Ok((result?, trace.map(|trace| Trace((trace, Arc::clone(&device.0)).into()))))
}

#[pymethods]
impl Trace {
    #[getter]
    fn wrapped(&self) -> usize {
        self.0.0.wrapped()
    }

    #[getter]
    fn kept_bytes(&self) -> u64 {
        self.0.0.kept_bytes()
    }

    /// Queues it on other memories, and gives those and whether it was captured. `None` is for a lack of memory, which the
    /// call itself may mend.
    ///
    /// Each source is the number of one of the `tensors` or else allocates one, and comes with the address that was traced.
    /// `stream` is the handle of PyTorch's current one, and its object.
    fn queue<'py>(
        &self,
        sources: Vec<(Bound<'py, PyAny>, usize)>,
        tensors: &Bound<'py, PyList>,
        stream: (usize, Bound<'py, PyAny>),
    ) -> PyResult<Option<(Memories<'py>, bool)>> {
        let (py, mut memories, mut shifts) = (tensors.py(), Vec::new(), Vec::new());
        for (source, traced) in sources {
            let memory =
                if source.is_callable() { source.call0() } else { tensors.get_item(source.extract()?) }?;
            let address: usize = memory.call_method0(intern!(py, "data_ptr"))?.extract()?;
            shifts.push(address.wrapping_sub(traced).cast_signed());
            memories.push(memory);
        }
        let is_captured = self.queue_moved(py, stream.0, &shifts)?;
        // Only now, while the device works.
        for tensor in tensors {
            tensor.call_method1(intern!(py, "record_stream"), (&stream.1,))?;
        }
        Ok(is_captured.map(|is_captured| (memories, is_captured)))
    }
}

impl Trace {
    fn queue_moved(&self, py: Python<'_>, stream: usize, shifts: &[isize]) -> PyResult<Option<bool>> {
        let (trace, device) = &*self.0;
        released(py, || {
            let queue = device.queue(stream)?;
            // SAFETY: the package passes the library's current stream, and moves each memory to an array of the same
            // layout, which that library keeps until the stream has passed the work. Those written are new.
            unsafe {
                device.engine.wait_for_native_queue(queue)?;
                let is_captured = trace.queue(shifts).and_then(|()| device.is_being_captured());
                device.engine.hold_native_queue(queue)?;
                if let Err(Error::OutOfMemory { .. }) = is_captured {
                    Ok(None)
                } else {
                    is_captured.map(Some)
                }
            }
        })
    }
}
