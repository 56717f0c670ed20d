//! `wavelane stats`.

mod compute;
mod exact;
mod print;

use std::path::PathBuf;

use clap::ValueEnum;
use wavelane::{DescribeOptions, QuantileMethod};

use crate::choice::Work;
use crate::destination::{self, Kind};
use crate::failure::Outcome;
use crate::input::{self, Reading, Source};
use crate::profile::{Profiling, Stages};
use crate::{Common, output, plot};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane stats readings.txt --by station --plot stations.svg
  wavelane stats 2019.csv.gz 2020.csv.gz --column TMAX --by year --by month --format csv
  wavelane stats samples.npy --quantiles 0.01,0.99 --profile")]
pub struct Arguments {
    /// Text tables, .npy arrays or WAV files, plain or in gzip. Several count as one; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also summarise each group of rows; repeatable. year, month and day can come from a date
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    /// More quantiles, each from 0 to 1
    #[arg(long, value_name = "Q,…", value_delimiter = ',', value_parser = quantile)]
    quantiles: Vec<f64>,
    /// How a quantile between two values is taken, as in NumPy
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The deviation divides by the count less this: 1 for a sample's
    #[arg(long, value_name = "N", default_value_t = 0)]
    ddof: u64,
    /// Draw a histogram, or with --by a box for each group
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Method {
    #[default]
    Linear,
    Lower,
    Higher,
    Nearest,
    Midpoint,
}

fn quantile(text: &str) -> Result<f64, &'static str> {
    let quantile = text.trim().parse().ok().filter(|quantile| (0.0..=1.0).contains(quantile));
    quantile.ok_or("a quantile lies from 0 to 1, as 0.95 does")
}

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
