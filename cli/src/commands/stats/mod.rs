//! `wavelane stats`.

mod arguments;
mod compute;
mod exact;
mod print;

use wavelane::{DescribeOptions, QuantileMethod};

pub use self::arguments::Arguments;
use self::arguments::Method;
use crate::choice::Work;
use crate::destination::{self, Kind};
use crate::failure::Outcome;
use crate::input::{self, Source};
use crate::profile::Stages;
use crate::{Common, output, plot};

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let mut stages = Stages::start(&common.devices, &arguments.profiling)?;
    destination::expect_writable(&[(arguments.plot.as_ref(), Kind::Svg)], &arguments.files)?;
    input::expect_one_standard_input(&arguments.files)?;
    let mut reading = arguments.reading.options();
    reading.by = arguments.by.clone();
    let (first, others) = (&arguments.files[0], &arguments.files[1..]);
    let data = stages.on_host("parsing", || Source::open(first)?.read_with(others, &reading))?;
    let engine = stages.engine_for(Work::Statistics, data.count())?;

    let method = match arguments.method {
        Method::Linear => QuantileMethod::Linear,
        Method::Lower => QuantileMethod::Lower,
        Method::Higher => QuantileMethod::Higher,
        Method::Nearest => QuantileMethod::Nearest,
        Method::Midpoint => QuantileMethod::Midpoint,
    };
    let options =
        DescribeOptions::default().quantiles(arguments.quantiles.clone()).method(method).ddof(arguments.ddof);
    let fields = [&[output::device_field(&engine)], &data.fields()[..]].concat();
    let (json, title) = (data.json(&engine), data.title().unwrap_or_else(|| "value".into()));
    let job = compute::Job {
        engine: &engine,
        options: &options,
        wants_histogram: arguments.plot.is_some() && arguments.by.is_empty(),
        is_single: data.needs_single_precision(&engine)?,
    };
    let results = stages.on_device(&engine, || job.run(data))?;

    if let Some(path) = &arguments.plot {
        let plot = match arguments.by.is_empty() {
            true => plot::histogram(results.histogram.as_ref(), &results.all, &title),
            false => plot::boxes(&results.groups, &title, &arguments.by),
        };
        destination::write_plot(path, plot)?;
    }
    let report = print::Report { arguments, fields, json, results };
    stages.on_host("writing", || report.print(common.format))?;
    stages.finish();
    Ok(())
}
