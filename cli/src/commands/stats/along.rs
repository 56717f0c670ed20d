//! `wavelane stats --axis`.

use wavelane_formats::Array;

use super::Arguments;
use super::print::STATISTICS;
use crate::Common;
use crate::along::Reduction;
use crate::choice::Work;
use crate::failure::{Failure, Outcome};
use crate::input::{self, Data, Source};
use crate::profile::Stages;

pub fn run(common: &Common, arguments: &Arguments, mut stages: Stages) -> Outcome {
    let names =
        ["count"].into_iter().chain(STATISTICS).map(String::from).chain(arguments.quantile_names()).collect();
    let (along, plot) = (&arguments.along, arguments.plot.as_ref());
    let reduction = Reduction { along, plot, work: Work::Statistics, names, usual: "mean" };
    reduction.check(&arguments.files)?;
    if arguments.reading.column.len() > 1 {
        return Err(Failure::input("--axis takes one array, so --column can be given only once"));
    }
    let data = stages.on_host("parsing", || joined(arguments))?;
    if data.element().components() > 1 {
        return Err(Failure::input("statistics take real numbers, and these are complex"));
    }
    reduction.run(data, (stages, common.format), &|engine, array, axes| {
        let found = engine.describe_along_with(array, axes, &arguments.options())?;
        let usual = [
            &found.count,
            &found.min,
            &found.max,
            &found.mean,
            &found.std,
            &found.q1,
            &found.median,
            &found.q3,
        ];
        Ok(usual.into_iter().chain(&found.quantiles).cloned().collect())
    })
}

/// The files' arrays, one after another along their first axis.
fn joined(arguments: &Arguments) -> Outcome<Data> {
    let read = |path| Source::open(path)?.read(&arguments.reading.options());
    let first = read(&arguments.files[0])?;
    let Data::Array { array: mut all, sample_rate } = first else { return Ok(first) };
    let mut shape = all.shape().to_vec();
    for path in &arguments.files[1..] {
        match read(path)? {
            Data::Array { array, .. } if !shape.is_empty() && array.shape().get(1..) == shape.get(1..) => {
                shape[0] = shape[0].saturating_add(array.shape()[0]);
                all.append(array).map_err(|error| Failure::reading(&input::name_of(path), error))?;
            }
            other => {
                let cause = format!(
                    "its shape, {:?}, cannot be joined to {shape:?} along the first axis",
                    other.shape()
                );
                return Err(input::failure(path, cause));
            }
        }
    }
    let array = Array::new(all.element(), shape, all.into_bytes()).map_err(Failure::input)?;
    Ok(Data::Array { array, sample_rate })
}
