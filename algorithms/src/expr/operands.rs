//! The host's side of `operands.h`: an expression's inputs as a kernel's arguments, for any kernel that reads one.

use wavelane_core::formula::{self, Formula, Operation};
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

    fn numbers(&self) -> usize {
        let is_constant = |step: &&formula::Step| matches!(step.operation, Operation::Constant(_));
        2 * self.axes
            + self.operands.len() * (self.axes + 1)
            + self.formula.steps.iter().filter(is_constant).count()
    }

    /// Adds `operands.h` for loads of up to `packet` elements, and
    /// `u64x2 evaluate(const Operands *operands, Loaded loaded, u32 lane)`, which gives the bits of each result.
    pub(crate) fn include(&self, source: KernelSource, packet: usize, machine: &Machine) -> KernelSource {
        let each = |text: &dyn Fn(usize, (usize, Step)) -> String| {
            Vec::from_iter(self.operands.iter().enumerate().map(|(k, &operand)| text(k, operand)))
        };
        let table = |value: fn((usize, Step)) -> usize| {
            format!("({}0u)", each(&|k, own| format!("(k) == {k} ? {}u : ", value(own))).concat())
        };
        let formula = &self.formula;
        let load = |input: usize, component| {
            format!("COMPONENT({input}, {component}, {})", formula.inputs[input].scalar().size())
        };
        let steps = render::steps(formula, load, |slot| format!("CONSTANT({slot})"));
        let [x, y] = [0, 1].map(|part| {
            formula
                .results
                .get(part)
                .map_or("0".into(), |&step| render::bits(formula.scalar(step), &format!("v{step}")))
        });
        render::include_functions(source, machine)
            .define("AXES", self.axes)
            .define("OPERANDS", self.operands.len())
            .define("INPUTS", formula.inputs.len())
            .define("NUMBERS", self.numbers())
            .define("WORDS", WORDS)
            .define("PACKET", packet)
            .define("SIZE_OF(k)", table(|(size, _)| size))
            .define("STEP_OF(k)", table(|(_, step)| (step as usize).min(Step::Any as usize)))
            .define("IS_POSITION(k)", table(|(_, step)| (step == Step::Position).into()))
            .define("MEMORY", each(&|k, _| format!("memory{k}")).join(", "))
            .define("MEMORY_PARAMETERS", each(&|k, _| format!("GLOBAL const u8 *memory{k}")).join(", "))
            .include(POSITION_ALONG)
            .include(include_str!("operands.h"))
            .include(&format!(
                "FUNCTION u64x2 evaluate(const Operands *operands, Loaded loaded, u32 lane) {{\n{steps}    return make_u64x2({x}, {y});\n}}\n"
            ))
    }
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
        let (mut numbers, mut memory) = (Vec::with_capacity(WORDS), Vec::new());
        numbers.extend(values.lengths.iter().flat_map(|&len| [len as u64, u64::MAX / len as u64]));
        for own in values.operands.iter().chain(output) {
            let (start, size) =
                own.memory.as_ref().map_or((0, 1), |view| (view.offset(), view.element().size() as u64));
            numbers.push((start + own.first) as u64 * size);
            numbers.extend(own.strides.iter().map(|&stride| (stride as u64).wrapping_mul(size)));
            memory.push(own.memory.as_ref().map(|view| program.bind(view.allocation())).unwrap_or_default());
        }
        if memory.is_empty() {
            numbers.resize(numbers.len() + 1 + values.lengths.len(), 0);
            memory.push(Ptr::default());
        }
        numbers.extend(&values.expression.constants);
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
