//! Whether f32 arithmetic flushes, contracts and rounds correctly: by default, and in the dialect.

use wavelane_core::ElementType;
use wavelane_core::ScalarType::F32;

use crate::array::Array;
use crate::bits::Bits;
use crate::checks::Test;
use crate::checks::launch;
use crate::context::Context;
use crate::failure::{Failure, Verdict, difference, ensure};

pub(super) fn tests() -> [Test; 2] {
    [
        Test::on(F32, "math/defaults", |context| observe(context, true).map(drop)),
        Test::on(F32, "math/dialect", dialect),
    ]
}

/// The first result that shows each departure from separately and correctly rounded arithmetic.
#[derive(Default)]
struct Departures {
    flushed: Option<String>,
    fused: Option<String>,
    division: Option<String>,
    sqrt: Option<String>,
}

fn observe(context: &Context, default_arithmetic: bool) -> Verdict<Departures> {
    let (engine, mut rng) = (context.engine, context.rng());
    // For `a * c`: a subnormal result, and a subnormal operand.
    let subnormal = [[f32::MIN_POSITIVE, 1.0, 0.5], [f32::from_bits(3), 1.0, 2f32.powi(60)]];
    let mut plain = || (1.0 + rng.f32()) * 2f32.powi(rng.i32(-4..4));
    let ordinary = (0..context.capped(1 << 14).max(64)).map(|_| [plain(), plain(), -plain()]);
    let operands: Vec<[f32; 3]> = subnormal.into_iter().chain(ordinary).collect();

    let mut source = launch::source(context, "behaviour")
        .define("VENDORS_SQRT", u8::from(default_arithmetic))
        .include(include_str!("behaviour.h"));
    source.default_arithmetic = default_arithmetic;
    let scalars: Vec<u64> = operands.as_flattened().iter().map(|operand| operand.to_bits().into()).collect();
    let input = Array::of(engine, F32, &scalars, 0)?;
    let output = Array::poisoned(engine, ElementType::Scalar(F32), 4 * operands.len(), 0)?;
    // SAFETY: the kernel has these parameters, and reads three scalars and writes four an item.
    let results = unsafe { launch::map(context, &source, [&input, &output], operands.len(), 0) }?;

    let mut found = Departures::default();
    for (index, (&[a, b, c], result)) in operands.iter().zip(results.chunks(4)).enumerate() {
        let departure = |at: usize, expected: f32| {
            let what = ["a * b + c", "a / b", "sqrt(a)", "a * c"][at];
            let wrong = result[at] != u64::from(expected.to_bits());
            wrong.then(|| {
                format!(
                    "{what} with a = {a:?}, b = {b:?}, c = {c:?}: {}",
                    difference(F32, result[at], expected.to_bits().into())
                )
            })
        };
        let flushed = index < subnormal.len() && result[3] == 0;
        departure(3, a * c).filter(|_| !flushed).map_or(Ok(()), |wrong| Err(Failure::Wrong(wrong)))?;
        found.flushed = found.flushed.or(departure(3, a * c));
        if index >= subnormal.len() {
            let fused = departure(0, a * b + c);
            ensure!(
                fused.is_none() || departure(0, a.mul_add(b, c)).is_none(),
                "neither fused nor separate: {}",
                fused.unwrap_or_default()
            );
            // No compiler's default is looser than OpenCL's limit.
            for (at, expected) in [(1, a / b), (2, a.sqrt())] {
                let near = F32.steps(result[at], expected.to_bits().into()).is_some_and(|steps| steps <= 3);
                ensure!(near, "{}", departure(at, expected).unwrap_or_default());
            }
            found.fused = found.fused.or(fused);
            found.division = found.division.or_else(|| departure(1, a / b));
            found.sqrt = found.sqrt.or_else(|| departure(2, a.sqrt()));
        }
    }
    let facts = [
        ("flushes_subnormals", found.flushed.is_some()),
        ("contracts", found.fused.is_some()),
        ("rounds_division", found.division.is_none()),
        ("rounds_sqrt", found.sqrt.is_none()),
    ];
    context.record().findings.arithmetic = facts.map(|(fact, holds)| (fact.into(), holds)).into();
    Ok(found)
}

/// What Wavelane's own kernels rely on.
fn dialect(context: &Context) -> Verdict {
    let (found, declared) = (observe(context, false)?, &context.engine.info().capabilities);
    for (departure, forbidden, claim) in [
        (found.fused, true, "contraction is turned off"),
        (found.flushed, declared.f32_subnormals, "the device declares that it keeps subnormals"),
        (found.division.or(found.sqrt), declared.f32_exact_division, "the device declares correct rounding"),
    ] {
        ensure!(departure.is_none() || !forbidden, "{claim}, yet {}", departure.unwrap_or_default());
    }
    Ok(())
}
