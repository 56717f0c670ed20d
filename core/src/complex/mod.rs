//! Complex numbers with HIP's layout and arithmetic.

mod convert;
mod element;
mod operators;
mod scaled;

use std::fmt;

use crate::{ComplexPart, Real};

/// A complex number, laid out as `hipFloatComplex` or `hipDoubleComplex`.
///
/// `Complex<f16>` is laid out as `__half2`, and has no arithmetic on the host.
///
/// The arithmetic is HIP's plain formulas with each operation rounded separately, so host and
/// device agree to the bit wherever the device rounds correctly.
///
/// ```
/// use wavelane_core::Complex;
///
/// let z = Complex::new(1.0f32, 2.0) * Complex::new(3.0, 4.0);
/// assert_eq!(z, Complex::new(-5.0, 10.0));
/// assert_eq!(z.conj() * 2u8, Complex::new(-10.0, -20.0));
/// ```
///
/// # HIP's names
///
/// | HIP, f32 | HIP, f64 | here |
/// |---|---|---|
/// | `hipFloatComplex`, `hipComplex` | `hipDoubleComplex` | `Complex<f32>`, `Complex<f64>` |
/// | `make_hipFloatComplex`, `make_hipComplex` | `make_hipDoubleComplex` | [`new`](Self::new), or `from` a real or an integer |
/// | `hipCrealf` | `hipCreal` | [`re`](Self::re) |
/// | `hipCimagf` | `hipCimag` | [`im`](Self::im) |
/// | `hipCaddf` | `hipCadd` | `a + b` |
/// | `hipCsubf` | `hipCsub` | `a - b` |
/// | `hipCmulf` | `hipCmul` | `a * b` |
/// | `hipCdivf` | `hipCdiv` | `a / b`; see also [`div_scaled`](Self::div_scaled) |
/// | `hipCfmaf` | `hipCfma` | [`mul_add`](Self::mul_add) |
/// | `hipConjf` | `hipConj` | [`conj`](Self::conj) |
/// | `hipCsqabsf` | `hipCsqabs` | [`norm_sqr`](Self::norm_sqr) |
/// | `hipCabsf` | `hipCabs` | [`abs`](Self::abs); see also [`abs_scaled`](Self::abs_scaled) |
/// | `hipComplexFloatToDouble` | `hipComplexDoubleToFloat` | [`convert`](Self::convert) |
///
/// HIP's C++ operators are the same here: `-a`, `==`, the assigning forms, and the product with
/// any primitive number, which follows C's conversions.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
#[doc(alias("hipComplex", "hipFloatComplex", "hipDoubleComplex"))]
#[doc(alias("hipCadd", "hipCaddf", "hipCsub", "hipCsubf", "hipCmul", "hipCmulf", "hipCdiv", "hipCdivf"))]
pub struct Complex<T: ComplexPart> {
    alignment: [T::PairAlignment; 0],
    /// The real part.
    #[doc(alias("hipCreal", "hipCrealf"))]
    pub re: T,
    /// The imaginary part.
    #[doc(alias("hipCimag", "hipCimagf"))]
    pub im: T,
}

impl<T: ComplexPart> Complex<T> {
    /// `re + im·i`.
    #[doc(alias("make_hipComplex", "make_hipFloatComplex", "make_hipDoubleComplex"))]
    pub const fn new(re: T, im: T) -> Self {
        Self { alignment: [], re, im }
    }
}

impl<T: Real> Complex<T> {
    /// The conjugate.
    #[doc(alias("hipConj", "hipConjf"))]
    #[must_use]
    pub fn conj(self) -> Self {
        Self::new(self.re, -self.im)
    }

    /// The squared magnitude.
    #[doc(alias("hipCsqabs", "hipCsqabsf"))]
    pub fn norm_sqr(self) -> T {
        self.re * self.re + self.im * self.im
    }

    /// The magnitude. As in HIP, it overflows or underflows where its square does;
    /// [`abs_scaled`](Self::abs_scaled) does not.
    #[doc(alias("hipCabs", "hipCabsf"))]
    pub fn abs(self) -> T {
        self.norm_sqr().square_root()
    }

    /// `self × factor + addend`, in HIP's order of operations. Nothing is fused.
    #[doc(alias("hipCfma", "hipCfmaf"))]
    #[must_use]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        let re = self.re * factor.re + addend.re;
        let im = factor.re * self.im + addend.im;
        Self::new(re - self.im * factor.im, self.re * factor.im + im)
    }

    /// The nearest number of precision `U`.
    #[doc(alias("hipComplexFloatToDouble", "hipComplexDoubleToFloat"))]
    pub fn convert<U: Real>(self) -> Complex<U> {
        Complex::new(U::nearest(self.re.into()), U::nearest(self.im.into()))
    }
}

impl<T: ComplexPart> Default for Complex<T> {
    fn default() -> Self {
        bytemuck::Zeroable::zeroed()
    }
}

impl<T: ComplexPart> fmt::Debug for Complex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Complex").field("re", &self.re).field("im", &self.im).finish()
    }
}

/// As `1.5-2i`. A precision applies to both parts.
impl<T: Real> fmt::Display for Complex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, im) = if self.im.into().is_sign_negative() { ('-', -self.im) } else { ('+', self.im) };
        match f.precision() {
            Some(digits) => write!(f, "{:.digits$}{sign}{im:.digits$}i", self.re),
            None => write!(f, "{}{sign}{im}i", self.re),
        }
    }
}

// SAFETY: all zeros is 0 + 0i.
unsafe impl<T: ComplexPart> bytemuck::Zeroable for Complex<T> {}
// SAFETY: two floats fill the alignment exactly, so there is no padding and any bits are valid.
unsafe impl<T: ComplexPart> bytemuck::Pod for Complex<T> {}

// The alignment of the integers that stand in for HIP's is the target's choice.
const _: () = assert!(align_of::<Complex<f32>>() == 8 && align_of::<Complex<f64>>() == 16);
