//! Magnitude and division on operands scaled by powers of two. Kernels follow the same steps.

use crate::{Complex, Real};

impl<T: Real> Complex<T> {
    /// The magnitude, with no overflow or underflow on the way. It is +∞ if either part is
    /// infinite, even if the other is NaN.
    pub fn abs_scaled(self) -> T {
        if self.re.into().is_infinite() || self.im.into().is_infinite() {
            return T::nearest(f64::INFINITY);
        }
        let (unit, exponent) = self.normalized();
        unit.abs() * T::power_of_two(exponent)
    }

    /// The quotient, with no overflow or underflow on the way.
    ///
    /// The error is small relative to the quotient's magnitude, not to each of its parts.
    #[must_use]
    pub fn div_scaled(self, divisor: Self) -> Self {
        let ((a, a_exponent), (b, b_exponent)) = (self.normalized(), divisor.normalized());
        // The difference can be twice the exponent's range, so it is applied in three steps.
        let difference = a_exponent - b_exponent;
        let third = difference / 3;
        a / b * T::power_of_two(third) * T::power_of_two(third) * T::power_of_two(difference - 2 * third)
    }

    /// `(self × 2⁻ᵉ, e)`, where `e` is the larger part's exponent, kept so that 2^±e are normal.
    fn normalized(self) -> (Self, i32) {
        let limit = T::EXPONENT_BIAS - 1;
        let field = self.re.exponent_field().max(self.im.exponent_field());
        let exponent = (field - T::EXPONENT_BIAS).clamp(-limit, limit);
        (self * T::power_of_two(-exponent), exponent)
    }
}
