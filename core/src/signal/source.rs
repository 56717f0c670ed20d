//! The two ends of a job: an expression with a shape, and an array with the expression that is stored in it.

use crate::expr::bound::{Bound, settle};
use crate::expr::term::{Leaf, Term};
use crate::{Array, Element, ElementType, Engine, Error, Expr, Result, ScalarType};

/// An expression whose arrays all broadcast to its shape, and belong to the engine.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) expr: Expr,
    pub(super) shape: Vec<usize>,
    pub(super) element: ElementType,
}

impl From<&Array> for Source {
    fn from(array: &Array) -> Self {
        Self { expr: array.expr(), shape: array.shape().into(), element: array.element() }
    }
}

/// The precision in which SciPy transforms numbers of this type.
pub(super) fn precision_for(scalar: ScalarType) -> ScalarType {
    if scalar == ScalarType::F32 || scalar.is_half() { ScalarType::F32 } else { ScalarType::F64 }
}

impl Source {
    pub(super) fn new(engine: &Engine, what: &'static str, expr: Expr) -> Result<Self> {
        let Bound { shape, element, .. } = Bound::new(&expr.0, &[], None, engine.queue())?;
        match element {
            ElementType::Vector2(_) => Err(Error::WrongType { what, actual: element }),
            _ if shape.is_empty() => Err(Error::InvalidArgument(format!("{what} has no axis"))),
            _ => Ok(Self { expr, shape, element }),
        }
    }

    pub(super) fn is_real(&self) -> bool {
        self.element.components() == 1
    }

    pub(super) fn map(&self, element: ElementType, function: impl FnOnce(Expr) -> Expr) -> Self {
        Self { expr: function(self.expr.clone()).cast(element), shape: self.shape.clone(), element }
    }

    /// With leading axes of one element, up to this many in all.
    pub(super) fn with_rank(mut self, rank: usize) -> Self {
        let added = rank.saturating_sub(self.shape.len());
        for term in &mut self.expr.0 {
            if let Term::Leaf(Leaf::Index(Some(axis))) = term {
                *axis += added;
            }
        }
        self.shape.splice(..0, std::iter::repeat_n(1, added));
        self
    }

    fn arrays(&mut self) -> impl Iterator<Item = &mut Array> {
        self.expr.0.iter_mut().filter_map(|term| match term {
            Term::Leaf(Leaf::Array(array)) => Some(array),
            _ => None,
        })
    }

    /// Whether its largest array runs along another axis in memory.
    pub(super) fn is_strided(&self, axis: usize) -> bool {
        let mut own = self.clone();
        let largest = own.arrays().max_by_key(|array| array.span().byte_range().len());
        largest.and_then(|array| array.broadcast(&self.shape).ok()).is_some_and(|array| {
            let step = |axis: usize| array.strides()[axis].unsigned_abs();
            (0..self.shape.len()).any(|other| self.shape[other] > 1 && (1..step(axis)).contains(&step(other)))
        })
    }

    /// Refuses an array that shares memory with `output`, unless it is the very same and `may_be_same`.
    pub(super) fn apart_from(mut self, engine: &Engine, output: &Array, may_be_same: bool) -> Result<Self> {
        let may_be_same = may_be_same && self.shape == output.shape();
        for array in self.arrays() {
            if !array.span().overlaps(output.span()) || may_be_same && array.is_same(output) {
                continue;
            } else if array.may_overlap(output) {
                return Err(Error::Overlap { what: "the output" });
            }
            // They interleave, and a backend takes only spans that are apart.
            *array = engine.arrays().duplicate(array)?;
        }
        Ok(self)
    }
}

/// `expr`, with `value` wherever it has [`Expr::value`].
pub(super) fn substituted(expr: &Expr, value: &Expr) -> Expr {
    let terms =
        |term| if term == &Term::Leaf(Leaf::Value) { &value.0[..] } else { std::slice::from_ref(term) };
    Expr(expr.0.iter().flat_map(terms).cloned().collect())
}

/// Where results go.
pub(super) struct Sink {
    pub(super) array: Array,
    /// What is stored for each result, if not itself.
    pub(super) store: Option<Source>,
}

impl From<&Array> for Sink {
    fn from(array: &Array) -> Self {
        Self { array: array.clone(), store: None }
    }
}

impl Sink {
    /// The type that `store` gives for results of the type `value`, or else `to`. It also checks that the expression
    /// suits this shape.
    pub(super) fn element(
        engine: &Engine,
        store: Option<&Expr>,
        (value, shape): (ElementType, &[usize]),
        to: Option<ElementType>,
    ) -> Result<ElementType> {
        let (expression, element, _) = settle(&store.unwrap_or(&Expr::value()).0, to, |leaf| match leaf {
            Leaf::Array(array) => {
                array.span().expect_owner(engine.queue().owner())?;
                array.broadcast(shape).map(|_| array.element())
            }
            &Leaf::Index(Some(axis)) if axis >= shape.len() => Err(Error::InvalidArgument(format!(
                "results of shape {shape:?} have no index along axis {axis}"
            ))),
            Leaf::Index(_) => Ok(i64::TYPE),
            Leaf::Value | Leaf::Argument(_) => Ok(value),
        })?;
        expression.formula.require(engine.info()).map(|()| element)
    }

    /// For results of this type and shape, in `output` or else in a new row-major array.
    pub(super) fn new(
        engine: &Engine,
        store: Option<&Expr>,
        (value, shape): (ElementType, &[usize]),
        output: Option<&Array>,
    ) -> Result<Self> {
        let element = Self::element(engine, store, (value, shape), output.map(Array::element))?;
        let array = match output {
            Some(output) if output.shape() != shape => {
                return Err(Error::InvalidArgument(format!(
                    "the output has the shape {:?}, and the results have {shape:?}",
                    output.shape()
                )));
            }
            Some(output) => output.expect_writable(engine.queue()).map(|()| output.clone())?,
            None => engine.arrays().unwritten(element, shape)?,
        };
        let store = store.map(|expr| Source { expr: expr.clone(), shape: shape.into(), element });
        Ok(Self { store: store.map(|store| store.apart_from(engine, &array, true)).transpose()?, array })
    }

    /// Whether it takes such results as they are, and so can hold those of an earlier pass too.
    pub(super) fn holds(&self, element: ElementType, shape: &[usize]) -> bool {
        self.store.is_none() && self.array.element() == element && self.array.shape() == shape
    }
}
