//! Integers that never wrap, as a key needs them, from steps that do.

use super::builder::Builder;
use super::formula::{Binary, Unary};
use super::promotion::range;
use crate::ScalarType::{self, Bool, U32, U64};

/// An integer that lies from `least` to `greatest`. Its step is unsigned, and holds it modulo a range that is no
/// smaller, so nothing is lost.
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    step: usize,
    pub(super) least: i128,
    pub(super) greatest: i128,
}

/// The ends of a range, and the word that holds it, if one does. `None` among `ends` is an overflow.
fn spanning(ends: &[Option<i128>]) -> Option<(i128, i128, ScalarType)> {
    let ends = ends.iter().copied().collect::<Option<Vec<_>>>()?;
    let (least, greatest) = (*ends.iter().min()?, *ends.iter().max()?);
    let size = greatest.abs_diff(least) | greatest.unsigned_abs() | least.unsigned_abs();
    [U32, U64].into_iter().find(|word| size <= word.all_bits().into()).map(|word| (least, greatest, word))
}

impl Exact {
    /// The bits that its rank needs.
    pub(crate) fn rank_bits(self) -> u32 {
        self.greatest.abs_diff(self.least).max(1).ilog2() + 1
    }
}

impl Builder {
    /// A step of an integer type, or a `bool`.
    pub(super) fn exact(&mut self, step: usize) -> Exact {
        let ([least, greatest], is_wide) = (range(self.scalar(step)), self.scalar(step).size() == 8);
        Exact { step: self.wrap(step, if is_wide { U64 } else { U32 }), least, greatest }
    }

    pub(super) fn exact_constant(&mut self, value: i128) -> Option<Exact> {
        let (least, greatest, word) = spanning(&[Some(value)])?;
        Some(Exact { step: self.constant(value as u64, word), least, greatest })
    }

    /// How far it is above its least. The ends depend on the caller's constants, and so are constants too.
    pub(crate) fn rank(&mut self, a: Exact) -> usize {
        self.offset(Binary::Sub, a.step, a.least)
    }

    fn offset(&mut self, function: Binary, step: usize, by: i128) -> usize {
        if by == 0 {
            return step;
        }
        let by = self.constant(by as u64, self.scalar(step));
        self.binary(function, step, by)
    }

    fn in_word(&mut self, a: Exact, word: ScalarType) -> usize {
        if a.least >= 0 || word.size() <= self.scalar(a.step).size() {
            return self.wrap(a.step, word);
        }
        let rank = self.rank(a);
        let rank = self.wrap(rank, word);
        self.offset(Binary::Add, rank, a.least)
    }

    fn is_negative(&mut self, a: Exact) -> usize {
        if a.least >= 0 {
            return self.literal(0, Bool);
        }
        let (rank, zero) = (self.rank(a), self.constant(a.least.unsigned_abs() as u64, self.scalar(a.step)));
        self.binary(Binary::Less, rank, zero)
    }

    fn magnitude(&mut self, a: Exact) -> usize {
        if a.least >= 0 {
            return a.step;
        }
        let (is_negative, negated) = (self.is_negative(a), self.unary(Unary::Neg, a.step));
        self.select(is_negative, negated, a.step)
    }

    /// By the rule of [`Engine::convert`](crate::Engine::convert). A half comes as the `f32` that equals it.
    pub(super) fn convert_exact(&mut self, a: Exact, to: ScalarType) -> Option<usize> {
        if a.least >= 0 {
            return Some(self.convert(a.step, to));
        } else if to.is_float() {
            let (size, is_negative) = (self.magnitude(a), self.is_negative(a));
            return Some(self.signed(size, is_negative, to));
        }
        let [least, greatest] = range(ScalarType::I64);
        (least <= a.least && a.greatest <= greatest).then(|| {
            let word = self.in_word(a, U64);
            let signed = self.wrap(word, ScalarType::I64);
            self.convert(signed, to)
        })
    }

    /// `Neg`, `Abs`, or `CountOnes` of the bits that `counted` has. `None` if no word holds the result.
    pub(super) fn exact_unary(&mut self, function: Unary, a: Exact, counted: ScalarType) -> Option<Exact> {
        let (step, ends) = match function {
            Unary::Neg => (self.unary(function, a.step), [-a.least, -a.greatest, -a.least]),
            Unary::Abs => {
                (self.magnitude(a), [a.least, 0.clamp(a.least, a.greatest), a.greatest].map(i128::abs))
            }
            _ => {
                let word = self.in_word(a, if counted.size() == 8 { U64 } else { U32 });
                let bits = self.with_literal(Binary::And, word, counted.all_bits().into());
                (self.unary(function, bits), [0, 0, 8 * counted.size() as i128])
            }
        };
        let (least, greatest, word) = spanning(&ends.map(Some))?;
        Some(Exact { step: self.wrap(step, word), least, greatest })
    }

    /// `Add`, `Sub`, `Mul`, `Min` or `Max`. `None` if no word holds the result.
    pub(super) fn exact_binary(&mut self, function: Binary, a: Exact, b: Exact) -> Option<Exact> {
        let apply = match function {
            Binary::Add => i128::checked_add,
            Binary::Sub => i128::checked_sub,
            Binary::Mul => i128::checked_mul,
            _ => {
                let is_less = self.compare_exact(Binary::Less, a, b);
                let (then, otherwise) = if function == Binary::Min { (a, b) } else { (b, a) };
                return self.select_exact(is_less, then, otherwise);
            }
        };
        let corners = [a.least, a.greatest].map(|a| [b.least, b.greatest].map(|b| apply(a, b)));
        let (least, greatest, word) = spanning(corners.as_flattened())?;
        let (a, b) = (self.in_word(a, word), self.in_word(b, word));
        Some(Exact { step: self.binary(function, a, b), least, greatest })
    }

    pub(super) fn select_exact(&mut self, condition: usize, a: Exact, b: Exact) -> Option<Exact> {
        let (least, greatest, word) = spanning(&[a.least, a.greatest, b.least, b.greatest].map(Some))?;
        let (a, b) = (self.in_word(a, word), self.in_word(b, word));
        Some(Exact { step: self.select(condition, a, b), least, greatest })
    }

    /// Two of one sign compare as their words do.
    pub(super) fn compare_exact(&mut self, function: Binary, a: Exact, b: Exact) -> usize {
        let word = if self.scalar(a.step) == U64 { U64 } else { self.scalar(b.step) };
        let (a_word, b_word) = (self.in_word(a, word), self.in_word(b, word));
        let by_words = self.binary(function, a_word, b_word);
        let (a_sign, b_sign) = (self.is_negative(a), self.is_negative(b));
        let by_signs = if function == Binary::Equal { self.literal(0, Bool) } else { a_sign };
        let signs_differ = self.binary(Binary::Xor, a_sign, b_sign);
        self.select(signs_differ, by_signs, by_words)
    }
}
