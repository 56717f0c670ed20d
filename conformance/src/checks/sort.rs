//! Sorting: of keys, of keys with a payload, and into indices.

use proptest::prelude::*;
use wavelane_core::ElementType::{self, Scalar, Vector2};
use wavelane_core::ScalarType::{self, F32, F64, I16, U8, U16, U32, U64};
use wavelane_core::{Error, SortOrder, SortRequest};

use super::Test;
use crate::array::Array;
use crate::bits::{Bits, FLOATS, NARROW, SCALARS, preview};
use crate::context::Context;
use crate::failure::{Verdict, ensure_refused, expect_bits, expect_eq};
use crate::generate::{Pattern, Recipe, length, offset};
use crate::oracle::sort::permutation;

#[derive(Clone, Copy)]
enum Form {
    Keys,
    Pairs(ElementType),
    Indices(ScalarType),
}

pub(super) fn tests() -> Vec<Test> {
    let test = |ty, name: &str, form, essential| {
        Test::on(ty, &format!("sort/{name}"), move |context| random(context, ty, form)).essential(essential)
    };
    let mut tests = Vec::new();
    for ty in SCALARS.into_iter().chain(NARROW) {
        tests.push(test(ty, "keys", Form::Keys, [F32, F64, I16, ScalarType::F16].contains(&ty)));
        tests.push(test(ty, "indices_u32", Form::Indices(U32), ty == F32));
    }
    tests.extend([F32, U8, U64].map(|ty| test(ty, "indices_u64", Form::Indices(U64), false)));
    for payload in [Scalar(U8), Scalar(U16), Scalar(U32), Scalar(U64), Vector2(U64)] {
        let name = format!("pairs_{}_byte", payload.size());
        tests.extend(
            [I16, F64].map(|ty| test(ty, &name, Form::Pairs(payload), ty == I16 && payload.size() == 16)),
        );
    }
    tests.extend(
        FLOATS.map(|ty| Test::on(ty, "sort/known", move |context| known(context, ty)).needs_len(1023)),
    );
    // Past 32 tiles of 8,192 keys.
    let many_tiles = |context: &Context| {
        let keys = Pattern::AnyBits.fill(I16, 270_001, &mut context.rng());
        check(context, I16, &keys, Form::Indices(U32), SortOrder::Descending, false, [3, 0]).map(drop)
    };
    tests.push(Test::on(I16, "sort/many_tiles", many_tiles).needs_len(270_001));
    tests.push(Test::new("sort/misuse", misuse));
    for (ty, name, form) in [(F32, "keys", Form::Keys), (U64, "indices", Form::Indices(U32))] {
        let body = move |context: &Context| {
            [Pattern::AnyBits, Pattern::Readings].into_iter().try_for_each(|pattern| {
                let keys = pattern.fill(ty, MILLIONS, &mut context.rng());
                check(context, ty, &keys, form, SortOrder::Ascending, false, [1, 0]).map(drop)
            })
        };
        tests.push(Test::on(ty, &format!("sort/5_million/{name}"), body).large::<u64>(4, MILLIONS));
    }
    tests
}

const MILLIONS: usize = 5_000_003;

