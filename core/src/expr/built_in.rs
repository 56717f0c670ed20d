//! The operations that have names of their own, as expressions of their arguments.

use super::Expr;
use super::bound::settle;
use super::formula::Expression;
use super::term::{Function, Leaf};
use crate::{ComplexOp, ElementType, ScalarType};

pub(crate) fn argument(position: usize) -> Expr {
    Expr::leaf(Leaf::Argument(position))
}

pub(crate) fn complex(op: ComplexOp, factor: f64) -> Expr {
    let [a, b, c] = [0, 1, 2].map(|position| move || argument(position));
    match op {
        ComplexOp::Add => a() + b(),
        ComplexOp::Sub => a() - b(),
        ComplexOp::Mul => a() * b(),
        ComplexOp::Div => a().apply(Function::PlainDiv, [b()]),
        ComplexOp::DivScaled => a() / b(),
        ComplexOp::MulAdd => Expr::complex(
            a().re() * b().re() + c().re() - a().im() * b().im(),
            a().re() * b().im() + (b().re() * a().im() + c().im()),
        ),
        ComplexOp::Neg => -a(),
        ComplexOp::Conj => a().conj(),
        ComplexOp::Scale => a() * factor,
        ComplexOp::Re => a().re(),
        ComplexOp::Im => a().im(),
        ComplexOp::NormSqr => a().norm_sqr(),
        ComplexOp::Abs => a().norm_sqr().sqrt(),
        ComplexOp::AbsScaled => a().abs(),
        ComplexOp::FromReal | ComplexOp::Convert => a(),
        ComplexOp::FromParts => Expr::complex(a(), b()),
    }
}

/// For a backend that compiles ahead: the expressions of the conversions, complex operations and products of rows
/// that work on `element` can need. A product's second input is the row.
pub fn named_operations(element: ElementType) -> impl Iterator<Item = (Expression, ElementType, bool)> {
    use ElementType::{Complex, Scalar};
    let own = element.scalar();
    let others = ScalarType::ALL.iter().filter(move |&&other| other != own);
    let conversions =
        others.flat_map(move |&other| [(Scalar(own), Scalar(other)), (Scalar(other), Scalar(own))]);
    let mut all = Vec::from_iter(conversions.map(|(from, to)| (argument(0), [from; 3], to, false)));
    if element.is_float() {
        let is_used = |op: &&ComplexOp| [op.input_type(own), op.output_type(own)].contains(&element);
        for &op in ComplexOp::ALL.iter().filter(is_used) {
            all.push((complex(op, 1.0), [op.input_type(own); 3], op.output_type(own), false));
        }
        for factor in [Scalar(own), Complex(own)].into_iter().take(element.components()) {
            all.push((argument(0) * argument(1), [element, factor, factor], element, true));
        }
    }
    all.into_iter().filter_map(|(expr, inputs, to, is_of_rows)| {
        let type_of =
            |leaf: &Leaf| Ok(if let Leaf::Argument(position) = leaf { inputs[*position] } else { to });
        settle(&expr.0, Some(to), type_of).ok().map(|(expression, ..)| (expression, to, is_of_rows))
    })
}
