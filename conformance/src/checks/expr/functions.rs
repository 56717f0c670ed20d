//! The functions that IEEE 754 leaves inexact, and complex numbers, each within its stated bound.

use num_complex::Complex64;
use wavelane_core::ElementType::{Complex, Scalar};
use wavelane_core::ScalarType::{self, F32};
use wavelane_core::{Array as Strided, Expr};

use crate::array::Array;
use crate::array::read;
use crate::bits::{Bits, fraction_bits};
use crate::checks::math::inputs::draw;
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::generate::signed_unit;
use crate::oracle::math::Function;

/// In ULP, as docs/expressions.md has them.
const BOUNDS: [(Function, f64); 8] = [
    (Function::Exp, 3.0),
    (Function::Log, 3.0),
    (Function::Log10, 3.0),
    (Function::Sin, 4.0),
    (Function::Cos, 4.0),
    (Function::Tanh, 5.0),
    (Function::Atan2, 6.0),
    (Function::Pow, 16.0),
];

type Formula = fn(Complex64, f64) -> Complex64;

pub(super) fn real(context: &Context, ty: ScalarType) -> Verdict {
    let (engine, mut rng) = (context.engine, context.rng());
    let may_flush = |value: f64| {
        ty == F32
            && !engine.info().capabilities.f32_subnormals
            && value != 0.0
            && value.abs() < f32::MIN_POSITIVE.into()
    };
    for (function, most) in BOUNDS {
        let arguments = draw(function, ty, context.capped(if ty == F32 { 2000 } else { 100 }), &mut rng);
        let column =
            |place: usize| Array::of(engine, ty, &ty.encode_all(arguments.iter().map(|own| own[place])), 0);
        let (x, y) = (Strided::from(column(0)?.view()), Strided::from(column(1)?.view()));
        let text = format!("{}({})", function.name(), ["x", "x, y"][function.arity() - 1]);
        let results =
            read(engine, &engine.evaluate(Expr::parse(&text, &[("x", x.expr()), ("y", y.expr())])?)?)?;
        expect_eq("the number of results", results.len(), arguments.len())?;
        for (own, obtained) in arguments.iter().zip(results.into_iter().map(|bits| ty.decode(bits))) {
            let truth = function.truth(ty, *own);
            ensure!(
                truth.ulps(obtained) <= most || [own[0], own[1], truth.value].into_iter().any(may_flush),
                "{text} of {:?} is {obtained:e}, {:.1} ULP from {:e}, and {most} are allowed",
                &own[..function.arity()],
                truth.ulps(obtained),
                truth.value
            );
        }
    }
    Ok(())
}

/// The named operations are held to their bits elsewhere. These mix real and complex operands, and use the functions.
pub(super) fn complex(context: &Context, ty: ScalarType) -> Verdict {
    let (engine, mut rng, len) = (context.engine, context.rng(), context.capped(500));
    let [z, x] = [2 * len, len].map(|count| ty.encode_all((0..count).map(|_| 8.0 * signed_unit(&mut rng))));
    let names =
        [("z", Array::new(engine, Complex(ty), &z, 1)?), ("x", Array::new(engine, Scalar(ty), &x, 0)?)];
    let names = names.map(|(name, array)| (name, Strided::from(array.view()).expr()));
    // Each with its error in ε of the result's magnitude.
    let cases: [(&str, f64, Formula); 5] = [
        ("exp(z)", 8.0, |z, _| z.exp()),
        ("angle(z) + 0j", 6.0, |z, _| z.arg().into()),
        ("x * conj(z) / 4", 3.0, |z, x| x * z.conj() / 4.0),
        ("x / (z * 2j)", 6.0, |z, x| x / (z * Complex64::new(0.0, 2.0))),
        ("where(z == z, complex(x, im(z)) - x, 1)", 0.0, |z, _| Complex64::new(0.0, z.im)),
    ];
    for (text, most, formula) in cases {
        let result = engine.evaluate(Expr::parse(text, &names)?)?;
        expect_eq(&format!("the type of {text}"), result.element(), Complex(ty))?;
        let number = |parts: &[u64]| Complex64::new(ty.decode(parts[0]), ty.decode(parts[1]));
        for (place, obtained) in read(engine, &result)?.chunks(2).map(number).enumerate() {
            let (z, x) = (number(&z[2 * place..]), ty.decode(x[place]));
            let error =
                (obtained - formula(z, x)).norm() / formula(z, x).norm() * 2f64.powi(fraction_bits(ty));
            ensure!(
                error <= most,
                "{text} of z = {z}, x = {x} is {obtained}, {error:.1} ε off, and {most} are allowed"
            );
        }
    }
    Ok(())
}
