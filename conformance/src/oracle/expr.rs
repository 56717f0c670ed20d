//! Expressions of real numbers, an element at a time in 128-bit integers and `f64`, with NumPy's types.

use std::cell::Cell;
use std::fmt;

use wavelane_core::ScalarType::{self, Bool, F16, F32, F64, I8, I16, I32, I64, U8};

use crate::bits::Bits;

/// It prints as the text that `Expr::parse` reads, with the inputs named `a`, `b` and so on.
#[derive(Clone, Debug)]
pub(crate) enum Tree {
    Input(usize),
    Index(usize),
    Integer(i64),
    Float(f64),
    /// An operator, or a function.
    Apply(&'static str, Vec<Tree>),
    Cast(ScalarType, Box<Tree>),
}

pub(crate) const INPUT_NAMES: [&str; 4] = ["a", "b", "c", "d"];

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(input) => f.write_str(INPUT_NAMES[*input]),
            Self::Index(axis) => write!(f, "index({axis})"),
            Self::Integer(integer) => write!(f, "({integer})"),
            Self::Float(float) => write!(f, "({float:?})"),
            Self::Cast(ty, operand) => write!(f, "{}({operand})", ty.name()),
            Self::Apply(sign, operands) if operands.len() == 2 && !sign.starts_with(char::is_alphabetic) => {
                write!(f, "({} {sign} {})", operands[0], operands[1])
            }
            Self::Apply(name, operands) => {
                write!(f, "({name}({}))", Vec::from_iter(operands.iter().map(Self::to_string)).join(", "))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Number {
    Whole(i128),
    Real(f64),
}
use Number::{Real, Whole};

/// NumPy's rule as it is usually told: by kind, and then by size.
fn result_type(a: ScalarType, b: ScalarType) -> ScalarType {
    let (small, large) = if (a.is_float(), a.size()) <= (b.is_float(), b.size()) { (a, b) } else { (b, a) };
    match () {
        () if a == b || b == Bool => a,
        () if a == Bool => b,
        () if small.is_float() => {
            if small.size() == large.size() {
                F32
            } else {
                large
            }
        }
        () if large.is_float() => {
            if small.size() < large.size() {
                large
            } else if small.size() == 2 {
                F32
            } else {
                F64
            }
        }
        () if small.size() < large.size() && (large.is_signed() || !small.is_signed()) => large,
        () => [I16, I32, I64, F64][large.size().ilog2() as usize],
    }
}

fn working(ty: ScalarType) -> ScalarType {
    if ty.is_half() { F32 } else { ty }
}

fn limits(ty: ScalarType) -> [i128; 2] {
    if ty == Bool { [0, 1] } else { ty.ends().map(|end| ty.rank(end)) }
}

/// As `convert` gives it.
fn converted(number: Number, to: ScalarType) -> Number {
    match number {
        _ if to == Bool => Whole((number != Whole(0) && number != Real(0.0)).into()),
        Whole(whole) if to == F32 => Real((whole as f32).into()),
        // The bits that an `f64` drops still decide a half's tie.
        Whole(whole) if to.is_half() && whole.abs() >> 53 != 0 => {
            Real(to.round((whole >> 12 << 12 | i128::from(whole & 0xfff != 0) << 12) as f64))
        }
        Whole(whole) if to.is_float() => Real(to.round(whole as f64)),
        Real(real) if to.is_float() => Real(to.round(real)),
        Whole(whole) => Whole(whole.clamp(limits(to)[0], limits(to)[1])),
        Real(real) => converted(Whole(real as i128), to),
    }
}

fn number_of(ty: ScalarType, bits: u64) -> Number {
    if ty.is_float() { Real(ty.decode(bits)) } else { Whole(ty.rank(bits)) }
}

fn bits_of(number: Number, to: ScalarType) -> u64 {
    match converted(number, to) {
        Whole(whole) => whole as u64 & to.all_ones(),
        Real(real) => to.encode(real),
    }
}

/// The bits that `convert` gives.
pub(crate) fn conversion(from: ScalarType, to: ScalarType, bits: u64) -> u64 {
    bits_of(number_of(from, bits), to)
}

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

pub(crate) struct Oracle<'a> {
    pub types: &'a [ScalarType],
    /// Whether an `f32` subnormal has been met, which a device may take as zero.
    pub met_subnormal: Cell<bool>,
}

impl Oracle<'_> {
    /// The type in which `name` takes its operands, and the one that it gives. `None` if it takes no such.
    fn signature(&self, name: &str, operands: &[Tree]) -> Option<[ScalarType; 2]> {
        let operands = if name == "where" { &operands[1..] } else { operands };
        let typed = operands.iter().filter(|own| !matches!(own, Tree::Integer(_) | Tree::Float(_)));
        let mut ty = typed
            .map(|own| self.type_of(own))
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .reduce(result_type)?;
        for operand in operands {
            ty = match *operand {
                Tree::Float(_) if !ty.is_float() => F64,
                Tree::Integer(_) if ty == Bool => I64,
                _ => ty,
            };
        }
        let is_outside = |own: &Tree| matches!(*own, Tree::Integer(own) if converted(Whole(own.into()), ty) != Whole(own.into()));
        Some(match name {
            _ if COMPARISONS.contains(&name) || name == "isnan" || name == "isfinite" => [ty, Bool],
            _ if !ty.is_float() && name != "/" && operands.iter().any(is_outside) => return None,
            "-" | "neg" if ty == Bool => return None,
            "&" | "|" | "xor" | "~" | "popcount" if ty.is_float() => return None,
            "**" if ty.is_float() || matches!(operands[1], Tree::Integer(..0)) => return None,
            "**" if ty == Bool => [I8; 2],
            "popcount" => [ty, U8],
            "/" if !ty.is_float() => [F64; 2],
            "sqrt" if !ty.is_float() => [result_type(ty, F16); 2],
            _ => [ty; 2],
        })
    }

