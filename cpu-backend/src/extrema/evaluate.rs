//! Evaluates an expression on the host, a step at a time over a batch of elements.

use wavelane_core::expression::{Arithmetic, Expression, Kind, Operation, Step};
use wavelane_core::{Complex, Real, ScalarType};

/// One step's results for a batch: floats' bits, integers wrapped to 64 bits, or 0 and 1.
pub(super) type Column = Vec<u64>;

/// A float type, as a column holds it.
trait Bits: Real {
    fn decode(bits: u64) -> Self;
    fn encode(self) -> u64;
}

impl Bits for f32 {
    fn decode(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    fn encode(self) -> u64 {
        self.to_bits().into()
    }
}

impl Bits for f64 {
    fn decode(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    fn encode(self) -> u64 {
        self.to_bits()
    }
}

fn map(column: &[u64], operation: impl Fn(u64) -> u64) -> Column {
    column.iter().map(|&value| operation(value)).collect()
}

fn zip(first: &[u64], second: &[u64], operation: impl Fn(u64, u64) -> u64) -> Column {
    first.iter().zip(second).map(|(&a, &b)| operation(a, b)).collect()
}

pub(super) struct Interpreter<'a>(pub(super) &'a Expression);

impl Interpreter<'_> {
    /// Every step's column for `len` elements. `load` gives the bits of a side's component.
    pub(super) fn evaluate(&self, len: usize, load: impl Fn(usize, usize) -> Column) -> Vec<Column> {
        let mut columns = Vec::with_capacity(self.0.steps.len());
        for &step in &self.0.steps {
            columns.push(match step.operation {
                Operation::Load { side, component } if self.0.scalar.is_float() => load(side, component),
                Operation::Load { side, component } => {
                    let scalar = self.0.scalar;
                    map(&load(side, component), |bits| scalar.integer_of_rank(scalar.rank_of(bits)) as u64)
                }
                Operation::Constant(bits) => vec![bits; len],
                _ => self.compute(step, &columns),
            });
        }
        columns
    }

    /// Turns a step's column into ranks.
    pub(super) fn ranks(&self, step: usize, columns: &[Column]) -> Column {
        match self.0.kind(step) {
            Kind::Integer { least, .. } => map(&columns[step], |value| value.wrapping_sub(least as u64)),
            Kind::Float(ScalarType::F32) => map(&columns[step], |bits| ScalarType::F32.rank_of(bits)),
            Kind::Float(_) => map(&columns[step], |bits| ScalarType::F64.rank_of(bits)),
            Kind::Truth => columns[step].clone(),
        }
    }

    /// Recovers the whole value of an integer step from its wrapped one.
    fn unwrapped(&self, step: usize) -> impl Fn(u64) -> i128 {
        let least = if let Kind::Integer { least, .. } = self.0.kind(step) { least } else { 0 };
        move |value| least + i128::from(value.wrapping_sub(least as u64))
    }

    fn compute(&self, Step { operation, kind }: Step, columns: &[Column]) -> Column {
        let working = match operation {
            Operation::Less(operand, _) | Operation::Equal(operand, _) => self.0.kind(operand),
            _ => kind,
        };
        match working {
            Kind::Float(ScalarType::F32) => self.on_floats(operation, columns, |integer| integer as f32),
            Kind::Float(_) => self.on_floats(operation, columns, |integer| integer as f64),
            _ => self.on_integers(operation, columns),
        }
    }

    fn on_floats<F: Bits>(&self, operation: Operation, columns: &[Column], nearest: fn(i128) -> F) -> Column {
        macro_rules! each {
            ($a:ident, $b:ident => $result:expr) => {
                zip(&columns[$a], &columns[$b], |$a, $b| {
                    let ($a, $b) = (F::decode($a), F::decode($b));
                    $result
                })
            };
        }
        let sign = 1 << (8 * size_of::<F>() - 1);
        match operation {
            Operation::ToFloat(a) => match self.0.kind(a) {
                Kind::Float(ScalarType::F32) => {
                    map(&columns[a], |bits| F::nearest(f32::decode(bits).into()).encode())
                }
                Kind::Float(_) => map(&columns[a], |bits| F::nearest(f64::decode(bits)).encode()),
                _ => map(&columns[a], |value| nearest(self.unwrapped(a)(value)).encode()),
            },
            Operation::Abs(a) => map(&columns[a], |bits| bits & !sign),
            Operation::Neg(a) => map(&columns[a], |bits| bits ^ sign),
            Operation::Length(a, b) => each!(a, b => Complex::new(a, b).abs_scaled().encode()),
            Operation::Arithmetic(Arithmetic::Add, a, b) => each!(a, b => (a + b).encode()),
            Operation::Arithmetic(Arithmetic::Sub, a, b) => each!(a, b => (a - b).encode()),
            Operation::Arithmetic(Arithmetic::Mul, a, b) => each!(a, b => (a * b).encode()),
            Operation::Arithmetic(Arithmetic::Div, a, b) => each!(a, b => (a / b).encode()),
            Operation::Less(a, b) => each!(a, b => (a < b).into()),
            Operation::Equal(a, b) => each!(a, b => (a == b).into()),
            _ => unreachable!("typing gives {operation:?} no float"),
        }
    }

    fn on_integers(&self, operation: Operation, columns: &[Column]) -> Column {
        match operation {
            Operation::Abs(a) => map(&columns[a], |value| self.unwrapped(a)(value).unsigned_abs() as u64),
            Operation::Neg(a) => map(&columns[a], u64::wrapping_neg),
            Operation::CountOnes(a) => {
                map(&columns[a], |value| (value & self.0.scalar.all_bits()).count_ones().into())
            }
            Operation::Arithmetic(Arithmetic::Add, a, b) => zip(&columns[a], &columns[b], u64::wrapping_add),
            Operation::Arithmetic(Arithmetic::Sub, a, b) => zip(&columns[a], &columns[b], u64::wrapping_sub),
            Operation::Arithmetic(Arithmetic::Mul, a, b) => zip(&columns[a], &columns[b], u64::wrapping_mul),
            Operation::Less(a, b) | Operation::Equal(a, b) => {
                let (first, second) = (self.unwrapped(a), self.unwrapped(b));
                let less = matches!(operation, Operation::Less(..));
                zip(&columns[a], &columns[b], |a, b| {
                    if less { first(a) < second(b) } else { first(a) == second(b) }.into()
                })
            }
            Operation::And(a, b) => zip(&columns[a], &columns[b], |a, b| a & b),
            Operation::Or(a, b) => zip(&columns[a], &columns[b], |a, b| a | b),
            Operation::Not(a) => map(&columns[a], |truth| truth ^ 1),
            _ => unreachable!("typing gives {operation:?} no integer"),
        }
    }
}
