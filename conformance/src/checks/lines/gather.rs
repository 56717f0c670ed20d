//! Gathering by indices, and indices that are out of range.

use fastrand::Rng;
use wavelane_core::ElementType::{self, Scalar, Vector2};
use wavelane_core::ScalarType::{self, I8, I16, I64, U8, U32, U64};
use wavelane_core::{Error, Result};

use super::sample::{Sample, random_shape};
use crate::array::read;
use crate::bits::Bits;
use crate::checks::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_bits, expect_eq};
use crate::generate::{Pattern, length, seed};

pub(super) fn tests() -> Vec<Test> {
    let test = |(element, index): (ElementType, ScalarType)| {
        let name = format!("lines/gather_{}_byte", element.size());
        Test::on(index, &name, move |context| random(context, element, index)).essential(index == I64)
    };
    let cases =
        [(Scalar(U32), I64), (Scalar(U8), U8), (Scalar(I16), I8), (Scalar(U64), U32), (Vector2(U64), U64)];
    cases.map(test).into_iter().chain([Test::new("lines/gather_out_of_range", out_of_range)]).collect()
}

fn random(context: &Context, element: ElementType, index: ScalarType) -> Verdict {
    let (engine, ty, parts) = (context.engine, element.scalar(), element.components());
    let [least, greatest] = index.ends().map(|end| index.rank(end));
    context.property(context.fewer(16), (length(context.capped(3000)), seed()), |(taken, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let (len, most) = (rng.usize(1..300), context.capped(70_000));
        // Now and then, more axes than one request has.
        let (mut shape, axis) =
            if rng.u8(..8) == 0 { (vec![2; 10], 3) } else { random_shape(taken.max(len), most, rng) };
        let (len, taken) = if shape.len() == 10 { (3, 2) } else { (len, taken) };
        shape[axis] = taken;
        let (mut ours, mut theirs) = (shape.clone(), shape.clone());
        for own in (0..shape.len()).filter(|&own| own != axis && shape.len() < 10) {
            match rng.u8(..5) {
                0 => ours[own] = 1,
                1 => theirs[own] = 1,
                _ => {}
            }
        }
        ours[axis] = len;
        let source =
            Sample::new(engine, element, (&ours, axis), rng, |len, rng| Pattern::AnyBits.fill(ty, len, rng))?;
        let range = least.max(-(len as i128))..=greatest.min(len as i128 - 1);
        let draw = |count, rng: &mut Rng| {
            (0..count).map(|_| rng.i128(range.clone()) as u64 & index.all_ones()).collect()
        };
        let indices = Sample::new(engine, Scalar(index), (&theirs, axis), rng, draw)?;

        let gathered = engine.gather(&source.array, axis, &indices.array)?;
        expect_eq("the result", (gathered.element(), gathered.shape()), (element, &shape))?;
        let place = |position: &[usize], shape: &[usize]| {
            position.iter().zip(shape).fold(0, |place, (position, len)| place * len + position % len)
        };
        read(engine, &gathered)?.into_iter().enumerate().try_for_each(|(at, obtained)| {
            let inner = |own: usize| shape[own + 1..].iter().product::<usize>() * parts;
            let mut position = Vec::from_iter((0..shape.len()).map(|own| at / inner(own) % shape[own]));
            position[axis] =
                index.rank(indices.scalars[place(&position, &theirs)]).rem_euclid(len as i128) as usize;
            let what = format_args!("scalar {at}, from {position:?} of {ours:?} by {theirs:?}");
            expect_bits(ty, what, obtained, source.scalars[place(&position, &ours) * parts + at % parts])
        })
    })
}

fn out_of_range(context: &Context) -> Verdict {
    let engine = context.engine;
    let values = engine.upload(&[7u32, 8, 9])?.into();
    let expect_named = |outcome: Result<_>, index: i128| {
        let outcome = outcome.map(drop);
        let named = matches!(&outcome, Err(Error::InvalidArgument(why)) if why.contains(&format!("index {index} is out")));
        ensure!(named, "the index {index} of 3 gave {outcome:?}");
        Ok(())
    };
    for stray in [3, -4, 1 << 32, i64::MAX, i64::MIN] {
        let mut indices = vec![-3; context.capped(5000)];
        let place = context.rng().usize(..indices.len());
        indices[place] = stray;
        expect_named(engine.gather(&values, 0, &engine.upload(&indices)?.into()), stray.into())?;
    }
    // It is not −1.
    expect_named(engine.gather(&values, 0, &engine.upload(&[u64::MAX])?.into()), u64::MAX.into())
}
