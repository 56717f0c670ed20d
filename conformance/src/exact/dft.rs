//! One transform to about 30 digits, and its bound.

use wavelane_core::{DftShape, DftStorage, Direction, Real, Result};

use super::complex::number;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::oracle::Wide;
use crate::oracle::dft::{DftOracle, relative_error};

/// The exact result of a Fourier transform. Arrays are dense, and are given as their scalars: a
/// complex number is its real part and then its imaginary part, whatever the storage.
#[derive(Clone, Debug)]
pub struct Dft {
    output: Vec<Wide>,
    /// Scalars in each element of the output.
    parts: usize,
    bound: f64,
}

impl Dft {
    /// Transforms `input`, in O(N log N) for any length.
    ///
    /// # Errors
    ///
    /// If no plan could have this shape, or `input` is not of its size.
    pub fn of<T: Real>(
        shape: &DftShape,
        storage: DftStorage,
        direction: Direction,
        input: &[T],
    ) -> Result<Self> {
        let oracle = DftOracle::new(&*shape.check(T::TYPE.scalar(), storage)?);
        let of_signal = if storage == DftStorage::Real { 1 } else { 2 };
        let [taken, parts] = if direction == Direction::Forward { [of_signal, 2] } else { [2, of_signal] };
        let (expected, actual) = (taken * oracle.input_len(direction), input.len());
        if actual != expected {
            return Err(wavelane_core::Error::LengthMismatch { what: "the input", expected, actual });
        }
        let input: Vec<_> = input.chunks(taken).map(number).collect();
        Ok(Self { output: oracle.transform(direction, &input), parts, bound: oracle.bound::<T>() })
    }

    /// The relative L2 error of `output`, which may be `bounds` times the documented bound.
    ///
    /// # Errors
    ///
    /// If it is more, or the length is wrong.
    pub fn judge<T: Real>(&self, output: &[T], bounds: f64) -> Verdict<f64> {
        expect_eq("the number of scalars", output.len(), self.parts * self.output.len())?;
        let error = relative_error(output.chunks(self.parts).map(number).zip(self.output.iter().copied()));
        let allowed = bounds * self.bound;
        ensure!(error <= allowed, "the relative error is {error:.2e}, and the limit is {allowed:.2e}");
        Ok(error)
    }
}
