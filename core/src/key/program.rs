//! An expression whose types are settled: a list of steps, each of which uses earlier ones.

use crate::ScalarType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
}

/// The type of a step's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Known to lie in this range, which has at most 2⁶⁴ values, each less than 2⁶⁴ from zero. So
    /// arithmetic that wraps at 64 bits loses nothing.
    Integer {
        least: i128,
        greatest: i128,
    },
    Float(ScalarType),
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
    pub(super) fn fits(self, bits: u32) -> bool {
        let Self::Integer { least, greatest } = self else { return true };
        [greatest.abs_diff(least), greatest.unsigned_abs(), least.unsigned_abs()]
            .iter()
            .all(|size| size >> bits == 0)
    }

    /// The greatest rank of a value that is not NaN.
    pub(super) fn last_rank(self) -> u64 {
        match self {
            Self::Integer { least, greatest } => (greatest - least) as u64,
            Self::Float(float) => float.last_rank(),
            Self::Truth => 1,
        }
    }
}

/// Operands are positions in the list. Those of one operation are both integers, or one float type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    /// A component of the only or left element (0), or of the right (1).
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

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub(super) operation: Operation,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) struct Program {
    /// The type of the elements' components.
    pub(super) scalar: ScalarType,
    pub(super) steps: Vec<Step>,
    /// The steps that give a key's parts, the most significant first; or a condition's truth.
    pub(super) results: Vec<usize>,
}

impl Program {
    pub(super) fn kind(&self, step: usize) -> Kind {
        self.steps[step].kind
    }

    pub(super) fn reads(&self, wanted: usize) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step.operation, Operation::Load { component, .. } if component == wanted))
    }
}
