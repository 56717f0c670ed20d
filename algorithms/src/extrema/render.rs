//! Writes an order in the kernel dialect. Only numbers and fixed names reach the text.

use wavelane_core::expression::{Arithmetic, Expression, Form, Kind, Operation};
use wavelane_core::{Order, ScalarType};

/// How many float constants reach a kernel as an argument. Any others are part of its source.
pub(super) const CONSTANTS: usize = 8;
const ONE_ELEMENT: &str = "(element a, Constants constants)";
const TWO_ELEMENTS: &str = "(element a, element b, Constants constants)";

/// Defines either `KEY_RANK` and `key_rank`, or `precedes` and `counts_as_nan`.
pub(super) fn render(order: &Order) -> String {
    let components = order.element().components();
    match order.form() {
        Form::Key(expression) => Renderer::new(expression, components).key(),
        Form::Condition(expression) => Renderer::new(expression, components).condition(),
        Form::Source(body) => source(body, order.element().scalar(), components),
    }
}

/// Whether the order is a key whose parts fit one 64-bit rank.
pub(super) fn is_one_rank(order: &Order) -> bool {
    matches!(order.form(), Form::Key(key) if key.results.iter().map(|&part| rank_bits(key.kind(part))).sum::<u32>() <= 64)
}

fn rank_bits(kind: Kind) -> u32 {
    kind.last_rank().max(1).ilog2() + 1
}

struct Renderer<'a> {
    expression: &'a Expression,
    components: usize,
    /// The width at which integers wrap. 32 bits are quicker, where they are enough.
    bits: u32,
}

impl<'a> Renderer<'a> {
    fn new(expression: &'a Expression, components: usize) -> Self {
        let narrow = expression.scalar.size() <= 4 && expression.steps.iter().all(|step| step.kind.fits(32));
        Self { expression, components, bits: if narrow { 32 } else { 64 } }
    }

    /// A key as one rank where its parts fit 64 bits, and otherwise as a comparison.
    fn key(&self) -> String {
        let parts = &self.expression.results;
        let last = |part: usize| self.expression.kind(part).last_rank();
        let width = |part: usize| rank_bits(self.expression.kind(part));
        let floats = parts.iter().filter(|&&part| matches!(self.expression.kind(part), Kind::Float(_)));
        let nans: Vec<String> =
            floats.map(|&part| format!("{} > {}", self.rank(part), literal(last(part)))).collect();
        let total: u32 = parts.iter().map(|&part| width(part)).sum();
        if total > 64 {
            return self.key_by_parts(&nans);
        }
        let rank = if total > 32 { "u64" } else { "u32" };
        let (mut packed, mut last_packed) = (format!("({rank}){}", self.rank(parts[0])), last(parts[0]));
        for &part in &parts[1..] {
            packed = format!("({packed} << {} | ({rank}){})", width(part), self.rank(part));
            last_packed = last_packed << width(part) | last(part);
        }
        if parts.len() > 1 && !nans.is_empty() {
            packed = format!("{} ? ~({rank})0 : {packed}", any(&nans));
        }
        format!(
            "#define KEY_RANK {rank}\n#define LAST_KEY_RANK (({rank}){})\n#define KEY_MAY_BE_NAN {}\n{}",
            literal(last_packed),
            u8::from(!nans.is_empty()),
            self.function(&format!("{rank} key_rank{ONE_ELEMENT}"), &packed),
        )
    }

    fn key_by_parts(&self, nans: &[String]) -> String {
        let (mut text, mut decisions) =
            (self.function(&format!("bool counts_as_nan{ONE_ELEMENT}"), &any(nans)), String::new());
        for (place, &part) in self.expression.results.iter().enumerate() {
            text += &self.function(&format!("u64 key_part_{place}{ONE_ELEMENT}"), &self.rank(part));
            let [a, b] = ["a", "b"].map(|side| format!("key_part_{place}({side}, constants)"));
            decisions += &format!("    if ({a} != {b}) return {a} < {b};\n");
        }
        format!("{text}FUNCTION bool precedes{TWO_ELEMENTS} {{\n{decisions}    return false;\n}}\n")
    }

    fn condition(&self) -> String {
        let read = (0..self.components).filter(|&component| self.expression.reads(component));
        nan_test(self.expression.scalar, self.components, read)
            + &self.function(
                &format!("bool precedes{TWO_ELEMENTS}"),
                &format!("v{}", self.expression.results[0]),
            )
    }

    fn function(&self, signature: &str, result: &str) -> String {
        let (mut text, mut constants) = (format!("FUNCTION {signature} {{\n"), 0..CONSTANTS);
        for (place, step) in self.expression.steps.iter().enumerate() {
            let name = self.type_name(step.kind);
            let value = match (step.operation, step.kind) {
                (Operation::Constant(bits), Kind::Float(float)) => {
                    let bits =
                        constants.next().map_or(literal(bits), |slot| format!("constants.bits[{slot}]"));
                    format!("{name}_from_bits((u{}){bits})", 8 * float.size())
                }
                (operation, kind) => self.value(operation, kind),
            };
            text += &format!("    const {name} v{place} = {value};\n");
        }
        format!("{text}    return {result};\n}}\n")
    }

