//! All that a call's work on PyTorch's GPU tensors can depend on, as bytes.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyComplex, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

/// Of a tuple or a list that is worth describing.
const MOST_ITEMS: usize = 16;
/// This also ends the description of a list that holds itself.
const MOST_BYTES: usize = 1 << 12;

struct Signature<'a, 'py> {
    torch: &'a Bound<'py, PyAny>,
    tensor_type: Bound<'py, PyAny>,
    expression_type: &'a Bound<'py, PyAny>,
    bytes: Vec<u8>,
    tensors: Vec<Bound<'py, PyAny>>,
}

/// Each method gives `None` for an argument that it cannot describe.
impl<'py> Signature<'_, 'py> {
    fn word(&mut self, word: u64) {
        self.bytes.extend(word.to_ne_bytes());
    }

    fn text(&mut self, text: &Bound<'py, PyAny>) -> Option<()> {
        let text = text.cast::<PyString>().ok()?.to_str().ok()?;
        self.word(text.len() as u64);
        self.bytes.extend(text.as_bytes());
        Some(())
    }

    fn items(&mut self, mut items: impl ExactSizeIterator<Item = Bound<'py, PyAny>>) -> Option<()> {
        self.word(items.len() as u64);
        (items.len() <= MOST_ITEMS).then(|| items.try_for_each(|item| self.argument(&item)))?
    }

    fn named(&mut self, named: &Bound<'py, PyDict>) -> Option<()> {
        self.word(named.len() as u64);
        named.iter().try_for_each(|(name, item)| self.text(&name).and_then(|()| self.argument(&item)))
    }

    fn tensor(&mut self, tensor: &Bound<'py, PyAny>) -> PyResult<Option<()>> {
        let py = tensor.py();
        if !tensor.getattr(intern!(py, "is_cuda"))?.is_truthy()?
            || tensor.getattr(intern!(py, "requires_grad"))?.is_truthy()?
            || !tensor.getattr(intern!(py, "layout"))?.is(self.torch.getattr(intern!(py, "strided"))?)
            || tensor.call_method0(intern!(py, "is_conj"))?.is_truthy()?
            || tensor.call_method0(intern!(py, "is_neg"))?.is_truthy()?
        {
            return Ok(None);
        }
        // Each of PyTorch's types is one object, for good.
        self.word(tensor.getattr(intern!(py, "dtype"))?.as_ptr().addr() as u64);
        for numbers in [tensor.getattr(intern!(py, "shape"))?, tensor.call_method0(intern!(py, "stride"))?] {
            let numbers = numbers.cast_into::<PyTuple>()?;
            self.word(numbers.len() as u64);
            for number in numbers {
                self.word(number.extract()?);
            }
        }
        self.word(tensor.call_method0(intern!(py, "get_device"))?.extract()?);
        self.word(tensor.call_method0(intern!(py, "data_ptr"))?.extract::<u64>()? % 16);
        self.tensors.push(tensor.clone());
        Ok(Some(()))
    }

    fn argument(&mut self, own: &Bound<'py, PyAny>) -> Option<()> {
        let (py, kind) = (own.py(), own.get_type());
        self.word(kind.as_ptr().addr() as u64);
        if self.bytes.len() > MOST_BYTES {
            return None;
        }
        if kind.is(&self.tensor_type) {
            // The call itself meets any exception again.
            return self.tensor(own).ok()?;
        } else if own.is_exact_instance_of::<PyInt>() || own.is_exact_instance_of::<PyBool>() {
            self.word(own.extract::<i64>().ok()?.cast_unsigned());
        } else if let Ok(real) = own.cast_exact::<PyFloat>() {
            self.word(real.value().to_bits());
        } else if let Ok(complex) = own.cast_exact::<PyComplex>() {
            self.word(complex.real().to_bits());
            self.word(complex.imag().to_bits());
        } else if own.is_exact_instance_of::<PyString>() {
            self.text(own)?;
        } else if let Ok(tuple) = own.cast_exact::<PyTuple>() {
            self.items(tuple.iter())?;
        } else if let Ok(list) = own.cast_exact::<PyList>() {
            self.items(list.iter())?;
        } else if kind.is(self.expression_type) {
            self.text(&own.getattr(intern!(py, "text")).ok()?)?;
            self.named(own.getattr(intern!(py, "operands")).ok()?.cast().ok()?)?;
        } else if !own.is_none() {
            return None;
        }
        Some(())
    }
}

/// The signature of a call of function `number`, and its tensors in order, if it has any.
#[pyfunction]
pub fn signature<'py>(
    number: u64,
    arguments: &Bound<'py, PyTuple>,
    keywords: &Bound<'py, PyDict>,
    torch: &Bound<'py, PyAny>,
    expression_type: &Bound<'py, PyAny>,
) -> Option<(Bound<'py, PyBytes>, Vec<Bound<'py, PyAny>>)> {
    // Another thread may be in the middle of importing PyTorch.
    let tensor_type = torch.getattr(intern!(torch.py(), "Tensor")).ok()?;
    let mut found = Signature {
        torch,
        tensor_type,
        expression_type,
        bytes: Vec::with_capacity(512),
        tensors: Vec::new(),
    };
    found.word(number);
    found.items(arguments.iter())?;
    found.named(keywords)?;
    (!found.tensors.is_empty()).then(|| (PyBytes::new(torch.py(), &found.bytes), found.tensors))
}