    pub fn type_of(&self, tree: &Tree) -> Option<ScalarType> {
        match tree {
            Tree::Input(input) => Some(self.types[*input]),
            Tree::Index(_) | Tree::Integer(_) => Some(I64),
            Tree::Float(_) => Some(F64),
            Tree::Cast(ty, operand) => self.type_of(operand).map(|_| *ty),
            Tree::Apply(name, operands) => {
                self.type_of(&operands[0]).and(self.signature(name, operands)).map(|[_, ty]| ty)
            }
        }
    }

    /// Whether any part of `tree` computes in a type, and with a function, for which `test` holds.
    pub fn computes(&self, tree: &Tree, test: &dyn Fn(&str, ScalarType) -> bool) -> bool {
        match tree {
            Tree::Apply(name, operands) => {
                self.signature(name, operands).is_some_and(|[ty, _]| test(name, working(ty)))
                    || operands.iter().any(|own| self.computes(own, test))
            }
            Tree::Cast(ty, operand) => test("cast", *ty) || self.computes(operand, test),
            _ => false,
        }
    }

    /// The bits of `tree` in the type `to`, at the element whose inputs and indices these are.
    pub fn bits(&self, tree: &Tree, to: ScalarType, inputs: &[u64], indices: &[usize]) -> u64 {
        bits_of(self.noted(converted(self.value(tree, inputs, indices), to)), to)
    }

    fn noted(&self, number: Number) -> Number {
        if matches!(number, Real(real) if real != 0.0 && real.abs() < f32::MIN_POSITIVE.into()) {
            self.met_subnormal.set(true);
        }
        number
    }

