//! Arguments that go where a math function's faults are.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use wavelane_core::ScalarType::{self, F32};

use crate::bits::Bits;
use crate::generate::{signed_unit, special_values};
use crate::oracle::math::Function::{self, *};

/// About `count` sets of arguments, each a number of type `ty`. Up to half are combinations of
/// special values, all of them if there is room. Unused arguments are 0.
pub(crate) fn draw(function: Function, ty: ScalarType, count: usize, rng: &mut Rng) -> Vec<[f64; 3]> {
    let mut inputs = special_combinations(function, ty);
    rng.shuffle(&mut inputs);
    inputs.truncate(count / 2);
    inputs.resize_with(count, || {
        let arguments =
            if rng.u8(..4) == 0 { [(); 3].map(|()| any_bits(ty, rng)) } else { aimed(function, ty, rng) };
        std::array::from_fn(|index| if index < function.arity() { ty.round(arguments[index]) } else { 0.0 })
    });
    inputs
}

/// Signalling NaNs are left out, because neither OpenCL nor HIP defines what they do.
fn any_bits(ty: ScalarType, rng: &mut Rng) -> f64 {
    quiet(ty.decode(rng.u64(..=ty.all_ones())))
}

fn quiet(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value }
}

fn special_combinations(function: Function, ty: ScalarType) -> Vec<[f64; 3]> {
    let mut values: Vec<f64> =
        special_values(ty).into_iter().map(|bits| ty.decode(bits)).filter(|x| !x.is_nan()).collect();
    values.push(f64::NAN);
    if function.arity() < 3 {
        let below_one = ty.decode(ty.encode(1.0) - 1);
        values.extend([0.5, below_one, 2.0, 3.0, 10.0].into_iter().flat_map(|value| [value, -value]));
    }
    let choices = |index| if index < function.arity() { &values[..] } else { &[0.0] };
    let pairs = choices(0).iter().flat_map(|&x| choices(1).iter().map(move |&y| (x, y)));
    pairs.flat_map(|(x, y)| choices(2).iter().map(move |&z| [x, y, z])).collect()
}

fn aimed(function: Function, ty: ScalarType, rng: &mut Rng) -> [f64; 3] {
    // The binades from 1 to a little past the smallest subnormal, and the digits of a number.
    let (reach, digits) = if ty == F32 { (152.0, 24.0) } else { (1077.0, 53.0) };
    let sign = |rng: &mut Rng| if rng.bool() { 1.0 } else { -1.0 };
    // The standard library's functions may differ between hosts, and a seed's inputs must not.
    let within = |binades: f64, rng: &mut Rng| sign(rng) * libm::exp2(binades * signed_unit(rng));
    let small = |rng: &mut Rng| sign(rng) * libm::exp2(-digits * rng.f64());
    let (x, y, either) = (within(12.0, rng), within(12.0, rng), rng.bool());
    let unary = match function {
        Sin | Cos | Tan | NativeSin | NativeCos if either => {
            FRAC_PI_2 * within(30.0, rng).round() + small(rng)
        }
        Sin | Cos | Tan | NativeSin | NativeCos => 4.0 * signed_unit(rng),
        Asin | Acos | Atanh if either => sign(rng) * (1.0 - small(rng).abs()),
        Asin | Acos | Atanh => signed_unit(rng),
        Acosh => 1.0 + if either { small(rng).abs() } else { x.abs() },
        Log | Log2 | Log10 if either => 1.0 + small(rng),
        Log | Log2 | Log10 | Sqrt | Rsqrt => x.abs(),
        Log1p if either => small(rng) - f64::from(rng.u8(..2)),
        Exp | Expm1 | Sinh | Cosh if either => reach * std::f64::consts::LN_2 * signed_unit(rng),
        Exp2 if either => reach * signed_unit(rng),
        Exp10 if either => reach * std::f64::consts::LOG10_2 * signed_unit(rng),
        Exp | Exp2 | Exp10 | Expm1 | Sinh | Cosh | Tanh | Erf => within(5.0, rng),
        Erfc => 10.5 * signed_unit(rng),
        // The sum cancels all but the product's last digits.
        Fma if either => return [x, y, -ty.round(x) * ty.round(y) * (1.0 + small(rng))],
        Fma => return [x, y, within(36.0, rng)],
        // Results from overflow to underflow, of bases near 1 too.
        Pow if either => {
            let base = ty.round(if rng.bool() { 1.0 + small(rng) / 2.0 } else { x.abs() });
            return [base, reach * signed_unit(rng) / libm::log2(base), 0.0];
        }
        Pow => return [x, f64::from(rng.i32(-20..20)) / 2.0, 0.0],
        Divide | Hypot | Atan2 => {
            let scale = if either { within(reach - digits, rng) } else { 1.0 };
            return [x * scale, y * if rng.bool() { scale } else { 1.0 }, 0.0];
        }
        _ => x,
    };
    [unary, 0.0, 0.0]
}
