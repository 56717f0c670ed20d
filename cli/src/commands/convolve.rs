//! `wavelane convolve`.

use std::path::PathBuf;

use clap::ValueEnum;
use wavelane::{Array, Convolution, ConvolutionMode, Element, Expr};
use wavelane_formats::TableOptions;

use crate::Common;
use crate::choice::Work;
use crate::destination::{self, Files, Kind};
use crate::failure::{Failure, Outcome};
use crate::input::{self, Data, Source, type_name};
use crate::profile::{Profiling, Stages};
use crate::signal::{self, Report, Results, Sampling};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane convolve recording.wav taps.txt --mode same -o filtered.npy
  wavelane convolve image.npy kernel.npy --axes 0,1 -o blurred.npy
  wavelane convolve echo.npy pulse.npy --correlate --mode valid -o matches.npy")]
pub struct Arguments {
    /// A .npy array, a WAV file, whose channels are a batch, or a text table; - is standard input
    signal: PathBuf,
    /// The same. Along the other axes the two broadcast
    filter: PathBuf,
    /// The .npy file to write; - is standard output
    #[arg(short, long, value_name = "OUT.npy")]
    output: PathBuf,
    /// Which results to keep, of N samples and M taps
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// Correlate instead: reverse and conjugate the filter
    #[arg(long)]
    correlate: bool,
    /// The axes to convolve along, from 0 or negative from the end
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, default_value = "-1")]
    axes: Vec<i64>,
    /// The filter's column, channel or array, as --column is the signal's
    #[arg(long, value_name = "NAME|NUMBER", allow_hyphen_values = true)]
    filter_column: Option<String>,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten)]
    sampling: Sampling,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Mode {
    /// All N + M − 1
    #[default]
    Full,
    /// The middle N
    Same,
    /// Those for which the shorter lies wholly within the longer
    Valid,
    /// N, of a signal that repeats
    Circular,
}

/// The options for tables go to whichever files are tables, but lines are the signal's if it is one.
fn read_both(arguments: &Arguments) -> Outcome<[Data; 2]> {
    let (signal, filter, given) =
        (Source::open(&arguments.signal)?, Source::open(&arguments.filter)?, arguments.sampling.options());
    let or_none = |is_given: bool| if is_given { given.clone() } else { TableOptions::default() };
    let (mut of_signal, mut of_filter) =
        (or_none(signal.is_table() || !filter.is_table()), or_none(filter.is_table()));
    (of_signal.column, of_filter.column) = (given.column.clone(), arguments.filter_column.clone());
    of_filter.lines.take_if(|_| signal.is_table());
    let signal = signal::read(&arguments.signal, signal, &of_signal)?;
    Ok([
        signal,
        signal::read(&arguments.filter, filter, &of_filter)
            .map_err(|failure| failure.renaming("--column", "--filter-column"))?,
    ])
}

/// As in SciPy, integers are convolved in double precision.
fn promoted(array: Array) -> Expr {
    if array.element().has_floats() { array.expr() } else { array.expr().cast(f64::TYPE) }
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let (mut stages, inputs) =
        (Stages::start(&common.devices, &arguments.profiling)?, [&arguments.signal, &arguments.filter]);
    input::expect_one_standard_input(&inputs)?;
    destination::expect_writable(&[(Some(&arguments.output), Kind::Npy)], inputs)?;
    destination::expect_no_terminal(&arguments.output)?;
    let [signal, filter] = stages.on_host("parsing", || read_both(arguments))?;
    let (longest, path) =
        if filter.shape().len() > signal.shape().len() { (&filter, inputs[1]) } else { (&signal, inputs[0]) };
    let axes =
        signal::axes(&longest.shape(), &arguments.axes).map_err(|cause| input::failure(path, cause))?;
    if let [Data::Array { sample_rate: Some(own), .. }, Data::Array { sample_rate: Some(other), .. }] =
        [&signal, &filter]
        && own != other
    {
        return Err(Failure::input(format!(
            "the signal is sampled at {own} Hz, and the filter at {other} Hz"
        )));
    }
    let mode = match arguments.mode {
        Mode::Full => ConvolutionMode::Full,
        Mode::Same => ConvolutionMode::Same,
        Mode::Valid => ConvolutionMode::Valid,
        Mode::Circular => ConvolutionMode::Circular,
    };
    let convolution = Convolution::new(mode).axes(axes);
    let convolution = if arguments.correlate { convolution.correlate() } else { convolution };
    let engine = stages.engine_for(Work::Fft, signal.count().max(filter.count()))?;
    let (mut report, shape) = (Report::new(&engine, &signal), filter.shape());
    report.add("filter", format!("{}, shape {shape:?}", type_name(filter.element())), shape.into());
    let results = stages.on_device(&engine, || {
        let (signal, filter) =
            (promoted(signal::onto(signal, &engine)?), promoted(signal::onto(filter, &engine)?));
        Results::download(&engine, &engine.convolve(signal, filter, &convolution)?)
    })?;
    let mut files = Files::default();
    files.add(&arguments.output, |file| results.write(file));
    stages.on_host("writing", || files.commit())?;
    report.add_results(Some(&arguments.output), &results);
    report.print(Some(&arguments.output), common.format)?;
    stages.finish();
    Ok(())
}
