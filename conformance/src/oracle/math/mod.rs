//! The true values of math functions, and how far a result is from them.
//!
//! An f32 function's is the `libm` crate's f64 result, which has 28 bits to spare. An f64
//! function's is `dashu-float`'s, correctly rounded to 96 bits.

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;
use wavelane_core::ScalarType::{self, F32};

use crate::bits::Bits;

type Big = FBig<HalfEven, 2>;
const PRECISION: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Sqrt,
    Rsqrt,
    Cbrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Erf,
    Erfc,
    NativeSin,
    NativeCos,
    Divide,
    Fma,
    Hypot,
    Pow,
    Atan2,
}

use Function::*;

impl Function {
    pub const ALL: [Self; 32] = [
        Sqrt, Rsqrt, Cbrt, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Exp, Exp2,
        Exp10, Expm1, Log, Log2, Log10, Log1p, Erf, Erfc, NativeSin, NativeCos, Divide, Fma, Hypot, Pow,
        Atan2,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase().replace("native", "native_")
    }

    pub fn arity(self) -> usize {
        match self {
            Fma => 3,
            Divide | Hypot | Pow | Atan2 => 2,
            _ => 1,
        }
    }

    pub fn is_native(self) -> bool {
        matches!(self, NativeSin | NativeCos)
    }

    /// Whether there is both a function and a true value to hold it to.
    pub fn has_f64(self) -> bool {
        !self.is_native() && !matches!(self, Erf | Erfc)
    }

    /// The value in f64, within a step or two, with C's results for special arguments.
    pub fn approximate(self, [x, y, z]: [f64; 3]) -> f64 {
        match self {
            Sqrt => x.sqrt(),
            Rsqrt => 1.0 / x.sqrt(),
            Cbrt => libm::cbrt(x),
            Sin | NativeSin => libm::sin(x),
            Cos | NativeCos => libm::cos(x),
            Tan => libm::tan(x),
            Asin => libm::asin(x),
            Acos => libm::acos(x),
            Atan => libm::atan(x),
            Sinh => libm::sinh(x),
            Cosh => libm::cosh(x),
            Tanh => libm::tanh(x),
            Asinh => libm::asinh(x),
            // libm looks only at the magnitude, and cancellation can hide the sign.
            Acosh if x < 1.0 => f64::NAN,
            Acosh => libm::acosh(x),
            Atanh => libm::atanh(x),
            Exp => libm::exp(x),
            Exp2 => libm::exp2(x),
            Exp10 => libm::pow(10.0, x),
            Expm1 => libm::expm1(x),
            Log => libm::log(x),
            Log2 => libm::log2(x),
            Log10 => libm::log10(x),
            Log1p => libm::log1p(x),
            Erf => libm::erf(x),
            Erfc => libm::erfc(x),
            Divide => x / y,
            Fma => x.mul_add(y, z),
            Hypot => libm::hypot(x, y),
            Pow => libm::pow(x, y),
            Atan2 => libm::atan2(x, y),
        }
    }

    /// `None` for special arguments and results, where the approximation is exact or as good.
    fn precise(self, arguments: [f64; 3], approximate: f64) -> Option<Big> {
        let ordinary = |value: &f64| value.is_finite() && *value != 0.0;
        let saturated =
            matches!(self, Tanh | Expm1) && arguments[0].abs() > 100.0 && approximate.abs() == 1.0;
        if saturated || !ordinary(&approximate) || !arguments[..self.arity()].iter().all(ordinary) {
            return None;
        }
        let [x, y, z] = arguments.map(big);
        Some(match self {
            Sqrt => x.sqrt(),
            Rsqrt => big(1.0) / x.sqrt(),
            Cbrt => x.nth_root(3),
            Sin | NativeSin => x.sin(),
            Cos | NativeCos => x.cos(),
            Tan => x.tan(),
            Asin => x.asin(),
            Acos => x.acos(),
            Atan => x.atan(),
            Sinh => x.sinh(),
            Cosh => x.cosh(),
            Tanh => x.tanh(),
            Asinh => x.asinh(),
            Acosh => x.acosh(),
            Atanh => x.atanh(),
            Exp => x.exp(),
            Exp2 => big(2.0).powf(&x),
            Exp10 => big(10.0).powf(&x),
            Expm1 => x.exp_m1(),
            Log => x.ln(),
            Log2 => x.log2(),
            Log10 => x.log10(),
            Log1p => x.ln_1p(),
            Erf | Erfc => return None,
            Divide => x / y,
            Fma => x.with_precision(4 * PRECISION).value() * y + z,
            Hypot => x.hypot(&y),
            Pow => (big(arguments[0].abs()).ln() * y).exp() * big(approximate.signum()),
            Atan2 => x.atan2(&y),
        })
    }

