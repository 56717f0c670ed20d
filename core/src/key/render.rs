//! Writes a program in the kernel dialect. Only numbers and fixed names reach the text.

use super::program::{Arithmetic, Kind, Operation, Program};
use crate::{Order, ScalarType};

const ONE_ELEMENT: &str = "(element a, Constants constants)";
const TWO_ELEMENTS: &str = "(element a, element b, Constants constants)";

pub(super) struct Renderer<'a> {
    program: &'a Program,
    components: usize,
    /// The width at which integers wrap. 32 bits are quicker, where they are enough.
    bits: u32,
}

impl<'a> Renderer<'a> {
    pub(super) fn new(program: &'a Program, components: usize) -> Self {
        let narrow = program.scalar.size() <= 4 && program.steps.iter().all(|step| step.kind.fits(32));
        Self { program, components, bits: if narrow { 32 } else { 64 } }
    }

    /// A key as one rank where its parts fit 64 bits, and otherwise as a comparison.
    pub(super) fn key(&self) -> String {
        let parts = &self.program.results;
        let last = |part: usize| self.program.kind(part).last_rank();
        let width = |part: usize| last(part).max(1).ilog2() + 1;
        let floats = parts.iter().filter(|&&part| matches!(self.program.kind(part), Kind::Float(_)));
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
        for (place, &part) in self.program.results.iter().enumerate() {
            text += &self.function(&format!("u64 key_part_{place}{ONE_ELEMENT}"), &self.rank(part));
            let [a, b] = ["a", "b"].map(|side| format!("key_part_{place}({side}, constants)"));
            decisions += &format!("    if ({a} != {b}) return {a} < {b};\n");
        }
        format!("{text}FUNCTION bool precedes{TWO_ELEMENTS} {{\n{decisions}    return false;\n}}\n")
    }

    pub(super) fn condition(&self) -> String {
        let read = (0..self.components).filter(|&component| self.program.reads(component));
        nan_test(self.program.scalar, self.components, read)
            + &self
                .function(&format!("bool precedes{TWO_ELEMENTS}"), &format!("v{}", self.program.results[0]))
    }

    fn function(&self, signature: &str, result: &str) -> String {
        let (mut text, mut constants) = (format!("FUNCTION {signature} {{\n"), 0..Order::CONSTANTS);
        for (place, step) in self.program.steps.iter().enumerate() {
            let name = self.type_name(step.kind);
            let value = match (step.operation, step.kind) {
                (Operation::Constant(bits), Kind::Float(float)) => {
                    let bits =
                        constants.next().map_or(literal(bits), |slot| format!("constants.bits[{slot}]"));
                    format!("{name}_from_bits((u{}){bits})", 8 * float.size())
                }
                (operation, kind) => self.expression(operation, kind),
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
        match self.program.kind(step) {
            Kind::Integer { least, .. } => format!("(v{step} - {})", self.wrapped(least)),
            kind => format!("{}_rank(v{step})", self.type_name(kind)),
        }
    }

    fn is_negative(&self, step: usize) -> String {
        match self.program.kind(step) {
            Kind::Integer { least, .. } if least < 0 => {
                format!("({} < {})", self.rank(step), self.wrapped(-least))
            }
            _ => "false".into(),
        }
    }

    fn expression(&self, operation: Operation, kind: Kind) -> String {
        let name = self.type_name(kind);
        let is_float = |step: usize| matches!(self.program.kind(step), Kind::Float(_));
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
                    self.wrapped(self.program.scalar.all_bits().into())
                )
            }
            Operation::Length(a, b) => format!("length_of(v{a}, v{b})"),
            Operation::Arithmetic(Arithmetic::Add, a, b) => format!("v{a} + v{b}"),
            Operation::Arithmetic(Arithmetic::Sub, a, b) => format!("v{a} - v{b}"),
            Operation::Arithmetic(Arithmetic::Mul, a, b) => format!("v{a} * v{b}"),
            Operation::Arithmetic(Arithmetic::Div, a, b) => format!("v{a} / v{b}"),
            Operation::Less(a, b) if is_float(a) => {
                format!("{}_less(v{a}, v{b})", self.type_name(self.program.kind(a)))
            }
            Operation::Equal(a, b) if is_float(a) => {
                format!("{}_equal(v{a}, v{b})", self.type_name(self.program.kind(a)))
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
pub(super) fn source(body: &str, scalar: ScalarType, components: usize) -> String {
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
