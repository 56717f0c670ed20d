//! An expression that has met its arrays: its type, its shape, and each operand's strides in that shape.

use std::ops::Range;

use super::formula::Expression;
use super::fused::{Fused, Operand, plain_input};
use super::term::{Function, Leaf, Term};
use super::typing::{Typer, Value};
use crate::array::{count, row_major};
use crate::error::at_most;
use crate::{Array, Element, ElementType, Error, Queue, Result};

const MOST_TERMS: u128 = 1024;
/// OpenCL promises a kernel only 1,024 bytes of arguments.
const MOST_LEAVES: u128 = 60;

#[derive(Clone)]
pub(crate) struct Bound {
    pub(crate) expression: Expression,
    pub(crate) element: ElementType,
    pub(crate) shape: Vec<usize>,
    /// Each input, with a stride for each axis of the shape.
    pub(crate) operands: Vec<Operand>,
}

/// Settles the types of `terms`, whose results become `to` if that is given. It also lists the inputs.
pub(crate) fn settle(
    terms: &[Term],
    to: Option<ElementType>,
    mut type_of: impl FnMut(&Leaf) -> Result<ElementType>,
) -> Result<(Expression, ElementType, Vec<Leaf>)> {
    at_most("an expression in terms", terms.len() as u128, MOST_TERMS)?;
    let (mut typer, mut leaves, mut inputs) = (Typer::new(None), Vec::new(), Vec::new());
    let mut value = typer.run(terms, |leaf| {
        let input = leaves.iter().position(|known| known == leaf).unwrap_or(leaves.len());
        if input == leaves.len() {
            at_most("an expression in arrays and indices", input as u128 + 1, MOST_LEAVES)?;
            inputs.push(type_of(leaf)?);
            leaves.push(leaf.clone());
        }
        Ok((input, inputs[input]))
    })?;
    if let Some(to) = to {
        value = typer.apply(Function::Cast(to), &[value])?;
    }
    let element =
        if let Value::Typed(element, _) = value { element } else { typer.common(&[value.clone()])? };
    let results = typer.parts(&value, element.scalar())?[..element.components()].to_vec();
    Ok((typer.steps.finish(inputs, results), element, leaves))
}

/// The shape that all of `shapes` broadcast to.
pub(crate) fn joint_shape<'a>(shapes: impl Iterator<Item = &'a [usize]>) -> Result<Vec<usize>> {
    let mut joint = Vec::new();
    for shape in shapes {
        let pairs = || joint.iter().rev().zip(shape.iter().rev());
        if pairs().any(|(&a, &b)| a != b && a != 1 && b != 1) {
            return Err(Error::InvalidArgument(format!(
                "the shapes {joint:?} and {shape:?} do not broadcast together"
            )));
        }
        joint.splice(..0, std::iter::repeat_n(1, shape.len().saturating_sub(joint.len())));
        let ones = joint.iter_mut().rev().zip(shape.iter().rev()).filter(|(own, _)| **own == 1);
        ones.for_each(|(own, &len)| *own = len);
    }
    count(&joint).map(|_| joint)
}

