//! Around a transform: its bins' frequencies and order, and the lengths that are fast.

use super::plans::{Plans, expect_length};
use crate::{Array, Axes, Engine, Real, Result};

/// The frequency of each bin of a transform of `len` points, in the unit of `rate`: from 0 up, and then the negative ones.
#[doc(alias = "fftfreq")]
pub fn fft_frequencies(len: usize, rate: f64) -> impl ExactSizeIterator<Item = f64> + Clone {
    let signed = move |bin: usize| if bin < len.div_ceil(2) { bin as f64 } else { -((len - bin) as f64) };
    (0..len).map(move |bin| signed(bin) * rate / len as f64)
}

/// The same for the `len/2 + 1` bins of a real transform.
#[doc(alias = "rfftfreq")]
pub fn rfft_frequencies(len: usize, rate: f64) -> impl ExactSizeIterator<Item = f64> + Clone {
    (0..len / 2 + len.min(1)).map(move |bin| bin as f64 * rate / len as f64)
}

impl Engine {
    /// The length from `least` on that this device is predicted to transform soonest, in the precision `T`.
    ///
    /// ```
    /// # fn example(gpu: &wavelane_core::Engine) -> wavelane_core::Result<()> {
    /// let padded = gpu.next_fast_len::<f32>(1021, true)?;
    /// assert_eq!(padded, 1024);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`](crate::Error::TooLarge) past [`DftShape::MAX_LENGTH`](crate::DftShape::MAX_LENGTH), and
    /// [`Error::Unsupported`](crate::Error::Unsupported) on a backend with no signal processing.
    pub fn next_fast_len<T: Real>(&self, least: usize, is_real: bool) -> Result<usize> {
        expect_length(least)?;
        Ok(Plans::new(self)?.fast_len(T::TYPE.scalar(), least, is_real))
    }

    /// Queues a copy of a spectrum with frequency 0 in the middle of each of `axes`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) for an axis that is missing or repeated, and those of
    /// [every operation](crate::Arrays#errors).
    pub fn fftshift(&self, spectrum: &Array, axes: impl Into<Axes>) -> Result<Array> {
        self.rolled(spectrum, &axes.into(), |len| len / 2)
    }

    /// Undoes [`fftshift`](Self::fftshift).
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn ifftshift(&self, spectrum: &Array, axes: impl Into<Axes>) -> Result<Array> {
        self.rolled(spectrum, &axes.into(), |len| len.div_ceil(2))
    }

    fn rolled(&self, array: &Array, axes: &Axes, shift_of: fn(usize) -> usize) -> Result<Array> {
        let lens = axes.of(array.shape())?.into_iter().zip(array.shape());
        let shifts = Vec::from_iter(lens.map(|(is_rolled, &len)| if is_rolled { shift_of(len) } else { 0 }));
        let rolled = self.arrays().unwritten(array.element(), array.shape())?;
        self.copy_rolled(array, &rolled, &shifts).map(|()| rolled)
    }

    fn copy_rolled(&self, from: &Array, to: &Array, shifts: &[usize]) -> Result<()> {
        let Some((&shift, earlier)) = shifts.split_last().filter(|_| !from.is_empty()) else {
            return self.arrays().copy(from, to);
        };
        let (axis, len) = (earlier.len(), from.shape()[earlier.len()]);
        self.copy_rolled(&from.slice(axis, ..len - shift)?, &to.slice(axis, shift..)?, earlier)?;
        self.copy_rolled(&from.slice(axis, len - shift..)?, &to.slice(axis, ..shift)?, earlier)
    }
}
