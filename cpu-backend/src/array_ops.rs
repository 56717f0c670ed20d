//! Filling, conversion between element types, and multiplication broadcast over rows.

use std::ops::Mul;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wavelane_core::{
    ArrayOps, Checked, Complex, ConvertRequest, CopyRequest, FillRequest, MultiplyRowsRequest, Result,
    ScalarType, with_scalar,
};

use crate::memory::{Span, borrow};
use crate::number::Number;
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};
use crate::{CpuBackend, strided};

const BLOCK: usize = 1024;

/// A block of numbers in a type that holds them exactly, so that ten types need not make a hundred loops.
#[derive(Clone, Copy)]
enum Wide<'a> {
    Signed(&'a [i64]),
    Unsigned(&'a [u64]),
    Float(&'a [f64]),
}

trait Convert: Number {
    fn as_i64(self) -> i64;
    fn from_integer(value: i128) -> Self;
    fn from_float(value: f64) -> Self;
}

macro_rules! convert {
    ($($number:ty),*; |$value:ident| $from_integer:expr) => {$(
        impl Convert for $number {
            fn as_i64(self) -> i64 {
                self as i64
            }

            #[inline(always)]
            fn from_integer($value: i128) -> Self {
                $from_integer
            }

            fn from_float(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}

convert!(i8, u8, i16, u16, i32, u32, i64, u64; |value| value.clamp(Self::MIN.into(), Self::MAX.into()) as Self);
convert!(f32, f64; |value| i64::try_from(value).map_or(value as u64 as Self, |value| value as Self));

macro_rules! convert_narrow {
    ($($number:ty: $nearest:expr),*) => {$(
        impl Convert for $number {
            fn as_i64(self) -> i64 {
                wavelane_core::Scalar::nearest_f64(self) as i64
            }

            fn from_integer(value: i128) -> Self {
                $nearest(value as f64)
            }

            fn from_float(value: f64) -> Self {
                $nearest(value)
            }
        }
    )*};
}

convert_narrow!(wavelane_core::f16: wavelane_core::nearest_f16, wavelane_core::bf16: wavelane_core::nearest_bf16, wavelane_core::Bool: |value| (value != 0.0).into());

fn widen<'a, T: Convert>(numbers: &'a [u8], room: &'a mut [u64; BLOCK]) -> Wide<'a> {
    let numbers: &[T] = cast_slice(numbers);
    let room = &mut room[..numbers.len()];
    for (wide, number) in room.iter_mut().zip(numbers) {
        *wide = if T::SCALAR.is_float() { number.nearest_f64().to_bits() } else { number.as_i64() as u64 };
    }
    match T::SCALAR {
        ScalarType::U64 => Wide::Unsigned(room),
        scalar if scalar.is_float() => Wide::Float(cast_slice(room)),
        _ => Wide::Signed(cast_slice(room)),
    }
}

fn narrow<T: Convert>(wide: Wide, output: &mut [u8], adds_imaginary_parts: bool) {
    let output: &mut [T] = cast_slice_mut(output);
    match wide {
        Wide::Signed(wide) => {
            output.iter_mut().zip(wide).for_each(|(to, &from)| *to = T::from_integer(from.into()))
        }
        Wide::Unsigned(wide) => {
            output.iter_mut().zip(wide).for_each(|(to, &from)| *to = T::from_integer(from.into()))
        }
        Wide::Float(wide) => output.iter_mut().zip(wide).for_each(|(to, &from)| *to = T::from_float(from)),
    }
    if adds_imaginary_parts {
        for index in (0..output.len() / 2).rev() {
            (output[2 * index], output[2 * index + 1]) = (output[index], T::zeroed());
        }
    }
}

/// Fills `output`, whose first element has the index `start`.
fn fill(request: &FillRequest, start: usize, output: &mut [u8]) {
    fn each<T: Pod>(output: &mut [u8], start: usize, value: impl Fn(u64) -> T) {
        cast_slice_mut(output).iter_mut().zip(start as u64..).for_each(|(to, index)| *to = value(index));
    }
    let (element, first, step) = (request.output.element(), request.first, request.step.unwrap_or_default());
    let integer = |index: u64| first.get::<u64>().wrapping_add(index.wrapping_mul(step.get()));
    match (request.step.is_some() && element.scalar().is_float(), element.size()) {
        (true, 2) => {
            let half = element.scalar();
            let [first, step] = [first, step].map(|value| half.value_of(value.get::<u16>().into()) as f32);
            each(output, start, |index| half.bits_of((first + index as f32 * step).into()) as u16);
        }
        (true, 4) => each(output, start, |index| first.get::<f32>() + index as f32 * step.get::<f32>()),
        (true, _) => each(output, start, |index| first.get::<f64>() + index as f64 * step.get::<f64>()),
        (_, 1) => each(output, start, |index| integer(index) as u8),
        (_, 2) => each(output, start, |index| integer(index) as u16),
        (_, 4) => each(output, start, |index| integer(index) as u32),
        (_, 8) => each(output, start, integer),
        _ => each(output, start, |_| first.get::<[u64; 2]>()),
    }
}

impl ArrayOps for CpuBackend {
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()> {
        let (_timed, size) = (self.workers.kernel("fill"), request.output.element().size());
        borrow(&[], &Span::of_views(self.owner, [&request.output])?, |_, output| {
            self.workers
                .each_piece(output[0], GRAIN * size, &|piece, output| fill(request, piece * GRAIN, output));
        });
        Ok(())
    }

    fn convert(&self, request: &Checked<ConvertRequest>) -> Result<()> {
        let _timed = self.workers.kernel("convert");
        let (from, to) = (request.input.element(), request.output.element());
        let (widen, narrow) =
            (with_scalar!(from.scalar(), T => widen::<T>), with_scalar!(to.scalar(), T => narrow::<T>));
        let (input, output) =
            (Span::of_views(self.owner, [&request.input])?, Span::of_views(self.owner, [&request.output])?);
        borrow(&input, &output, |input, output| {
            if from.scalar() == to.scalar() && from.size() == to.size() {
                return self.workers.copy(input[0], output[0]);
            }
            let block = BLOCK / from.components();
            self.workers.each_piece(output[0], GRAIN * to.size(), &|piece, output| {
                let (input, mut room) = (&input[0][piece * GRAIN * from.size()..], [0; BLOCK]);
                for (output, input) in
                    output.chunks_mut(block * to.size()).zip(input.chunks(block * from.size()))
                {
                    narrow(widen(input, &mut room), output, to.components() > from.components());
                }
            });
        });
        Ok(())
    }

    fn copy_strided(&self, request: &Checked<CopyRequest>) -> Result<()> {
        let _timed = self.workers.kernel("strided copy");
        let input = Span::of_views(self.owner, [&request.input])?;
        borrow(&input, &Span::of_views(self.owner, [&request.output])?, |input, output| {
            strided::copy(&self.workers, request, input[0], output[0]);
        });
        Ok(())
    }

    fn multiply_rows(&self, request: &Checked<MultiplyRowsRequest>) -> Result<()> {
        let _timed = self.workers.kernel("multiply rows");
        let (element, factor) = (request.input.element(), request.factors.element());
        let multiply = match (element.scalar(), element.components(), factor.components()) {
            (ScalarType::F32, 1, _) => multiply::<f32, f32>,
            (ScalarType::F32, _, 1) => multiply::<Complex<f32>, f32>,
            (ScalarType::F32, ..) => multiply::<Complex<f32>, Complex<f32>>,
            (_, 1, _) => multiply::<f64, f64>,
            (_, _, 1) => multiply::<Complex<f64>, f64>,
            _ => multiply::<Complex<f64>, Complex<f64>>,
        };
        let inputs = Span::of_views(self.owner, [&request.input, &request.factors])?;
        borrow(&inputs, &Span::of_views(self.owner, [&request.output])?, |inputs, output| {
            multiply(&self.workers, inputs[0], inputs[1], output[0]);
        });
        Ok(())
    }
}

/// An empty input is the output.
fn multiply<T: Pod + Mul<F, Output = T>, F: Pod + Sync>(
    workers: &Workers,
    input: &[u8],
    factors: &[u8],
    output: &mut [u8],
) {
    // Short rows are joined, so that the inner loop is long.
    let factors: &[F] = cast_slice(factors);
    let repeated = (factors.len() < BLOCK).then(|| factors.repeat(BLOCK.div_ceil(factors.len().max(1))));
    let factors = repeated.as_deref().unwrap_or(factors);
    workers.each_piece(output, GRAIN * size_of::<T>(), &|piece, output| {
        let (mut rest, mut at): (&mut [T], _) = (cast_slice_mut(output), piece * GRAIN);
        while !rest.is_empty() {
            let factors = &factors[at % factors.len()..];
            let (run, after) = rest.split_at_mut(rest.len().min(factors.len()).min(2 * BLOCK));
            if !input.is_empty() {
                run.copy_from_slice(&cast_slice(input)[at..at + run.len()]);
            }
            (rest, at) = (after, at + run.len());
            vectorized(
                #[inline(always)]
                || run.iter_mut().zip(factors).for_each(|(element, &factor)| *element = *element * factor),
            );
        }
    });
}
