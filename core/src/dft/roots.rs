//! Roots of unity on the host, for tables and for the butterflies' constants.

use std::f64::consts::FRAC_PI_2;

use crate::Complex;

/// π/2 less its nearest f64.
const FRAC_PI_2_REST: f64 = 6.123_233_995_736_766e-17;

/// `exp(−2πi·exponent/modulus)`, within about a unit in the last place whatever the modulus, which is from
/// 1 to 2⁵³. For a backend's tables.
pub fn root_of_unity(exponent: u64, modulus: u64) -> Complex<f64> {
    let modulus = modulus.clamp(1, 1 << 53);
    // The nearest quarter turn is taken out in integers, which leaves at most an eighth.
    let quadrupled = 4 * (exponent % modulus);
    let quarters = (quadrupled + modulus / 2) / modulus;
    let (numerator, denominator) = ((quadrupled as i64 - (quarters * modulus) as i64) as f64, modulus as f64);

    let fraction = numerator / denominator;
    let fraction_rest = fraction.mul_add(-denominator, numerator) / denominator;
    let angle = fraction * FRAC_PI_2;
    let angle_rest =
        fraction.mul_add(FRAC_PI_2, -angle) + fraction * FRAC_PI_2_REST + fraction_rest * FRAC_PI_2;
    let (sin, cos) = angle.sin_cos();
    let (sin, cos) = (sin + angle_rest * cos, cos - angle_rest * sin);
    match quarters % 4 {
        0 => Complex::new(cos, -sin),
        1 => Complex::new(-sin, -cos),
        2 => Complex::new(-cos, sin),
        _ => Complex::new(sin, cos),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_angles_are_exact_or_one_step_off() {
        let huge = 3 << 28;
        assert_eq!(root_of_unity(huge / 4, huge), Complex::new(0.0, -1.0));
        assert_eq!(root_of_unity(huge / 2 + 5 * huge, huge), Complex::new(-1.0, 0.0));
        for (twelfths, re, im) in
            [(1, 0.75f64.sqrt(), -0.5), (4, -0.5, -(0.75f64.sqrt())), (11, 0.75f64.sqrt(), 0.5)]
        {
            let root = root_of_unity(twelfths * huge / 12, huge);
            assert!(
                (root.re - re).abs().max((root.im - im).abs()) <= f64::EPSILON / 2.0,
                "{twelfths}: {root}"
            );
        }
    }
}
