//! What the complex functions of HIP's and CUDA's headers are defined to compute.

use num_complex::Complex64;
use wavelane_core::ScalarType::{self, F32};

use crate::bits::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Real,
    Imag,
    Conj,
    Add,
    Sub,
    Mul,
    Div,
    Fma,
    Abs,
    /// CUDA has none.
    Sqabs,
    /// To the other precision and back.
    Convert,
}

use Function::*;

impl Function {
    pub const ALL: [Self; 11] = [Real, Imag, Conj, Add, Sub, Mul, Div, Fma, Abs, Sqabs, Convert];

    /// The result with each step rounded to `ty`. CUDA scales a division and a magnitude, and
    /// adds the terms of a multiply-add in another order.
    pub fn evaluate(self, ty: ScalarType, cuda: bool, [a, b, c]: [Complex64; 3]) -> Complex64 {
        let r = |value| ty.round(value);
        let pair = |re, im| Complex64::new(r(re), r(im));
        let norm = |z: Complex64| r(r(z.re * z.re) + r(z.im * z.im));
        let times_conjugate = |a: Complex64, b: Complex64| {
            pair(r(a.re * b.re) + r(a.im * b.im), r(a.im * b.re) - r(a.re * b.im))
        };
        let scaled = |z: Complex64, by: f64| pair(z.re * by, z.im * by);
        match self {
            Real => a.re.into(),
            Imag => a.im.into(),
            Conj => a.conj(),
            Add => pair(a.re + b.re, a.im + b.im),
            Sub => pair(a.re - b.re, a.im - b.im),
            Mul => pair(r(a.re * b.re) - r(a.im * b.im), r(a.re * b.im) + r(a.im * b.re)),
            Div if cuda => {
                let scale = r(1.0 / r(b.re.abs() + b.im.abs()));
                let (a, b) = (scaled(a, scale), scaled(b, scale));
                scaled(times_conjugate(a, b), r(1.0 / norm(b)))
            }
            Div => pair(times_conjugate(a, b).re / norm(b), times_conjugate(a, b).im / norm(b)),
            Fma => {
                let cross = [r(a.im * b.re), r(a.re * b.im)];
                let im = r(cross[usize::from(cuda)] + c.im) + cross[usize::from(!cuda)];
                pair(r(r(a.re * b.re) + c.re) - r(a.im * b.im), im)
            }
            Abs if cuda => {
                let (re, im) = (a.re.abs(), a.im.abs());
                let (larger, smaller) = if re > im { (re, im) } else { (im, re) };
                let ratio = r(smaller / larger);
                let is_edge = larger == 0.0 || re.is_infinite() || im.is_infinite();
                r(if is_edge { re + im } else { larger * r(r(1.0 + r(ratio * ratio)).sqrt()) }).into()
            }
            Abs => r(norm(a).sqrt()).into(),
            Sqabs => norm(a).into(),
            Convert => Complex64::new(F32.round(a.re), F32.round(a.im)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vendors_agree_on_plain_numbers_and_only_cuda_survives_large_ones() {
        let z = Complex64::new;
        for cuda in [false, true] {
            let of = |function: Function, a| function.evaluate(F32, cuda, [a, z(4.0, 4.0), z(1.0, 1.0)]);
            assert_eq!(
                [Mul, Div, Fma, Abs].map(|function| of(function, z(3.0, 4.0))),
                [z(-4.0, 28.0), z(0.875, 0.125), z(-3.0, 29.0), z(5.0, 0.0)]
            );
            assert_eq!(of(Abs, z(1e30, 1e30)).re.is_finite(), cuda);
        }
    }
}
