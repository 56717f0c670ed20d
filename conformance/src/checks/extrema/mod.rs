//! Minimum and maximum with their indices, by every strategy and kind of comparison.

mod known;
mod rows;
mod subjects;

use proptest::prelude::*;
use wavelane_core::{Error, ExtremaRequest, NanPolicy, RawValue, ScalarType, Strategy as Division};

use self::subjects::Subject;
use super::Test;
use crate::array::Array;
use crate::bits::{Bits, SCALARS, pack, preview};
use crate::context::Context;
use crate::failure::{Failure, Verdict, ensure, expect_eq};
use crate::generate::{Recipe, length};
use crate::oracle;

pub(super) fn tests() -> Vec<Test> {
    use ScalarType::{F32, F64, I32, U8, U64};
    let mut tests = Vec::new();
    for ty in SCALARS {
        let by_strategy = Division::ALL.iter().map(|&strategy| {
            let name = format!("extrema/{}", super::snake_case(strategy));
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

fn policy(wins: bool) -> NanPolicy {
    if wins { NanPolicy::Wins } else { NanPolicy::Skip }
}

/// One search, but for its strategy.
struct Question<'a> {
    subject: &'a Subject,
    scalars: &'a [u64],
    offset: usize,
    constant: f64,
    nan: NanPolicy,
}

impl Question<'_> {
    /// A read outside the view meets a value that wins.
    fn upload(&self, context: &Context) -> Verdict<Array> {
        let element = self.subject.element;
        Array::between(context.engine, element, self.scalars, self.offset, element.scalar().ends())
    }

    fn request(&self, input: &Array, strategy: Division) -> Verdict<ExtremaRequest> {
        Ok(ExtremaRequest::new(
            input.view(),
            (self.subject.search)(self.constant).nan(self.nan).strategy(strategy),
        )?)
    }

    /// The oracle's answer for these of the scalars.
    fn answer(&self, scalars: &[u64]) -> Option<[usize; 2]> {
        let Subject { element, rank, .. } = *self.subject;
        let rank = |parts: &[u64]| rank(element.scalar(), [parts[0], parts[parts.len() - 1]], self.constant);
        oracle::extrema::min_max(scalars.chunks(element.components()).map(rank), self.nan)
    }

    /// The indices that the device finds, if it gives the very elements that are there.
    fn ask(&self, context: &Context, input: &Array, strategy: Division) -> Verdict<Option<[usize; 2]>> {
        let (backend, element) = (context.engine.backend(), self.subject.element);
        let found = match backend.extrema().min_max(&self.request(input, strategy)?.check(backend.queue())?) {
            Err(Error::Unsupported { .. }) if self.subject.is_source() && backend.device().is_none() => {
                return Err(Failure::Skipped("the backend has no device to compile source for".into()));
            }
            found => found?.map(|both| [both.min, both.max]),
        };
        for extremum in found.iter().flatten() {
            let there = self.scalars.chunks(element.components()).nth(extremum.index as usize);
            ensure!(there.is_some(), "index {} is out of range", extremum.index);
            let there = RawValue::from_bytes(&pack(element.scalar(), there.unwrap_or_default()));
            expect_eq(&format!("the bytes of the element at {}", extremum.index), extremum.value, there)?;
        }
        Ok(found.map(|both| both.map(|extremum| extremum.index as usize)))
    }

    fn expect(&self, context: &Context, strategies: &[Division], expected: Option<[usize; 2]>) -> Verdict {
        let input = self.upload(context)?;
        for &strategy in strategies {
            let found = self.ask(context, &input, strategy);
            found
                .and_then(|found| expect_eq("the indices of the minimum and maximum", found, expected))
                .map_err(|failure| {
                    failure.within(format!(
                        "{}, {:?} NaN, {strategy:?}",
                        preview(self.subject.element.scalar(), self.scalars),
                        self.nan
                    ))
                })?;
        }
        input.expect_unchanged()
    }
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
