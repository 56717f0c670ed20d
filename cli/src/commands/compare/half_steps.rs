//! Float16 values as the `f32`s that lie as many steps from zero, so that the distance between two
//! of those is the distance in float16's own steps.

use half::f16;

/// `value` is rounded to float16 first.
pub fn encode(value: f64) -> f32 {
    // `f16::from_f64` may round twice, so it gets a value that needs no rounding.
    let binade = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    let step = binade.clamp(f16::MIN_POSITIVE.into(), 65536.0) * f64::from(f16::EPSILON);
    let bits = u32::from(f16::from_f64((value / step).round_ties_even() * step).to_bits());
    if value.is_nan() { f32::NAN } else { f32::from_bits((bits & 0x8000) << 16 | bits & 0x7fff) }
}

pub fn decode(steps: f32) -> f32 {
    let bits = steps.to_bits();
    if steps.is_nan() { steps } else { f16::from_bits((bits >> 16 | bits) as u16).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_comes_back_and_is_one_step_from_the_next() {
        for bits in 0..=f16::INFINITY.to_bits() {
            for value in [f16::from_bits(bits), -f16::from_bits(bits)] {
                assert_eq!(encode(value.into()).abs().to_bits(), u32::from(bits));
                assert_eq!(decode(encode(value.into())).to_bits(), value.to_f32().to_bits());
            }
        }
    }

    #[test]
    fn a_value_is_rounded_once() {
        let tie = 1.0 + 2f64.powi(-11);
        let rounded = [tie, tie.next_up(), 65519.9, 65520.0, -1e300, 1e-9].map(|value| decode(encode(value)));
        assert_eq!(rounded, [1.0, 1.0 + 2f32.powi(-10), 65504.0, f32::INFINITY, f32::NEG_INFINITY, 0.0]);
    }
}
