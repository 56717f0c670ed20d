//! For a backend: a key or condition whose types are settled, as a list of steps.
//!
//! Operands are positions in the list, and always earlier ones. Those of one operation are both
//! integers, or of one float type.

use crate::ScalarType;

/// How an [`Order`](crate::Order) compares.
#[derive(Clone, Debug)]
pub enum Form {
    /// By the ranks of the results, the most significant first.
    Key(Expression),
    /// The left element comes first if the only result is true.
    Condition(Expression),
    /// By the body given to [`Search::from_device_source`](crate::Search::from_device_source).
    Source(String),
}

/// The steps of a key or condition.
#[derive(Clone, Debug)]
pub struct Expression {
    /// The type of the elements' components.
    pub scalar: ScalarType,
    /// Each uses only earlier ones.
    pub steps: Vec<Step>,
    /// The steps that give a key's parts, or a condition's truth.
    pub results: Vec<usize>,
}

impl Expression {
    /// The type of the step at this position, which must be in the list.
    pub fn kind(&self, step: usize) -> Kind {
        self.steps[step].kind
    }

    /// Whether any step loads this component.
    pub fn reads(&self, wanted: usize) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step.operation, Operation::Load { component, .. } if component == wanted))
    }
}

/// One operation, with the type of its result.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Step {
    /// What it computes.
    pub operation: Operation,
    /// What that gives.
    pub kind: Kind,
}

/// What a step computes. Each is the [`Key`](crate::Key) or [`Condition`](crate::Condition) method of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the methods say what each does")]
pub enum Operation {
    /// A component of the only or left element (side 0), or of the right (1).
    Load {
        side: usize,
        component: usize,
    },
    /// A float's bits, or an integer wrapped to 64 bits.
    Constant(u64),
    ToFloat(usize),
    Abs(usize),
    Neg(usize),
    CountOnes(usize),
    Length(usize, usize),
    Arithmetic(Arithmetic, usize, usize),
    Less(usize, usize),
    Equal(usize, usize),
    And(usize, usize),
    Or(usize, usize),
    Not(usize),
}

/// One of the four operators. Only floats are divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the operator trait of its name")]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
}

/// The type of a step's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Known to lie in a range of at most 2⁶⁴ values, each less than 2⁶⁴ from zero. So arithmetic
    /// that wraps at 64 bits loses nothing.
    Integer {
        /// The least that it can be.
        least: i128,
        /// The greatest.
        greatest: i128,
    },
    /// `f32` or `f64`.
    Float(ScalarType),
    /// True or false.
    Truth,
}

impl Kind {
    pub(super) fn of(scalar: ScalarType) -> Self {
        if scalar.is_float() {
            return Self::Float(scalar);
        }
        Self::Integer {
            least: scalar.integer_of_rank(0),
            greatest: scalar.integer_of_rank(scalar.last_rank()),
        }
    }

    /// Whether arithmetic that wraps at this many bits is exact for it.
    pub fn fits(self, bits: u32) -> bool {
        let Self::Integer { least, greatest } = self else { return true };
        [greatest.abs_diff(least), greatest.unsigned_abs(), least.unsigned_abs()]
            .iter()
            .all(|size| size >> bits == 0)
    }

    /// The greatest rank of a value that is not NaN.
    pub fn last_rank(self) -> u64 {
        match self {
            Self::Integer { least, greatest } => (greatest - least) as u64,
            Self::Float(float) => float.last_rank(),
            Self::Truth => 1,
        }
    }
}