    fn value(&self, tree: &Tree, inputs: &[u64], indices: &[usize]) -> Number {
        self.noted(match tree {
            Tree::Input(input) => number_of(self.types[*input], inputs[*input]),
            Tree::Index(axis) => Whole(indices[*axis] as i128),
            Tree::Integer(integer) => Whole((*integer).into()),
            Tree::Float(float) => Real(*float),
            Tree::Cast(ty, operand) => converted(self.value(operand, inputs, indices), *ty),
            Tree::Apply(name, operands) => {
                let [ty, result] = self.signature(name, operands).expect("the tree has a type");
                let given = Vec::from_iter(operands.iter().map(|own| self.value(own, inputs, indices)));
                let is_comparison = COMPARISONS.contains(name);
                let operand = |place: usize| match (given[place], &operands[place]) {
                    _ if is_comparison && given.iter().all(|own| matches!(own, Whole(_))) => given[place],
                    (number, Tree::Integer(_) | Tree::Float(_)) if is_comparison => {
                        self.noted(converted(number, ty))
                    }
                    (number, _) => self.noted(converted(number, working(ty))),
                };
                let (a, b) = (operand(0), operand(operands.len() - 1));
                match (*name, a, b) {
                    ("where", ..) => {
                        if converted(given[0], Bool) == Whole(1) {
                            operand(1)
                        } else {
                            b
                        }
                    }
                    _ if is_comparison => Whole(
                        [a < b, a <= b, a > b, a >= b, a == b, a != b]
                            [COMPARISONS.iter().take_while(|own| *own != name).count()]
                        .into(),
                    ),
                    (_, Whole(a), Whole(b)) if ty == Bool => converted(
                        Whole(if *name == "~" { 1 - a } else { on_integers(name, a, b, ty) }),
                        result,
                    ),
                    (_, Whole(a), Whole(b)) => {
                        number_of(result, on_integers(name, a, b, ty) as u64 & result.all_ones())
                    }
                    (_, Real(a), Real(b)) => converted(Real(on_floats(name, a, b)), working(result)),
                    _ => unreachable!("operands are converted to one type"),
                }
            }
        })
    }
}

fn on_integers(name: &str, a: i128, b: i128, ty: ScalarType) -> i128 {
    match name {
        "+" => a + b,
        "-" => a - b,
        "*" | "square" => a.wrapping_mul(b),
        "**" if b < 0 && a.abs() != 1 => 0,
        "**" => (0..64).rev().fold(1i128, |power, bit| {
            power.wrapping_mul(power).wrapping_mul(if b.abs() >> bit & 1 == 1 { a } else { 1 })
        }),
        "min" => a.min(b),
        "max" => a.max(b),
        "&" => a & b,
        "|" => a | b,
        "xor" => a ^ b,
        "~" => !a,
        "neg" => -a,
        "abs" => a.abs(),
        "popcount" => (a as u64 & ty.all_ones()).count_ones().into(),
        "isnan" => 0,
        "isfinite" => 1,
        _ => a,
    }
}

/// Rounding these twice, to `f64` and then to `f32`, gives what rounding once does.
fn on_floats(name: &str, a: f64, b: f64) -> f64 {
    match name {
        "+" => a + b,
        "-" => a - b,
        "*" | "square" => a * b,
        "/" => a / b,
        "min" | "max" if a.is_nan() || b.is_nan() => f64::NAN,
        "min" => std::cmp::min_by(a, b, f64::total_cmp),
        "max" => std::cmp::max_by(a, b, f64::total_cmp),
        "neg" => -a,
        "abs" => a.abs(),
        "sqrt" => a.sqrt(),
        "floor" => libm::floor(a),
        "ceil" => libm::ceil(a),
        "round" => libm::rint(a),
        "trunc" => libm::trunc(a),
        "isnan" => a.is_nan().into(),
        _ => a.is_finite().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_and_conversions_are_numpys() {
        use ScalarType::{BF16, U16, U64};
        let pairs =
            [(U8, I8), (U16, I32), (U64, I8), (I16, F16), (I32, F32), (U8, BF16), (F16, BF16), (Bool, I8)];
        assert_eq!(pairs.map(|(a, b)| result_type(a, b)), [I16, I32, F64, F32, F64, BF16, F32, I8]);
        // Just over halfway between two bf16, by a bit that an f64 lacks.
        assert_eq!(
            conversion(U64, BF16, (1 << 60) + (1 << 52) + 1),
            BF16.encode(2f64.powi(60) + 2f64.powi(53))
        );
    }
}
