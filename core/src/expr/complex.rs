//! Complex arithmetic as steps on the parts, with the formulas of [`Complex`](crate::Complex).

use super::builder::Builder;
use super::formula::Binary::{self, Add, Div, Exponent, Mul, Sub};
use super::formula::Unary::{Cos, Exp, Neg, PowerOfTwo, Sin, Trunc};

/// The steps of a real and an imaginary part.
pub(super) type Parts = [usize; 2];

impl Builder {
    /// The two products, added or subtracted.
    fn products(&mut self, [a, b]: Parts, function: Binary, [c, d]: Parts) -> usize {
        let (first, second) = (self.binary(Mul, a, b), self.binary(Mul, c, d));
        self.binary(function, first, second)
    }

    pub(super) fn each_part(&mut self, function: Binary, a: Parts, b: Parts) -> Parts {
        [0, 1].map(|part| self.binary(function, a[part], b[part]))
    }

    pub(super) fn norm_sqr(&mut self, [re, im]: Parts) -> usize {
        self.products([re, re], Add, [im, im])
    }

    pub(super) fn complex_mul(&mut self, [a, b]: Parts, [c, d]: Parts) -> Parts {
        [self.products([a, c], Sub, [b, d]), self.products([b, c], Add, [a, d])]
    }

    pub(super) fn complex_div(&mut self, [a, b]: Parts, [c, d]: Parts) -> Parts {
        let above = [self.products([a, c], Add, [b, d]), self.products([b, c], Sub, [a, d])];
        let norm = self.norm_sqr([c, d]);
        self.each_part(Div, above, [norm; 2])
    }

    pub(super) fn complex_div_scaled(&mut self, a: Parts, b: Parts) -> Parts {
        let [(a, above), (b, below)] = [a, b].map(|[re, im]| {
            let exponent = self.binary(Exponent, re, im);
            let down = self.unary(Neg, exponent);
            (self.times_power_of_two([re, im], down), exponent)
        });
        let difference = self.binary(Sub, above, below);
        let third = self.with_literal(Div, difference, 3);
        let third = self.unary(Trunc, third);
        let two_thirds = self.binary(Add, third, third);
        let (quotient, rest) = (self.complex_div(a, b), self.binary(Sub, difference, two_thirds));
        [third, third, rest].into_iter().fold(quotient, |z, exponent| self.times_power_of_two(z, exponent))
    }

    fn times_power_of_two(&mut self, z: Parts, exponent: usize) -> Parts {
        let factor = self.unary(PowerOfTwo, exponent);
        self.each_part(Mul, z, [factor; 2])
    }

    pub(super) fn complex_exp(&mut self, [re, im]: Parts) -> Parts {
        let (size, turn) = (self.unary(Exp, re), [self.unary(Cos, im), self.unary(Sin, im)]);
        let [re, turned] = self.each_part(Mul, turn, [size; 2]);
        // A real number stays one, even where its exponential overflows.
        let is_real = self.with_literal(Binary::Equal, im, 0);
        [re, self.select(is_real, im, turned)]
    }
}
