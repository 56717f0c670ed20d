//! Roots of unity in double-double precision.

use qd::Quad;

use super::Wide;

/// `exp(−2πi·k/n)` for any `k`, as the product of two entries of tables of about `√n`.
pub(crate) struct Roots {
    n: u64,
    shift: u32,
    coarse: Vec<Wide>,
    fine: Vec<Wide>,
}

impl Roots {
    pub fn new(n: usize) -> Self {
        let (n, shift) = (n as u64, n.ilog2().div_ceil(2));
        let coarse = (0..=n >> shift).map(|k| by_series(k << shift, n)).collect();
        Self { n, shift, coarse, fine: (0..1 << shift).map(|k| by_series(k, n)).collect() }
    }

    pub fn get(&self, k: u64) -> Wide {
        let k = k % self.n;
        self.coarse[(k >> self.shift) as usize] * self.fine[(k & ((1 << self.shift) - 1)) as usize]
    }
}

/// The Taylor series of the angle's distance from the nearest quarter turn.
fn by_series(k: u64, n: u64) -> Wide {
    let quarters = (8 * k + n) / (2 * n);
    let rest = (4 * k) as f64 - (quarters * n) as f64;
    let angle = Quad::PI * Quad::from(-rest) / Quad::from(2.0 * n as f64);
    let (mut cos, mut sin) = (Quad::ONE, Quad::ONE);
    // The angle is within π/4, so the terms past the 30th are below 2⁻¹²⁰.
    for term in (1..=15).rev().map(|half| f64::from(2 * half)) {
        cos = Quad::ONE - cos * angle * angle / Quad::from(term * (term - 1.0));
        sin = Quad::ONE - sin * angle * angle / Quad::from(term * (term + 1.0));
    }
    (0..quarters % 4).fold(Wide::new(cos, sin * angle), |z, _| Wide::new(z.im, -z.re))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_match_their_radicals_to_thirty_digits() {
        let root_of = |x: f64| Quad::from(x).sqrt();
        let (half, quarter) = (Quad::from(0.5), Quad::from(0.25));
        let roots = Roots::new(120 * 1009);
        let at_degrees = |degrees: u64| roots.get(degrees / 3 * 1009);
        for (obtained, expected) in [
            (at_degrees(30).re, root_of(3.0) * half),
            (at_degrees(30).im, -half),
            (at_degrees(72).re, (root_of(5.0) - Quad::ONE) * quarter),
            (at_degrees(135).re, -root_of(0.5)),
            (at_degrees(225).im, root_of(0.5)),
            (at_degrees(300).im, root_of(3.0) * half),
        ] {
            assert!((obtained - expected).0.abs() < 1e-30, "{obtained:?} is not {expected:?}");
        }
    }
}
