//! One search, put to the oracle and to the device.

use wavelane_core::{Error, ExtremaRequest, NanPolicy, RawValue, Strategy as Division};

use super::subjects::Subject;
use crate::array::Array;
use crate::bits::{Bits, pack, preview};
use crate::context::Context;
use crate::failure::{Failure, Verdict, ensure, expect_eq};
use crate::oracle;

pub(super) fn policy(wins: bool) -> NanPolicy {
    if wins { NanPolicy::Wins } else { NanPolicy::Skip }
}

/// One search, but for its strategy.
pub(super) struct Question<'a> {
    pub subject: &'a Subject,
    pub scalars: &'a [u64],
    pub offset: usize,
    pub constant: f64,
    pub nan: NanPolicy,
}

impl Question<'_> {
    /// A read outside the view meets a value that wins.
    pub fn upload(&self, context: &Context) -> Verdict<Array> {
        let element = self.subject.element;
        Array::between(context.engine, element, self.scalars, self.offset, element.scalar().ends())
    }

    pub fn request(&self, input: &Array, strategy: Division) -> Verdict<ExtremaRequest> {
        Ok(ExtremaRequest::new(
            input.view(),
            (self.subject.search)(self.constant).nan(self.nan).strategy(strategy),
        )?)
    }

    /// The oracle's answer for these of the scalars.
    pub fn answer(&self, scalars: &[u64]) -> Option<[usize; 2]> {
        let Subject { element, rank, .. } = *self.subject;
        let rank = |parts: &[u64]| rank(element.scalar(), [parts[0], parts[parts.len() - 1]], self.constant);
        oracle::extrema::min_max(scalars.chunks(element.components()).map(rank), self.nan)
    }

    /// The indices that the device finds, if it gives the very elements that are there.
    pub fn ask(&self, context: &Context, input: &Array, strategy: Division) -> Verdict<Option<[usize; 2]>> {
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

    pub fn expect(
        &self,
        context: &Context,
        strategies: &[Division],
        expected: Option<[usize; 2]>,
    ) -> Verdict {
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
