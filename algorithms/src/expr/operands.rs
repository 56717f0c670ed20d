//! The host's side of `operands.h`: an expression's inputs as a kernel's arguments, for any kernel that reads one.

use wavelane_core::formula::Formula;
use wavelane_core::{Fused, KernelSource, Operand, Result};

use super::render;
use crate::kernel::arguments::{Arguments, Parameter};
use crate::kernel::header::{Field, Header};
use crate::kernel::{Kernels, Ptr};
use crate::primitives::POSITION_ALONG;
use crate::primitives::constants::{self, WORDS, Words};
use crate::program::Program;
use crate::tuning::Machine;

/// How an operand moves along the innermost axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Stays,
    Contiguous,
    /// By a stride that is an argument.
    Any,
    /// Likewise, and it has no memory.
    Position,
}

/// All that the source of an expression's reading depends on.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Reader {
    pub(crate) formula: Formula,
    pub(crate) axes: usize,
    /// The element's size and the step of each input, and then of any output.
    pub(crate) operands: Vec<(usize, Step)>,
}

impl Reader {
    /// `step_of` is asked about those that have memory.
    pub(crate) fn new<'a>(
        values: &'a Fused,
        output: Option<&'a Operand>,
        step_of: impl Fn(&Operand) -> Step,
    ) -> Self {
        let describe = |own: &Operand| {
            own.memory.as_ref().map_or((8, Step::Position), |memory| (memory.element().size(), step_of(own)))
        };
        let mut operands = Vec::from_iter(values.operands.iter().chain(output).map(describe));
        // C has no empty arrays.
        operands.resize(operands.len().max(1), (8, Step::Position));
        Self { formula: values.expression.formula.clone(), axes: values.lengths.len(), operands }
    }

    /// The bytes that one element of each input takes, with each counted as `least` at the least.
    pub(crate) fn input_bytes(&self, least: usize) -> usize {
        self.operands[..self.formula.inputs.len()]
            .iter()
            .map(|&(size, _)| size.max(least))
            .sum::<usize>()
            .max(least)
    }

    /// Whether its inputs or its steps need more registers than a thread usually has.
    pub(crate) fn is_large(&self) -> bool {
        self.input_bytes(4) > 32 || self.numbers() > WORDS || render::cost(&self.formula) > 50
    }

    fn constants(&self) -> usize {
        render::constants(&self.formula)
    }

    fn numbers(&self) -> usize {
        numbers(self.axes, self.operands.len(), self.constants())
    }

    /// Adds `inputs.h` for loads of up to `packet` elements, and
    /// `u64x2 evaluate(const Operands *operands, Loaded loaded, u32 lane)`, which gives the bits of each result.
    pub(crate) fn include(&self, source: KernelSource, packet: usize, machine: &Machine) -> KernelSource {
        let formula = &self.formula;
        let load = |input: usize, component| {
            format!("COMPONENT({input}, {component}, {})", formula.inputs[input].scalar().size())
        };
        let body = render::body(formula, load, |slot| format!("CONSTANT({slot})"));
        include(source, self.axes, &self.operands, self.constants(), |_| false, machine)
            .define("INPUTS", formula.inputs.len())
            .define("PACKET", packet)
            .include(include_str!("inputs.h"))
            .include(&format!(
                "FUNCTION u64x2 evaluate(const Operands *operands, Loaded loaded, u32 lane) {body}"
            ))
    }
}

fn numbers(axes: usize, operands: usize, constants: usize) -> usize {
    2 * axes + operands * (axes + 1) + constants
}

/// The body of a macro of `k` that gives the `k`th of `values`, and folds away once `k` is known.
pub(crate) fn lookup(values: impl IntoIterator<Item = usize>) -> String {
    let choices = values.into_iter().enumerate().map(|(k, value)| format!("(k) == {k} ? {value}u : "));
    format!("({}0u)", choices.collect::<String>())
}