    pub fn truth(self, ty: ScalarType, arguments: [f64; 3]) -> Truth {
        let approximate = self.approximate(arguments);
        if ty == F32 {
            // Rounding twice is harmless for a quotient or a root, but not for a sum.
            let [x, y, z] = arguments.map(|argument| argument as f32);
            let rounded = if self == Fma { x.mul_add(y, z).into() } else { F32.round(approximate) };
            return Truth { ty, value: approximate, rest: 0.0, ulp: ulp(ty, approximate, false), rounded };
        }
        let plain = Truth {
            ty,
            value: approximate,
            rest: 0.0,
            ulp: ulp(ty, approximate, false),
            rounded: approximate,
        };
        let Some(precise) = self.precise(arguments, approximate) else { return plain };
        // IEEE 754 makes the host's own result the correctly rounded one for these three.
        let value = if matches!(self, Sqrt | Divide | Fma) { approximate } else { precise.to_f64().value() };
        if !value.is_finite() {
            return plain;
        }
        let rest = precise - big(value);
        let ulp = ulp(ty, value, rest != Big::ZERO && (rest > Big::ZERO) == (value > 0.0));
        Truth { ty, value, rest: (rest / big(ulp)).to_f64().value(), ulp, rounded: value }
    }
}

fn big(value: f64) -> Big {
    Big::try_from(value).unwrap_or_default().with_precision(PRECISION).value()
}

/// OpenCL's ULP: the gap that a number lies in. At a power of two that is the smaller gap,
/// unless the number is really a little `beyond` it.
fn ulp(ty: ScalarType, value: f64, beyond: bool) -> f64 {
    let (digits, least, greatest) = if ty == F32 { (24, -126, 127) } else { (53, -1022, 1023) };
    let bits = value.abs().to_bits().saturating_sub(u64::from(!beyond));
    libm::ldexp(1.0, ((bits >> 52) as i32 - 1023).clamp(least, greatest) - (digits - 1))
}

/// A true value, which is `value + rest × ulp`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truth {
    ty: ScalarType,
    pub value: f64,
    rest: f64,
    ulp: f64,
    /// The nearest number of the type.
    pub rounded: f64,
}

impl Truth {
    /// The error in ULP. An infinity counts as the step after the largest number.
    pub fn ulps(&self, obtained: f64) -> f64 {
        if obtained.is_nan() || self.value.is_nan() {
            return if obtained.is_nan() == self.value.is_nan() { 0.0 } else { f64::INFINITY };
        } else if obtained.is_infinite() && obtained == self.rounded {
            return 0.0;
        }
        let largest = self.ty.decode(self.ty.ends()[1] - 1);
        let past = if obtained.is_infinite() { ulp(self.ty, largest, false).copysign(obtained) } else { 0.0 };
        ((obtained.clamp(-largest, largest) - self.value + past) / self.ulp - self.rest).abs()
    }

    /// The steps from the correctly rounded result.
    pub fn steps(&self, obtained: f64) -> f64 {
        let steps = self.ty.steps(self.ty.encode(obtained), self.ty.encode(self.rounded));
        steps.map_or_else(|| self.ulps(obtained), |steps| steps as f64)
    }
}

#[cfg(test)]
mod tests;
