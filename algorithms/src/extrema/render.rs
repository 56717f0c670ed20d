//! Writes an order as the functions that `score.h` asks for.

use wavelane_core::formula::Expression;
use wavelane_core::{ElementType, Form, Order};

use crate::expr::render::{bits, literal, steps};

/// How many constants reach a kernel as an argument. Any others are part of its source.
pub(super) const CONSTANTS: usize = 16;

const ONE_ELEMENT: &str = "(element a, Constants constants)";
const TWO_ELEMENTS: &str = "(element a, element b, Constants constants)";

/// Defines either `KEY_RANK` and `key_rank`, or `precedes` and `counts_as_nan`.
pub(super) fn render(order: &Order) -> String {
    let element = order.element();
    match order.form() {
        Form::Key(expression, widths) if is_one_rank(order) => Key { expression, widths }.as_one_rank(),
        Form::Key(expression, widths) => Key { expression, widths }.by_parts(),
        Form::Condition(expression) => {
            let truth = format!("v{} != 0", expression.formula.results[0]);
            nan_test(element, |component| expression.formula.reads(component))
                + &function(expression, &format!("bool precedes{TWO_ELEMENTS}"), &truth)
        }
        // The compiler's messages count lines from the caller's first.
        Form::Source(body) => {
            format!(
                "{}FUNCTION bool precedes{TWO_ELEMENTS} {{\n#line 1\n{body}\n}}\n",
                nan_test(element, |_| true)
            )
        }
    }
}

/// Whether the order is a key whose parts fit one 64-bit rank.
pub(super) fn is_one_rank(order: &Order) -> bool {
    matches!(order.form(), Form::Key(_, widths) if widths.iter().sum::<u32>() <= 64)
}

struct Key<'a> {
    expression: &'a Expression,
    widths: &'a [u32],
}

impl Key<'_> {
    /// Each part's rank, the greatest that is not a NaN's, and whether there are NaNs.
    fn parts(&self) -> impl Iterator<Item = (String, u64, bool)> {
        let formula = &self.expression.formula;
        formula.results.iter().zip(self.widths).map(|(&step, width)| match formula.scalar(step) {
            float if float.is_float() => (format!("{}_rank(v{step})", float.name()), float.last_rank(), true),
            _ => (format!("v{step}"), u64::MAX >> (64 - width), false),
        })
    }

    fn nan_tests(&self) -> Vec<String> {
        self.parts()
            .filter(|part| part.2)
            .map(|(rank, last, _)| format!("{rank} > {}", literal(last)))
            .collect()
    }

    fn as_one_rank(&self) -> String {
        let (word, nans) =
            (if self.widths.iter().sum::<u32>() > 32 { "u64" } else { "u32" }, self.nan_tests());
        let parts = self
            .parts()
            .zip(self.widths)
            .map(|((rank, last, _), width)| (format!("({word}){rank}"), last, width));
        let joined = parts.reduce(|(high, high_last, _), (low, last, width)| {
            (format!("({high} << {width} | {low})"), high_last << width | last, width)
        });
        let (mut packed, last, _) = joined.expect("a key has a part");
        if self.widths.len() > 1 && !nans.is_empty() {
            packed = format!("{} ? ~({word})0 : {packed}", any(&nans));
        }
        format!(
            "#define KEY_RANK {word}\n#define LAST_KEY_RANK (({word}){})\n#define KEY_MAY_BE_NAN {}\n{}",
            literal(last),
            u8::from(!nans.is_empty()),
            function(self.expression, &format!("{word} key_rank{ONE_ELEMENT}"), &packed),
        )
    }

    fn by_parts(&self) -> String {
        let mut text =
            function(self.expression, &format!("bool counts_as_nan{ONE_ELEMENT}"), &any(&self.nan_tests()));
        let mut decisions = String::new();
        for (place, (rank, ..)) in self.parts().enumerate() {
            text += &function(self.expression, &format!("u64 key_part_{place}{ONE_ELEMENT}"), &rank);
            let [a, b] = ["a", "b"].map(|side| format!("key_part_{place}({side}, constants)"));
            decisions += &format!("    if ({a} != {b}) return {a} < {b};\n");
        }
        format!("{text}FUNCTION bool precedes{TWO_ELEMENTS} {{\n{decisions}    return false;\n}}\n")
    }
}

fn function(Expression { formula, constants }: &Expression, signature: &str, result: &str) -> String {
    let load = |side: usize, component| component_bits(formula.inputs[side], side, component);
    let constant =
        |slot| if slot < CONSTANTS { format!("constants.bits[{slot}]") } else { literal(constants[slot]) };
    format!("FUNCTION {signature} {{\n{}    return {result};\n}}\n", steps(formula, load, constant))
}

fn component_bits(element: ElementType, side: usize, component: usize) -> String {
    let field = if element.components() == 1 { "" } else { [".x", ".y"][component] };
    bits(element.scalar(), &format!("{}{field}", ["a", "b"][side]))
}

fn nan_test(element: ElementType, is_read: impl Fn(usize) -> bool) -> String {
    let test = |component| format!("is_nan(rank_of({}))", component_bits(element, 0, component));
    let tests = Vec::from_iter((0..element.components()).filter(|&component| is_read(component)).map(test));
    format!("FUNCTION bool counts_as_nan{ONE_ELEMENT} {{\n    return {};\n}}\n", any(&tests))
}

fn any(tests: &[String]) -> String {
    if tests.is_empty() { "false".into() } else { tests.join(" || ") }
}