    fn type_name(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::Integer { .. } if self.bits == 32 => "u32",
            Kind::Integer { .. } => "u64",
            Kind::Float(float) => float.name(),
            Kind::Truth => "bool",
        }
    }

    fn wrapped(&self, integer: i128) -> String {
        format!("(u{}){}", self.bits, literal(integer as u64))
    }

    fn rank(&self, step: usize) -> String {
        match self.expression.kind(step) {
            Kind::Integer { least, .. } => format!("(v{step} - {})", self.wrapped(least)),
            kind => format!("{}_rank(v{step})", self.type_name(kind)),
        }
    }

    fn is_negative(&self, step: usize) -> String {
        match self.expression.kind(step) {
            Kind::Integer { least, .. } if least < 0 => {
                format!("({} < {})", self.rank(step), self.wrapped(-least))
            }
            _ => "false".into(),
        }
    }

    fn value(&self, operation: Operation, kind: Kind) -> String {
        let name = self.type_name(kind);
        let is_float = |step: usize| matches!(self.expression.kind(step), Kind::Float(_));
        match operation {
            Operation::Load { side, component } => {
                format!("({name}){}{}", ["a", "b"][side], field(self.components, component))
            }
            Operation::Constant(bits) => self.wrapped(bits.into()),
            Operation::ToFloat(a) if is_float(a) => format!("({name})v{a}"),
            Operation::ToFloat(a) => format!("{} ? -({name})(0 - v{a}) : ({name})v{a}", self.is_negative(a)),
            Operation::Abs(a) if is_float(a) => format!("{name}_magnitude(v{a})"),
            Operation::Abs(a) => format!("{} ? 0 - v{a} : v{a}", self.is_negative(a)),
            Operation::Neg(a) if is_float(a) => format!("{name}_negated(v{a})"),
            Operation::Neg(a) => format!("0 - v{a}"),
            Operation::CountOnes(a) => {
                format!(
                    "count_ones_u{}(v{a} & {})",
                    self.bits,
                    self.wrapped(self.expression.scalar.all_bits().into())
                )
            }
            Operation::Length(a, b) => format!("length_of(v{a}, v{b})"),
            Operation::Arithmetic(Arithmetic::Add, a, b) => format!("v{a} + v{b}"),
            Operation::Arithmetic(Arithmetic::Sub, a, b) => format!("v{a} - v{b}"),
            Operation::Arithmetic(Arithmetic::Mul, a, b) => format!("v{a} * v{b}"),
            Operation::Arithmetic(Arithmetic::Div, a, b) => format!("v{a} / v{b}"),
            Operation::Less(a, b) if is_float(a) => {
                format!("{}_less(v{a}, v{b})", self.type_name(self.expression.kind(a)))
            }
            Operation::Equal(a, b) if is_float(a) => {
                format!("{}_equal(v{a}, v{b})", self.type_name(self.expression.kind(a)))
            }
            Operation::Less(a, b) => {
                format!("{0} != {1} ? {0} : v{a} < v{b}", self.is_negative(a), self.is_negative(b))
            }
            Operation::Equal(a, b) => {
                format!("{} == {} && v{a} == v{b}", self.is_negative(a), self.is_negative(b))
            }
            Operation::And(a, b) => format!("v{a} && v{b}"),
            Operation::Or(a, b) => format!("v{a} || v{b}"),
            Operation::Not(a) => format!("!v{a}"),
        }
    }
}

/// A caller's own comparison. The compiler's messages count lines from its first.
fn source(body: &str, scalar: ScalarType, components: usize) -> String {
    let nan_test = nan_test(scalar, components, 0..components);
    format!("{nan_test}FUNCTION bool precedes{TWO_ELEMENTS} {{\n#line 1\n{body}\n}}\n")
}

fn nan_test(scalar: ScalarType, components: usize, read: impl Iterator<Item = usize>) -> String {
    let test = |component| {
        format!("{}_rank(a{}) > {}", scalar.name(), field(components, component), literal(scalar.last_rank()))
    };
    let tests: Vec<String> = read.filter(|_| scalar.is_float()).map(test).collect();
    format!("FUNCTION bool counts_as_nan{ONE_ELEMENT} {{\n    return {};\n}}\n", any(&tests))
}

fn any(tests: &[String]) -> String {
    if tests.is_empty() { "false".into() } else { tests.join(" || ") }
}

fn field(components: usize, component: usize) -> &'static str {
    if components == 1 { "" } else { [".x", ".y"][component] }
}

/// The dialects differ in their suffixes for 64-bit constants.
fn literal(bits: u64) -> String {
    match bits >> 32 {
        0 => format!("{bits:#x}u"),
        high => format!("((u64){high:#x}u << 32 | {:#x}u)", bits as u32),
    }
}
