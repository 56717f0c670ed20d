//! Writes a formula in the kernel dialect. Only numbers and fixed names reach the text.

use wavelane_core::KernelSource;
use wavelane_core::ScalarType::{self, Bool, F32, F64};
use wavelane_core::formula::{Binary, Formula, Operation, Step, Unary};

use crate::primitives::{half, rank};
use crate::tuning::Machine;

/// Adds `functions.h`, and what that needs.
pub(crate) fn include_functions(source: KernelSource, machine: &Machine) -> KernelSource {
    half::include(rank::include_widening(source, machine)).include(include_str!("functions.h"))
}

/// Statements that give each step a variable: `v0`, `v1` and so on.
///
/// `load` names the bits of an input's component, and `constant` those of a constant.
pub(crate) fn steps(
    formula: &Formula,
    load: impl Fn(usize, usize) -> String,
    constant: impl Fn(usize) -> String,
) -> String {
    let statement = |(place, &Step { operation, scalar }): (usize, &Step)| {
        let value = match operation {
            Operation::Load { input, component } if scalar == Bool => {
                format!("{} != 0", load(input, component))
            }
            Operation::Load { input, component } => from_bits(scalar, &load(input, component)),
            Operation::Constant(slot) => from_bits(scalar, &constant(slot)),
            Operation::Literal(bits) => from_bits(scalar, &literal(bits)),
            Operation::Unary(function, a) => unary(function, &format!("v{a}"), formula.scalar(a), scalar),
            Operation::Binary(function, a, b) => {
                binary(function, &format!("v{a}"), &format!("v{b}"), formula.scalar(a))
            }
            Operation::Select(condition, a, b) => format!("v{condition} != 0 ? v{a} : v{b}"),
        };
        format!("    const {0} v{place} = ({0})({value});\n", held_as(scalar))
    };
    formula.steps.iter().enumerate().map(statement).collect()
}

/// The body of a function that gives the bits of each result, as a `u64x2`. The arguments are those of [`steps`].
pub(crate) fn body(
    formula: &Formula,
    load: impl Fn(usize, usize) -> String,
    constant: impl Fn(usize) -> String,
) -> String {
    let [x, y] = [0, 1].map(|part| {
        formula.results.get(part).map_or("0".into(), |&step| bits(formula.scalar(step), &format!("v{step}")))
    });
    format!("{{\n{}    return make_u64x2({x}, {y});\n}}\n", steps(formula, load, constant))
}

/// How many constants a call gives it.
pub(crate) fn constants(formula: &Formula) -> usize {
    formula.steps.iter().filter(|step| matches!(step.operation, Operation::Constant(_))).count()
}

/// A half is held as its bits, and a `bool` as 0 or 1.
fn held_as(scalar: ScalarType) -> &'static str {
    if scalar.is_half() || scalar == Bool { "u32" } else { scalar.name() }
}

fn from_bits(scalar: ScalarType, bits: &str) -> String {
    if scalar.is_real() {
        format!("{}_from_bits((u{}){bits})", scalar.name(), 8 * scalar.size())
    } else {
        bits.into()
    }
}

/// The bits of `value`, with zeros above them.
pub(crate) fn bits(scalar: ScalarType, value: &str) -> String {
    if scalar.is_real() {
        format!("{}_bits({value})", scalar.name())
    } else {
        format!("(u{}){value}", 8 * scalar.size())
    }
}

/// The dialects differ in their suffixes for 64-bit constants.
pub(crate) fn literal(bits: u64) -> String {
    match bits >> 32 {
        0 => format!("{bits:#x}u"),
        high => format!("((u64){high:#x}u << 32 | {:#x}u)", bits as u32),
    }
}

/// The type in which an integer's arithmetic wraps, where a signed one's would be undefined.
fn word(scalar: ScalarType) -> &'static str {
    if scalar.size() == 8 { "u64" } else { "u32" }
}

