//! The extrema of each row, written to device buffers.

use proptest::prelude::*;
use wavelane_core::{ElementType, RowExtremaRequest, RowOutput, Rows, ScalarType, Strategy as Division};

use super::question::{Question, policy};
use super::subjects::Subject;
use crate::array::Array;
use crate::bits::preview;
use crate::context::Context;
use crate::failure::{Verdict, expect_eq};
use crate::generate::{Recipe, length, offset};

pub(super) fn random(context: &Context, subject: &Subject) -> Verdict {
    let (engine, element, most) = (context.engine, subject.element, context.longest(30_000));
    let (ty, parts) = (element.scalar(), element.components());
    // The columns are left out at each end, and which of the two extrema are wanted is a bit each.
    let margin = || prop_oneof![Just(0), 0..70usize];
    let shape = (length(most), length(most.min(3000)), [margin(), margin()]);
    let cases = (shape, Recipe::any(ty), any::<bool>(), 0..Division::ALL.len(), 1..4u8, offset());
    context.property(
        32,
        cases,
        |((row_len, rows, [before, after]), recipe, wins, strategy, wanted, output_offset)| {
            let row_len = row_len.max(1);
            let (rows, first) = (rows.min(most / row_len), before % row_len);
            let columns = first..row_len - after % (row_len - first);
            let scalars = subject.data(context, &recipe, rows * row_len);
            let question = Question {
                subject,
                scalars: &scalars,
                offset: recipe.offset,
                constant: 0.0,
                nan: policy(wins),
            };
            let input = question.upload(context)?;
            // All ones would pass for the index of a row of NaNs.
            let output = || {
                let indices = Array::new(
                    engine,
                    ElementType::Scalar(ScalarType::U64),
                    &vec![u64::MAX - 1; rows],
                    output_offset,
                )?;
                Verdict::Ok((Array::poisoned(engine, element, rows, output_offset)?, indices))
            };
            let outputs =
                [(wanted & 1 != 0).then(output).transpose()?, (wanted & 2 != 0).then(output).transpose()?];
            let [min, max] = outputs.each_ref().map(|output| {
                output.as_ref().map(|(values, indices)| RowOutput::new(values.view(), indices.view()))
            });
            let search = question.request(&input, Division::ALL[strategy])?;
            let request =
                RowExtremaRequest::new(search, Rows::new(row_len).columns(columns.clone()), min, max);
            engine.backend().extrema().min_max_of_rows(&request.check(engine.backend().queue())?)?;

            for (end, (values, indices)) in
                outputs.iter().enumerate().filter_map(|(end, output)| Some((end, output.as_ref()?)))
            {
                let found = indices
                    .read()?
                    .into_iter()
                    .zip(values.read()?.chunks(parts).map(<[u64]>::to_vec).collect::<Vec<_>>());
                for (row, (scalars, found)) in scalars.chunks(row_len * parts).zip(found).enumerate() {
                    let searched = &scalars[columns.start * parts..columns.end * parts];
                    let place = question.answer(searched).map(|both| both[end]);
                    let index = place.map_or(Rows::NO_INDEX, |place| (columns.start + place) as u64);
                    let expected = (index, searched[place.unwrap_or(0) * parts..][..parts].to_vec());
                    expect_eq(
                        ["the minimum's column and bits", "the maximum's column and bits"][end],
                        found,
                        expected,
                    )
                    .map_err(|failure| {
                        failure.within(format!(
                            "row {row} of {rows}, columns {columns:?}, {}, {:?}",
                            preview(ty, searched),
                            Division::ALL[strategy]
                        ))
                    })?;
                }
            }
            input.expect_unchanged()
        },
    )
}
