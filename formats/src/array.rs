//! An array as a file holds it.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;
use wavelane_core::{Element, ElementType, Real, Scalar, with_scalar};

use crate::error::reserve;
use crate::{Error, Result};

/// NumPy's own limit.
const MAX_AXES: usize = 64;

/// A row-major array of any element type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub(crate) shape: Vec<usize>,
    pub(crate) element: ElementType,
    /// In this machine's byte order.
    pub(crate) bytes: Vec<u8>,
}

impl Array {
    /// The array with these `bytes`, in row-major order and this machine's byte order.
    pub fn new(element: ElementType, shape: Vec<usize>, bytes: Vec<u8>) -> Result<Self> {
        if Self::bytes_for(element, &shape)? != bytes.len() {
            return Err(Error::Invalid(format!(
                "{} bytes are not {element} of the shape {shape:?}",
                bytes.len()
            )));
        }
        Ok(Self { shape, element, bytes })
    }

    /// The size of such an array, if there can be one.
    pub(crate) fn bytes_for(element: ElementType, shape: &[usize]) -> Result<usize> {
        if shape.len() > MAX_AXES {
            return Err(Error::Invalid(format!("it has {} axes, and the limit is {MAX_AXES}", shape.len())));
        }
        // An empty array's other axes must still multiply without overflow.
        let extent = shape.iter().try_fold(element.size(), |bytes, &len| bytes.checked_mul(len.max(1)));
        let extent =
            extent.ok_or_else(|| Error::Invalid(format!("its shape {shape:?} is too large to address")))?;
        Ok(if shape.contains(&0) { 0 } else { extent })
    }

    pub(crate) fn list<T: Element>(values: &[T]) -> Self {
        let bytes = bytemuck::cast_slice(values).to_vec();
        Self { shape: vec![values.len()], element: T::TYPE, bytes }
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The type of the elements.
    pub fn element(&self) -> ElementType {
        self.element
    }

    /// The elements, which must be of the type `T`.
    pub fn values<T: Element>(&self) -> Result<Cow<'_, [T]>> {
        if T::TYPE != self.element {
            return Err(Error::Invalid(format!("its elements are {}, not {}", self.element, T::TYPE)));
        }
        let copied = |_| Cow::Owned(bytemuck::pod_collect_to_vec(&self.bytes));
        Ok(bytemuck::try_cast_slice(&self.bytes).map_or_else(copied, Cow::Borrowed))
    }

    /// The elements at these `indices` along `axis`.
    pub fn slab(&self, axis: usize, indices: Range<usize>) -> Result<Self> {
        let len = self.shape.get(axis).filter(|&&len| indices.start < indices.end && indices.end <= len);
        let len = len.ok_or_else(|| Error::Invalid(format!("axis {axis} has no indices {indices:?}")))?;
        let run = self.shape[axis + 1..].iter().product::<usize>() * self.element.size();
        let (mut bytes, mut shape) = (Vec::new(), self.shape.clone());
        reserve(&mut bytes, self.bytes.len() / len * indices.len())?;
        for whole in self.bytes.chunks((run * len).max(1)) {
            bytes.extend_from_slice(&whole[indices.start * run..indices.end * run]);
        }
        shape[axis] = indices.len();
        Ok(Self { shape, element: self.element, bytes })
    }

    /// The elements at `index` along `axis`, as one list.
    pub fn lane(&self, axis: usize, index: usize) -> Result<Self> {
        let lane = self.slab(axis, index..index.saturating_add(1))?;
        Ok(Self { shape: vec![lane.bytes.len() / self.element.size()], ..lane })
    }

    /// Makes one list of these elements and those of `later`, which must be of the same type.
    pub fn append(&mut self, later: Self) -> Result<()> {
        if later.element != self.element {
            return Err(Error::Invalid(format!(
                "its elements are {}, but those before are {}",
                later.element, self.element
            )));
        }
        reserve(&mut self.bytes, later.bytes.len())?;
        self.bytes.extend(later.bytes);
        self.shape = vec![self.bytes.len() / self.element.size()];
        Ok(())
    }

    /// Every scalar, rounded to `T`. A complex element gives its real part, then its imaginary part.
    pub fn into_scalars<T: Real>(self) -> Result<Vec<T>> {
        with_scalar!(self.element.scalar(), S => self.converted(S::nearest_f64))
    }

    /// The elements' bytes, in row-major order.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    fn converted<S: Pod, T: Real>(self, widen: impl Fn(S) -> f64) -> Result<Vec<T>> {
        let (mut values, scalars) = (Vec::new(), self.bytes.chunks_exact(size_of::<S>()));
        reserve(&mut values, scalars.len())?;
        values.extend(scalars.map(|bytes| T::nearest(widen(bytemuck::pod_read_unaligned(bytes)))));
        Ok(values)
    }
}