fn unary(function: Unary, a: &str, from: ScalarType, to: ScalarType) -> String {
    let (name, word) = (from.name(), word(from));
    let math = |function: &str| format!("{name}_math({function})({a})");
    match function {
        Unary::Convert => convert(a, from, to),
        Unary::Wrap => a.into(),
        Unary::RoundToOdd => format!("{name}_to_odd({a})"),
        Unary::PowerOfTwo => format!("{name}_two_to((i32){a})"),
        Unary::CountOnes => format!("count_ones_{word}({})", bits(from, a)),
        Unary::Neg if from.is_float() => format!("{name}_negated({a})"),
        Unary::Neg => format!("0 - ({word}){a}"),
        Unary::Not if from == Bool => format!("{a} ^ 1"),
        Unary::Not => format!("~({word}){a}"),
        Unary::Abs if from.is_float() => format!("{name}_magnitude({a})"),
        // As a choice, it would become an instruction that Oclgrind lacks.
        Unary::Abs => format!("min(({word}){a}, 0 - ({word}){a})"),
        Unary::Sqrt => format!("sqrt({a})"),
        Unary::Floor => math("floor"),
        Unary::Ceil => math("ceil"),
        Unary::Round => math("rint"),
        Unary::Trunc => math("trunc"),
        Unary::Exp => math("exp"),
        Unary::Log => math("log"),
        Unary::Log10 => math("log10"),
        Unary::Sin => math("sin"),
        Unary::Cos => math("cos"),
        Unary::Tanh => math("tanh"),
    }
}

fn convert(a: &str, from: ScalarType, to: ScalarType) -> String {
    if from.is_half() || to.is_half() {
        return format!("{}_to_{}({a})", from.name(), to.name());
    } else if (from, to) == (F32, F64) {
        return format!("widened(f32_bits({a}))");
    } else if to.is_float() {
        return a.into();
    }
    // C leaves a float outside the integer's range undefined. Both ends here are powers of two, and so exact.
    let [least, greatest] = [0, to.last_rank()].map(|rank| to.integer_of_rank(rank));
    let [floor, ceiling] =
        [least, greatest + 1].map(|end| from_bits(from, &literal(from.bits_of(end as f64))));
    let [least, greatest] = [least, greatest].map(|end| format!("({}){}", to.name(), literal(end as u64)));
    format!("{a} != {a} ? 0 : {a} <= {floor} ? {least} : {a} >= {ceiling} ? {greatest} : ({}){a}", to.name())
}

fn binary(function: Binary, a: &str, b: &str, scalar: ScalarType) -> String {
    let (name, is_float, word) = (scalar.name(), scalar.is_float(), word(scalar));
    let call = |function: &str| format!("{name}_{function}({a}, {b})");
    let infix = |sign: &str| format!("{a} {sign} {b}");
    let arithmetic =
        |sign: &str| if is_float { infix(sign) } else { format!("({word}){a} {sign} ({word}){b}") };
    let test = |function: &str, sign: &str| if is_float { call(function) } else { infix(sign) };
    match function {
        Binary::Add => arithmetic("+"),
        Binary::Sub => arithmetic("-"),
        Binary::Mul => arithmetic("*"),
        Binary::Div => infix("/"),
        Binary::Min if is_float => call("min"),
        Binary::Max if is_float => call("max"),
        Binary::Min => format!("{a} < {b} ? {a} : {b}"),
        Binary::Max => format!("{a} < {b} ? {b} : {a}"),
        // A square is correctly rounded even where its exponent comes from an array.
        Binary::Pow if is_float => format!("{b} == 2 ? {a} * {a} : {}", call("math(pow)")),
        Binary::Pow if scalar.is_signed() => format!("signed_power({a}, {b})"),
        Binary::Pow => format!("integer_power({a}, {b})"),
        Binary::Atan2 => call("math(atan2)"),
        Binary::Length => call("length"),
        Binary::Exponent => call("exponent"),
        Binary::Less => test("less", "<"),
        Binary::LessEqual => test("less_equal", "<="),
        Binary::Equal => test("equal", "=="),
        Binary::And => infix("&"),
        Binary::Or => infix("|"),
        Binary::Xor => infix("^"),
    }
}

/// Roughly how many instructions an element takes, which bounds how far a kernel is unrolled.
pub(crate) fn cost(formula: &Formula) -> usize {
    let cost = |step: &Step| match step.operation {
        Operation::Load { .. } | Operation::Constant(_) | Operation::Literal(_) => 0,
        Operation::Unary(Unary::Sin | Unary::Cos, _) | Operation::Binary(Binary::Pow | Binary::Atan2, ..) => {
            60
        }
        Operation::Unary(Unary::Exp | Unary::Log | Unary::Log10 | Unary::Tanh, _)
        | Operation::Binary(Binary::Length, ..) => 20,
        Operation::Unary(Unary::Sqrt, _) | Operation::Binary(Binary::Div, ..) => 10,
        _ => 1,
    };
    formula.steps.iter().map(cost).sum::<usize>().max(1)
}
