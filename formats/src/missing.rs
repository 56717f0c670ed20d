//! Fill values in arrays, which become NaN.

use wavelane_core::{Element, Real, Scalar, ScalarType, with_scalar};

use crate::error::reserve;
use crate::{Array, Error, Result};

/// The bits of `mark` in an array of this type, if the type has that value. A float's mark is rounded as its
/// values were.
fn bits_of(scalar: ScalarType, mark: &str) -> Result<Option<u64>> {
    let refusal =
        |_| Error::Invalid(format!("an array holds only numbers, so {mark:?} cannot mark a missing value"));
    let value: f64 = mark.parse().map_err(refusal)?;
    if scalar.is_float() {
        let bits = scalar.bits_of(value);
        let is_kept = |test: fn(f64) -> bool| test(scalar.value_of(bits)) == test(value);
        return Ok((is_kept(f64::is_finite) && is_kept(|value| value == 0.0)).then_some(bits));
    }
    let whole = mark.parse::<i128>().ok().or((value.fract() == 0.0).then_some(value as i128));
    let range = scalar.integer_of_rank(0)..=scalar.integer_of_rank(scalar.last_rank());
    Ok(whole.filter(|whole| range.contains(whole)).map(|whole| whole as u64 & scalar.all_bits()))
}

fn from_bits<T: Scalar>(bits: u64) -> T {
    let start = if cfg!(target_endian = "little") { 0 } else { 8 - size_of::<T>() };
    bytemuck::pod_read_unaligned(&bits.to_ne_bytes()[start..][..size_of::<T>()])
}

impl Array {
    /// Makes a NaN of each element that equals one of `marks`. Integers become floats for that: `f32` up to 16
    /// bits, and otherwise `f64`.
    pub fn with_missing(self, marks: &[&str]) -> Result<Self> {
        if marks.is_empty() {
            return Ok(self);
        } else if self.element.components() > 1 {
            return Err(Error::Invalid(
                "a mark for missing values is a real number, and these are complex".into(),
            ));
        }
        let scalar = self.element.scalar();
        let marks: Vec<_> = marks.iter().map(|mark| bits_of(scalar, mark)).collect::<Result<_>>()?;
        with_scalar!(scalar, T => self.marked::<T>(&Vec::from_iter(marks.into_iter().flatten().map(from_bits))))
    }

    fn marked<T: Scalar>(mut self, marks: &[T]) -> Result<Self> {
        let scalar = T::TYPE.scalar();
        if !scalar.is_float() {
            return if scalar.size() <= 2 {
                self.widened::<T, f32>(marks)
            } else {
                self.widened::<T, f64>(marks)
            };
        }
        let nan: T = from_bits(scalar.bits_of(f64::NAN));
        for bytes in self.bytes.chunks_exact_mut(size_of::<T>()) {
            if marks.contains(&bytemuck::pod_read_unaligned(bytes)) {
                bytes.copy_from_slice(bytemuck::bytes_of(&nan));
            }
        }
        Ok(self)
    }

    fn widened<T: Scalar, F: Real + Element>(self, marks: &[T]) -> Result<Self> {
        let mut bytes = Vec::new();
        reserve(&mut bytes, self.bytes.len() / size_of::<T>() * size_of::<F>())?;
        for value in self.bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>) {
            let wide = if marks.contains(&value) { f64::NAN } else { value.nearest_f64() };
            if wide.abs() >= 2f64.powi(53) {
                let cause = "and integers from 2^53 would be rounded to make room for missing values";
                return Err(Error::Invalid(format!("it holds {value:?}, {cause}")));
            }
            bytes.extend_from_slice(bytemuck::bytes_of(&F::nearest(wide)));
        }
        Ok(Self { element: F::TYPE, shape: self.shape, bytes })
    }
}
