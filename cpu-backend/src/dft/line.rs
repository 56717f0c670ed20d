//! One direction of the transform along one axis, on lines that are contiguous scalars.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use realfft::{ComplexToReal, ComplexToRealEven, RealToComplex, RealToComplexEven};
use rustfft::num_complex::Complex;
use rustfft::{FftDirection, FftPlanner};

use super::four_step::LONG;
use super::method::Method;
use super::packed::Packed;
use super::probe::is_accurate;
use crate::float::Float;
use crate::workers::Workers;

pub(crate) struct Line<T> {
    /// Points in the signal.
    pub len: usize,
    kind: Kind<T>,
    workers: Arc<Workers>,
}

enum Kind<T> {
    Complex(Method<T>),
    /// A real signal of even length, as a complex one of half that length.
    PackedForward(Arc<dyn RealToComplex<T>>),
    PackedInverse(Arc<dyn ComplexToReal<T>>),
    /// The same on every core.
    Long(Packed<T>),
    /// A real signal as a complex one of the same length.
    WidenedForward(Method<T>),
    WidenedInverse(Method<T>),
}

impl<T: Float> Line<T> {
    /// With no planner, by the definition.
    pub fn new(
        len: usize,
        is_real: bool,
        direction: FftDirection,
        planner: Option<&mut FftPlanner<T>>,
        workers: &Arc<Workers>,
    ) -> Self {
        let line = |kind| Self { len, kind, workers: workers.clone() };
        let is_forward = direction == FftDirection::Forward;
        let method = match planner {
            None => Method::direct(len, direction, workers),
            Some(planner) if is_real && len.is_multiple_of(2) && len >= 2 * LONG => {
                return line(Kind::Long(Packed::new(len, direction, planner, workers)));
            }
            Some(planner) => {
                if is_real && len.is_multiple_of(2) && is_accurate(&*planner.plan_fft(len / 2, direction)) {
                    return line(match is_forward {
                        true => Kind::PackedForward(Arc::new(RealToComplexEven::new(len, planner))),
                        false => Kind::PackedInverse(Arc::new(ComplexToRealEven::new(len, planner))),
                    });
                }
                Method::fast(len, direction, planner, workers)
            }
        };
        let kind = match (is_real, is_forward) {
            (false, _) => Kind::Complex(method),
            (true, true) => Kind::WidenedForward(method),
            (true, false) => Kind::WidenedInverse(method),
        };
        line(kind)
    }

    pub fn method_name(&self) -> &'static str {
        match &self.kind {
            Kind::Complex(method) | Kind::WidenedForward(method) | Kind::WidenedInverse(method) => {
                method.name()
            }
            Kind::PackedForward(_) | Kind::PackedInverse(_) => "RealFFT",
            Kind::Long(packed) => packed.method.name(),
        }
    }

    /// Scalars in a line of the input, and in one of the output.
    pub fn scalars(&self) -> [usize; 2] {
        let halved = 2 * (self.len / 2 + 1);
        match self.kind {
            Kind::Complex(_) => [2 * self.len; 2],
            Kind::PackedForward(_)
            | Kind::WidenedForward(_)
            | Kind::Long(Packed { is_forward: true, .. }) => [self.len, halved],
            Kind::PackedInverse(_) | Kind::WidenedInverse(_) | Kind::Long(_) => [halved, self.len],
        }
    }

    /// Scalars in a line that is transformed in place.
    pub fn room(&self) -> usize {
        self.scalars()[0].max(self.scalars()[1])
    }

    /// In complex numbers.
    pub fn scratch_len(&self) -> usize {
        match &self.kind {
            Kind::Complex(method) => method.scratch_len(),
            Kind::Long(packed) => packed.method.scratch_len(),
            Kind::PackedForward(real) => self.room() / 2 + real.get_scratch_len(),
            Kind::PackedInverse(real) => self.room() / 2 + real.get_scratch_len(),
            Kind::WidenedForward(method) | Kind::WidenedInverse(method) => self.len + method.scratch_len(),
        }
    }

    /// Transforms consecutive lines and scales them. With no `input`, each has [`room`](Self::room).
    pub fn apply(&self, input: Option<&[T]>, output: &mut [T], scale: T, scratch: &mut [Complex<T>]) {
        if let Kind::Complex(method) = &self.kind {
            method.apply(self.len, input.map(cast_slice), cast_slice_mut(output), scratch);
            return self.rescale(output, scale);
        }
        let [taken, given] = self.scalars();
        for (index, output) in
            output.chunks_mut(if input.is_some() { given } else { self.room() }).enumerate()
        {
            if let Kind::Long(packed) = &self.kind {
                packed.apply(
                    input.map(|input| cast_slice(&input[index * taken..][..taken])),
                    cast_slice_mut(output),
                    scale,
                    scratch,
                );
                continue;
            }
            self.load(
                input.map_or_else(|| &output[..taken], |input| &input[index * taken..][..taken]),
                scratch,
            );
            self.finish(&mut output[..given], scratch);
            self.rescale(&mut output[..given], scale);
        }
    }

    /// Copies a real transform's input to the front of `scratch`, in the form that its method takes.
    fn load(&self, input: &[T], scratch: &mut [Complex<T>]) {
        if let Kind::WidenedForward(_) = self.kind {
            return scratch.iter_mut().zip(input).for_each(|(z, &re)| *z = Complex::from(re));
        }
        cast_slice_mut(scratch)[..input.len()].copy_from_slice(input);
        if let Kind::PackedInverse(_) | Kind::WidenedInverse(_) = self.kind {
            scratch[0].im = T::zero();
            if self.len.is_multiple_of(2) {
                scratch[self.len / 2].im = T::zero();
            }
        }
        if let Kind::WidenedInverse(_) = self.kind {
            (self.len / 2 + 1..self.len).for_each(|k| scratch[k] = scratch[self.len - k].conj());
        }
    }

    fn finish(&self, output: &mut [T], scratch: &mut [Complex<T>]) {
        let outcome = match &self.kind {
            Kind::PackedForward(real) => {
                let (signal, scratch) = scratch.split_at_mut(self.len / 2);
                real.process_with_scratch(cast_slice_mut(signal), cast_slice_mut(output), scratch)
            }
            Kind::PackedInverse(real) => {
                let (spectrum, scratch) = scratch.split_at_mut(self.len / 2 + 1);
                real.process_with_scratch(spectrum, output, scratch)
            }
            Kind::Long(_) => Ok(()),
            Kind::Complex(method) | Kind::WidenedForward(method) | Kind::WidenedInverse(method) => {
                let (line, scratch) = scratch.split_at_mut(self.len);
                method.apply(self.len, None, line, scratch);
                match self.kind {
                    Kind::WidenedInverse(_) => output.iter_mut().zip(line).for_each(|(re, z)| *re = z.re),
                    _ => output.copy_from_slice(&cast_slice(line)[..output.len()]),
                }
                Ok(())
            }
        };
        debug_assert!(outcome.is_ok(), "the lengths are ours and the imaginary parts were cleared");
    }

    fn rescale(&self, values: &mut [T], scale: T) {
        if scale != T::one() {
            self.workers.each_run(values, |_, run| run.iter_mut().for_each(|value| *value = *value * scale));
        }
    }
}
