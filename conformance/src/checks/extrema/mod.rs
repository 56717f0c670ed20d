//! Minimum and maximum with their indices, by every strategy and kind of comparison.

mod known;
mod question;
mod rows;
mod subjects;

use proptest::prelude::*;
use wavelane_core::{NanPolicy, ScalarType, Strategy as Division};

use self::question::{Question, policy};
use self::subjects::Subject;
use super::test::{Test, snake_case};
use crate::bits::SCALARS;
use crate::context::Context;
use crate::failure::{Verdict, expect_eq};
use crate::generate::{Recipe, length};

pub(super) fn tests() -> Vec<Test> {
    use ScalarType::{F32, F64, I32, U8, U64};
    let mut tests = Vec::new();
    for ty in SCALARS {
        let by_strategy = Division::ALL.iter().map(|&strategy| {
            let name = format!("extrema/{}", snake_case(strategy));
            Test::on(ty, &name, move |context| random(context, &Subject::plain(ty), &[strategy], 100_000))
        });
        tests.extend(
            by_strategy
                .chain(known::of_type(ty))
                .map(|test| test.essential([F32, F64, I32, U64, U8].contains(&ty))),
        );
    }
    tests.extend(known::tests());
    for subject in subjects::all() {
        tests.push(
            subject.test("extrema", |context, subject| random(context, subject, Division::ALL, 10_000)),
        );
        tests.extend(subject.in_rows.then(|| subject.test("extrema/rows", rows::random)));
    }
    let in_rows =
        |ty| Test::on(ty, "extrema/rows", move |context| rows::random(context, &Subject::plain(ty)));
    tests.extend(SCALARS.map(|ty| in_rows(ty).essential([F32, U8].contains(&ty))));
    tests.push(Test::on(I32, "extrema/condition/no_order", no_order));
    tests.push(Test::new("extrema/misuse", known::misuse));
    tests
}

fn random(context: &Context, subject: &Subject, strategies: &[Division], longest: usize) -> Verdict {
    let ty = subject.element.scalar();
    let cases = (length(context.longest(longest)), Recipe::any(ty), any::<bool>(), -200..200);
    context.property(24, cases, |(len, recipe, wins, eighths)| {
        let scalars = subject.data(context, &recipe, len);
        let question = Question {
            subject,
            scalars: &scalars,
            offset: recipe.offset,
            constant: f64::from(eighths) / 8.0,
            nan: policy(wins),
        };
        question.expect(context, strategies, question.answer(&scalars))
    })
}

/// A comparison that is no strict weak order must still give elements of the view.
fn no_order(context: &Context) -> Verdict {
    use wavelane_core::Key;
    let ty = ScalarType::I32;
    let subject = Subject { search: |_| (!Key::left().equal_to(Key::right())).into(), ..Subject::plain(ty) };
    context.property(12, (length(context.capped(20_000)), Recipe::any(ty)), |(len, recipe)| {
        let question = Question {
            subject: &subject,
            scalars: &recipe.make(ty, len),
            offset: recipe.offset,
            constant: 0.0,
            nan: NanPolicy::Skip,
        };
        let input = question.upload(context)?;
        Division::ALL.iter().try_for_each(|&strategy| {
            expect_eq(
                &format!("whether {strategy:?} finds anything among {len}"),
                question.ask(context, &input, strategy)?.is_some(),
                len > 0,
            )
        })
    })
}
