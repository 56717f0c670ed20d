//! For a backend: an expression whose types are settled, as a list of steps on plain numbers.
//!
//! Complex numbers have become their parts, and halves are only loaded, converted to and from `f32`, and stored.

use crate::{DeviceInfo, ElementType, Result, ScalarType};

/// A formula, and the values that this call gives its constants.
#[derive(Clone, Debug)]
pub struct Expression {
    /// All that a kernel's source depends on.
    pub formula: Formula,
    /// The bits of each [`Operation::Constant`].
    pub constants: Vec<u64>,
}

/// The steps of an expression.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula {
    /// The type of each input.
    pub inputs: Vec<ElementType>,
    /// Their operands are positions in this list, and always earlier ones.
    pub steps: Vec<Step>,
    /// The steps that give an element's components, a key's parts or a condition's truth.
    pub results: Vec<usize>,
}

impl Formula {
    /// The type of the step at this position, which must be in the list.
    pub fn scalar(&self, step: usize) -> ScalarType {
        self.steps[step].scalar
    }

    pub(crate) fn require(&self, device: &DeviceInfo) -> Result<()> {
        self.steps.iter().try_for_each(|step| device.require(ElementType::Scalar(step.scalar)))
    }

    /// Whether any step loads this component of an input.
    pub fn reads(&self, wanted: usize) -> bool {
        let reads =
            |step: &Step| matches!(step.operation, Operation::Load { component, .. } if component == wanted);
        self.steps.iter().any(reads)
    }
}

/// One operation, with the type of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// What it computes.
    pub operation: Operation,
    /// What that gives. A `bool` is 0 or 1.
    pub scalar: ScalarType,
}

/// What a step computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A part of an input's element.
    Load {
        /// Its position among the inputs.
        input: usize,
        /// 1 for an imaginary part.
        component: usize,
    },
    /// The constant at this position, which may differ from call to call.
    Constant(usize),
    /// The number with these bits.
    Literal(u64),
    /// A function of one step.
    Unary(Unary, usize),
    /// A function of two steps of one type.
    Binary(Binary, usize, usize),
    /// The second step where the first is true, and elsewhere the third.
    Select(usize, usize, usize),
}

impl Operation {
    /// The steps that it uses.
    pub fn operands(mut self) -> impl Iterator<Item = usize> {
        self.operands_mut().map(|operand| operand.copied()).into_iter().flatten()
    }

    pub(super) fn operands_mut(&mut self) -> [Option<&mut usize>; 3] {
        match self {
            Self::Load { .. } | Self::Constant(_) | Self::Literal(_) => [None, None, None],
            Self::Unary(_, a) => [Some(a), None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        }
    }
}

/// A function of one number. Those with no description are the [`Expr`](crate::Expr) methods of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the methods say what each does")]
pub enum Unary {
    /// To or from a float, by the rule of [`Engine::convert`](crate::Engine::convert). Neither side is a `bool`.
    Convert,
    /// An integer or a `bool` as an integer of the step's type, modulo its range.
    Wrap,
    /// An `f64` or a `u64` as the `f32` beside it whose last bit is set, unless one equals it. A half that is
    /// rounded from that has been rounded only once.
    RoundToOdd,
    /// Two to a whole power that gives a normal number.
    PowerOfTwo,
    /// The count has the operand's type.
    CountOnes,
    Neg,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Trunc,
    Sqrt,
    Exp,
    Log,
    Log10,
    Sin,
    Cos,
    Tanh,
}

/// A function of two numbers. Those with no description are the [`Expr`](crate::Expr) methods of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the methods say what each does")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Of floats alone.
    Div,
    Min,
    Max,
    Pow,
    Atan2,
    /// [`Complex::abs_scaled`](crate::Complex::abs_scaled) of the two parts.
    Length,
    /// The larger float's exponent, as a float, kept so that two to it and to its negative are normal.
    Exponent,
    Less,
    LessEqual,
    Equal,
    And,
    Or,
    Xor,
}

impl Binary {
    /// Whether it gives a `bool`, and not its operands' type.
    pub fn compares(self) -> bool {
        matches!(self, Self::Less | Self::LessEqual | Self::Equal)
    }
}