fn array_of<'a>(leaf: &'a Leaf, arguments: &[&'a Array]) -> Option<&'a Array> {
    match leaf {
        Leaf::Array(array) => Some(array),
        Leaf::Argument(position) => arguments.get(*position).copied(),
        _ => None,
    }
}

impl Bound {
    /// With an `output`, it takes that array's type and shape. Each [`Leaf::Argument`] is one of `arguments`.
    pub(crate) fn new(
        terms: &[Term],
        arguments: &[&Array],
        output: Option<&Array>,
        queue: &dyn Queue,
    ) -> Result<Self> {
        let unbound =
            || Error::InvalidArgument("`Expr::value` has a meaning only in a key or a store".into());
        let (expression, element, leaves) = settle(terms, output.map(Array::element), |leaf| match leaf {
            Leaf::Array(array) => Ok(array.element()),
            Leaf::Index(_) => Ok(i64::TYPE),
            Leaf::Argument(position) => {
                arguments.get(*position).map(|array| array.element()).ok_or_else(unbound)
            }
            Leaf::Value => Err(unbound()),
        })?;
        expression.formula.require(queue.info())?;

        let array_of = |leaf| array_of(leaf, arguments);
        let joint = || joint_shape(leaves.iter().filter_map(array_of).map(Array::shape));
        let shape = output.map_or_else(joint, |output| Ok(output.shape().to_vec()))?;
        let position = |strides| Ok(Operand { memory: None, first: 0, strides });
        let operand = |leaf| match (array_of(leaf), leaf) {
            (Some(array), _) => {
                array.span().expect_owner(queue.owner())?;
                if array.shape() == shape {
                    Ok(Operand::of(array))
                } else {
                    Ok(Operand::of(&array.broadcast(&shape)?))
                }
            }
            (_, &Leaf::Index(Some(axis))) if axis >= shape.len() => Err(Error::InvalidArgument(format!(
                "an expression of shape {shape:?} has no index along axis {axis}"
            ))),
            (_, &Leaf::Index(Some(own))) => {
                position((0..shape.len()).map(|axis| (axis == own).into()).collect())
            }
            _ => position(row_major(&shape)),
        };
        let operands = leaves.iter().map(operand).collect::<Result<_>>()?;
        Ok(Self { expression, element, shape, operands })
    }

    /// The input at this position, if it is an array.
    pub(crate) fn array(&self, position: usize) -> Result<Option<Array>> {
        let Operand { memory, first, strides } = &self.operands[position];
        memory.as_ref().map(|memory| Array::strided(memory, *first, &self.shape, strides)).transpose()
    }

    /// The array whose elements these are, if there is nothing to compute.
    pub(crate) fn plain(&self) -> Result<Option<Array>> {
        let array = plain_input(&self.expression).map_or(Ok(None), |input| self.array(input))?;
        Ok(array.filter(|array| array.element() == self.element))
    }

    /// `axes` from the one along which the largest array runs in memory, and otherwise from the last.
    pub(crate) fn memory_order(&self, axes: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
        let mut order = Vec::from_iter(axes.rev());
        if let Some(Operand { strides, .. }) = Operand::largest(&self.operands) {
            // An axis that it does not run along keeps its place.
            let is_free = |axis: &usize| self.shape[*axis] > 1 && strides[*axis] != 0;
            let mut sorted = Vec::from_iter(order.iter().copied().filter(is_free));
            sorted.sort_by_key(|&axis| strides[axis].unsigned_abs());
            order.iter_mut().filter(|axis| is_free(axis)).zip(sorted).for_each(|(place, axis)| *place = axis);
        }
        order
    }

    fn start_at(&mut self, axis: usize, index: usize) {
        self.operands
            .iter_mut()
            .for_each(|own| own.first = own.first.wrapping_add_signed(index as isize * own.strides[axis]));
    }

    /// The elements whose index along `axis` is in `range`, which is not empty.
    pub(crate) fn slice(&self, axis: usize, range: Range<usize>) -> Self {
        let mut part = self.clone();
        part.start_at(axis, range.start);
        part.shape[axis] = range.len();
        part
    }

    /// Walks `axis`, which is not empty, from its end.
    pub(crate) fn reverse(&mut self, axis: usize) {
        self.start_at(axis, self.shape[axis] - 1);
        self.operands.iter_mut().for_each(|own| own.strides[axis] *= -1);
    }

    /// With the axes of each of `runs` in turn, from the innermost, and joined wherever one continues the last for
    /// every operand. Each run keeps an axis at the least. It also says how many the first has.
    pub(crate) fn arranged(self, runs: &[&[usize]]) -> (Fused, usize) {
        let mut operands = self.operands;
        let (mut axes, mut lengths, mut inner) = (Vec::<Option<usize>>::new(), Vec::new(), None);
        for run in runs {
            let start = axes.len();
            for &axis in run.iter().filter(|&&axis| self.shape[axis] > 1) {
                let continues = |last: usize, len: usize| {
                    operands
                        .iter()
                        .all(|own| own.strides[last].checked_mul(len as isize) == Some(own.strides[axis]))
                };
                match (axes[start..].last(), lengths.last_mut()) {
                    (Some(&Some(last)), Some(len)) if continues(last, *len) => *len *= self.shape[axis],
                    _ => {
                        axes.push(Some(axis));
                        lengths.push(self.shape[axis]);
                    }
                }
            }
            axes.resize(axes.len().max(start + 1), None);
            lengths.resize(axes.len(), 1);
            inner.get_or_insert(axes.len());
        }
        for operand in &mut operands {
            operand.strides = axes.iter().map(|axis| axis.map_or(1, |axis| operand.strides[axis])).collect();
        }
        (Fused { expression: self.expression, element: self.element, lengths, operands }, inner.unwrap_or(0))
    }
}

impl Operand {
    pub(crate) fn of(array: &Array) -> Self {
        Self { memory: Some(array.span().clone()), first: array.first(), strides: array.strides().to_vec() }
    }
}