/// Holds one sort to the oracle, and returns the keys in order.
fn check(
    context: &Context,
    ty: ScalarType,
    keys: &[u64],
    form: Form,
    order: SortOrder,
    in_place: bool,
    offsets: [usize; 2],
) -> Verdict<Vec<u64>> {
    let (engine, len) = (context.engine, keys.len());
    let places = permutation(ty, keys, order);
    // An input, what it must become, and where that goes unless it is in place.
    let column = |element: ElementType, scalars: &[u64]| {
        let parts = element.components();
        let moved: Vec<u64> =
            places.iter().flat_map(|&place| &scalars[place * parts..][..parts]).copied().collect();
        let output = (!in_place).then(|| Array::poisoned(engine, element, len, offsets[1])).transpose()?;
        Verdict::Ok((Array::new(engine, element, scalars, offsets[0])?, moved, output))
    };
    let run = |request: SortRequest| {
        Verdict::Ok(engine.backend().sort().sort(&request.check(engine.backend().queue())?)?)
    };
    let expect = |what: &str, output: &Array, expected: &[u64]| {
        let element = output.view().element();
        output
            .read()?
            .into_iter()
            .zip(expected)
            .enumerate()
            .try_for_each(|(index, (obtained, &expected))| {
                let place = index / element.components();
                expect_bits(
                    element.scalar(),
                    format_args!("{what} {place}, from index {}", places[place]),
                    obtained,
                    expected,
                )
            })
            .map_err(|failure| failure.within(format!("{order:?} sort of {}", preview(ty, keys))))
    };
    let settle = |what: &str, (input, expected, output): &(Array, Vec<u64>, Option<Array>)| {
        expect(what, output.as_ref().unwrap_or(input), expected)?;
        if in_place { Ok(()) } else { input.expect_unchanged() }
    };
    let sorted = column(Scalar(ty), keys)?;
    let request = SortRequest::new(sorted.0.view(), sorted.2.as_ref().unwrap_or(&sorted.0).view(), order);
    match form {
        Form::Keys => run(request).and_then(|()| settle("key", &sorted))?,
        Form::Pairs(element) => {
            let values = column(
                element,
                &Pattern::AnyBits.fill(element.scalar(), len * element.components(), &mut context.rng()),
            )?;
            run(request.carrying(values.0.view(), values.2.as_ref().unwrap_or(&values.0).view()))?;
            settle("key", &sorted)?;
            settle("value", &values)?;
        }
        Form::Indices(width) => {
            let indices = Array::poisoned(engine, Scalar(width), len, offsets[1])?;
            run(SortRequest::indices(sorted.0.view(), indices.view(), order))?;
            expect("index", &indices, &places.iter().map(|&place| place as u64).collect::<Vec<_>>())?;
            sorted.0.expect_unchanged()?;
        }
    }
    Ok(sorted.1)
}

fn random(context: &Context, ty: ScalarType, form: Form) -> Verdict {
    let longest = context.longest(if matches!(form, Form::Keys) { 140_000 } else { 20_000 });
    let cases = (length(longest), Recipe::any(ty), any::<[bool; 2]>(), offset());
    context.property(context.fewer(20), cases, |(len, recipe, [descending, in_place], output_offset)| {
        let order = if descending { SortOrder::Descending } else { SortOrder::Ascending };
        check(context, ty, &recipe.make(ty, len), form, order, in_place, [recipe.offset, output_offset])
            .map(drop)
    })
}

fn known(context: &Context, ty: ScalarType) -> Verdict {
    let sort = |keys: &[u64], order| check(context, ty, keys, Form::Keys, order, true, [0; 2]);
    let (nans, numbers) = (ty.encode_all([-f64::NAN, f64::NAN]), ty.encode_all((1..=1021).map(f64::from)));
    let padded: Vec<u64> = nans.iter().chain(numbers.iter().rev()).copied().collect();
    expect_eq("1 to 1,021 and two NaNs", sort(&padded, SortOrder::Ascending)?, [numbers, nans].concat())?;
    let zeros = ty.encode_all([0.0, f64::NAN, -0.0, f64::NEG_INFINITY]);
    expect_eq(
        "the zeros, rising",
        sort(&zeros, SortOrder::Ascending)?,
        [3, 2, 0, 1].map(|place| zeros[place]).into(),
    )?;
    expect_eq(
        "the zeros, falling",
        sort(&zeros, SortOrder::Descending)?,
        [0, 2, 3, 1].map(|place| zeros[place]).into(),
    )?;
    sort(&[], SortOrder::Ascending).map(drop)
}

fn misuse(context: &Context) -> Verdict {
    let (engine, order) = (context.engine, SortOrder::Ascending);
    let mut keys = engine.upload(&[3f32, 1.0, 2.0])?;
    ensure_refused!(
        engine.sort_pairs(&mut keys, &mut engine.zeros::<u32>(2)?, order),
        Error::LengthMismatch { .. }
    );
    ensure_refused!(engine.argsort(&keys, &mut engine.zeros::<i16>(3)?, order), Error::WrongType { .. });
    expect_eq("the keys after refused calls", engine.download(&keys)?, vec![3.0, 1.0, 2.0])?;
    Ok(engine.argsort(&engine.zeros::<f32>(0)?, &mut engine.zeros::<u32>(0)?, order)?)
}
