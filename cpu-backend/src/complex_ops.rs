//! Complex arithmetic: the methods of [`Complex`], over slices.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wavelane_core::{
    Checked, Complex, ComplexOp, ComplexOps, ComplexRequest, Queue, Real, Result, ScalarType,
};

use crate::CpuBackend;
use crate::memory::{Span, borrow};
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};

impl ComplexOps for CpuBackend {
    fn apply(&self, request: &Checked<ComplexRequest>) -> Result<()> {
        let _timed = self.workers.kernel("complex arithmetic");
        let inputs = Span::of_views(self.owner, &request.inputs)?;
        let known = borrow(&inputs, &Span::of_views(self.owner, [&request.output])?, |inputs, output| {
            let call = Call { workers: &self.workers, inputs, output: output[0] };
            match request.inputs[0].element().scalar() {
                ScalarType::F32 => call.run::<f32, f64>(request.op, request.factor),
                _ => call.run::<f64, f32>(request.op, request.factor),
            }
        });
        known.ok_or_else(|| self.info().unsupported(format!("the operation {:?}", request.op)))
    }
}

struct Call<'a> {
    workers: &'a Workers,
    /// Empty where the input is the output.
    inputs: &'a [&'a [u8]],
    output: &'a mut [u8],
}

impl Call<'_> {
    /// `None` for an operation that is newer than this crate.
    fn run<T: Real, Other: Real>(self, op: ComplexOp, factor: f64) -> Option<()> {
        let factor = T::nearest(factor);
        match op {
            ComplexOp::Add => self.map(|[a, b]: [Complex<T>; 2]| a + b),
            ComplexOp::Sub => self.map(|[a, b]: [Complex<T>; 2]| a - b),
            ComplexOp::Mul => self.map(|[a, b]: [Complex<T>; 2]| a * b),
            ComplexOp::Div => self.map(|[a, b]: [Complex<T>; 2]| a / b),
            ComplexOp::DivScaled => self.map(|[a, b]: [Complex<T>; 2]| a.div_scaled(b)),
            ComplexOp::MulAdd => self.map(|[a, b, c]: [Complex<T>; 3]| a.mul_add(b, c)),
            ComplexOp::Neg => self.map(|[a]: [Complex<T>; 1]| -a),
            ComplexOp::Conj => self.map(|[a]: [Complex<T>; 1]| a.conj()),
            ComplexOp::Scale => self.map(|[a]: [Complex<T>; 1]| a * factor),
            ComplexOp::Re => self.map(|[a]: [Complex<T>; 1]| a.re),
            ComplexOp::Im => self.map(|[a]: [Complex<T>; 1]| a.im),
            ComplexOp::NormSqr => self.map(|[a]: [Complex<T>; 1]| a.norm_sqr()),
            ComplexOp::Abs => self.map(|[a]: [Complex<T>; 1]| a.abs()),
            ComplexOp::AbsScaled => self.map(|[a]: [Complex<T>; 1]| a.abs_scaled()),
            ComplexOp::FromReal => self.map(|[re]: [T; 1]| Complex::<T>::from(re)),
            ComplexOp::FromParts => self.map(|[re, im]: [T; 2]| Complex::new(re, im)),
            ComplexOp::Convert => self.map(|[a]: [Complex<T>; 1]| a.convert::<Other>()),
            _ => return None,
        }
        Some(())
    }

    fn map<A: Pod, B: Pod, const ARITY: usize>(self, operation: impl Fn([A; ARITY]) -> B + Sync) {
        const BLOCK: usize = 256;
        let inputs = self.inputs;
        self.workers.each_piece(self.output, GRAIN * size_of::<B>(), &|piece, output| {
            let inputs: [&[A]; ARITY] = std::array::from_fn(|input| cast_slice(inputs[input]));
            let mut saved = [A::zeroed(); BLOCK];
            for (block, output) in cast_slice_mut::<u8, B>(output).chunks_mut(BLOCK).enumerate() {
                let (start, len) = (piece * GRAIN + block * BLOCK, output.len());
                if inputs.iter().any(|input| input.is_empty()) {
                    saved[..len].copy_from_slice(cast_slice(output));
                }
                let operands =
                    inputs.map(|input| if input.is_empty() { &saved[..len] } else { &input[start..][..len] });
                vectorized(
                    #[inline(always)]
                    || {
                        for (index, result) in output.iter_mut().enumerate() {
                            *result = operation(std::array::from_fn(|input| operands[input][index]));
                        }
                    },
                );
            }
        });
    }
}