/// Adds `operands.h` for elements of these sizes and steps. Nothing writes an operand that `is_restricted`.
pub(crate) fn include(
    source: KernelSource,
    axes: usize,
    operands: &[(usize, Step)],
    constants: usize,
    is_restricted: impl Fn(usize) -> bool,
    machine: &Machine,
) -> KernelSource {
    let each = |text: &dyn Fn(usize) -> String| Vec::from_iter((0..operands.len()).map(text)).join(", ");
    let parameter =
        |k| format!("GLOBAL const u8 *{}memory{k}", if is_restricted(k) { "RESTRICT " } else { "" });
    render::include_functions(source, machine)
        .define("AXES", axes)
        .define("OPERANDS", operands.len())
        .define("NUMBERS", numbers(axes, operands.len(), constants))
        .define("WORDS", WORDS)
        .define("SIZE_OF(k)", lookup(operands.iter().map(|&(size, _)| size)))
        .define(
            "STEP_OF(k)",
            lookup(operands.iter().map(|&(_, step)| (step as usize).min(Step::Any as usize))),
        )
        .define("IS_POSITION(k)", lookup(operands.iter().map(|&(_, step)| (step == Step::Position).into())))
        .define("MEMORY", each(&|k| format!("memory{k}")))
        .define("MEMORY_PARAMETERS", each(&parameter))
        .include(POSITION_ALONG)
        .include(include_str!("operands.h"))
}

/// The arguments from which `DECLARE_OPERANDS` fills its struct. Numbers that do not fit the first lie in the table.
#[derive(Clone)]
pub(crate) struct Operands {
    words: Words,
    table: Ptr<u64>,
    memory: Vec<Ptr<u8>>,
}

impl Operands {
    /// For the [`Reader`] of the same `values` and `output`.
    pub(crate) fn new(
        program: &mut Program,
        kernels: &Kernels,
        values: &Fused,
        output: Option<&Operand>,
    ) -> Result<Self> {
        let operands = values.operands.iter().chain(output);
        Self::of(program, kernels, &values.lengths, operands, &values.expression.constants)
    }

    /// For any operands with a stride for each of `lengths`.
    pub(crate) fn of<'a>(
        program: &mut Program,
        kernels: &Kernels,
        lengths: &[usize],
        operands: impl Iterator<Item = &'a Operand>,
        constants: &[u64],
    ) -> Result<Self> {
        let (mut numbers, mut memory) = (Vec::with_capacity(WORDS), Vec::new());
        numbers.extend(lengths.iter().flat_map(|&len| [len as u64, u64::MAX / len as u64]));
        for own in operands {
            let (start, size) =
                own.memory.as_ref().map_or((0, 1), |view| (view.offset(), view.element().size() as u64));
            numbers.push((start.wrapping_add(own.first) as u64).wrapping_mul(size));
            numbers.extend(own.strides.iter().map(|&stride| (stride as u64).wrapping_mul(size)));
            memory.push(own.memory.as_ref().map(|view| program.bind(view.allocation())).unwrap_or_default());
        }
        if memory.is_empty() {
            numbers.resize(numbers.len() + 1 + lengths.len(), 0);
            memory.push(Ptr::default());
        }
        numbers.extend(constants);
        let (first, rest) = numbers.split_at(numbers.len().min(WORDS));
        let table = if rest.is_empty() { Ptr::default() } else { constants::table(program, kernels, rest)? };
        Ok(Self { words: Words::of(first), table, memory })
    }
}

impl Parameter for Operands {
    fn declare(_: &Field, header: &mut Header) {
        Words::declare(&Field { name: "words", ..Field::default() }, header);
        Ptr::<u64>::declare(&Field { name: "table", ..Field::default() }, header);
        header.add_parameter("MEMORY_PARAMETERS".into());
    }

    fn bind(self, arguments: &mut Arguments) {
        self.words.bind(arguments);
        self.table.bind(arguments);
        self.memory.into_iter().for_each(|memory| memory.bind(arguments));
    }
}
