//! `wavelane spectrogram`.

use std::path::PathBuf;

use clap::ValueEnum;
use wavelane::{Detrend, Frames, ScalarType, Scaling, Window};

use crate::Common;
use crate::choice::Work;
use crate::destination::{self, Files, Kind};
use crate::failure::Outcome;
use crate::input::{self, Source};
use crate::output::rounded;
use crate::plot::{Plot, Spectrogram, Spectrum};
use crate::profile::{Profiling, Stages};
use crate::signal::{self, Report, Results, Sampling};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane spectrogram recording.wav -o powers.npy --plot spectrogram.svg
  wavelane spectrogram recording.wav --length 4096 --hop 1024 --window kaiser:12 -o powers.npy
  wavelane spectrogram vibration.csv --column z --rate 200 --mean --plot density.svg")]
pub struct Arguments {
    /// A .npy array, a WAV file, whose channels are a batch, or a text table; - is standard input
    file: PathBuf,
    /// The .npy file to write, with frequency in place of the samples and time last; - is standard output
    #[arg(short, long, value_name = "OUT.npy", required_unless_present = "plot")]
    output: Option<PathBuf>,
    /// The samples in a frame
    #[arg(long, value_name = "N", default_value_t = 1024)]
    length: usize,
    /// The samples from each frame to the next [default: half the length]
    #[arg(long, value_name = "N")]
    hop: Option<usize>,
    /// SciPy's name for it, with any parameter after a colon: hamming, blackman, boxcar, tukey:0.25, kaiser:8.6 …
    #[arg(long, value_name = "NAME", default_value = "hann")]
    window: Window,
    /// Give the mean over time, by Welch's method
    #[arg(long)]
    mean: bool,
    /// Samples in a second [default: a WAV file's, or else 1]
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// What to take out of each frame
    #[arg(long, value_enum, default_value_t)]
    detrend: Trend,
    /// What a power measures
    #[arg(long, value_enum, default_value_t)]
    scaling: Scale,
    /// The axis of time, from 0 or negative from the end
    #[arg(long, allow_hyphen_values = true, default_value_t = -1)]
    axis: i64,
    /// Draw the powers in decibels
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten)]
    sampling: Sampling,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Trend {
    /// Its mean
    #[default]
    Constant,
    /// The straight line that fits it best
    Linear,
    /// Nothing
    None,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Scale {
    /// Power for each hertz
    #[default]
    Density,
    /// The power of a tone
    Spectrum,
}

/// What was read, and how it is framed.
struct Signal {
    axis: usize,
    is_real: bool,
    sample_rate: Option<f64>,
    hop: usize,
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let (mut stages, path) = (Stages::start(&common.devices, &arguments.profiling)?, &arguments.file);
    let (output, length) = (arguments.output.as_ref(), arguments.length);
    destination::expect_writable(&[(output, Kind::Npy), (arguments.plot.as_ref(), Kind::Svg)], [path])?;
    output.map_or(Ok(()), |path| destination::expect_no_terminal(path))?;
    let data = stages
        .on_host("parsing", || signal::read(path, Source::open(path)?, &arguments.sampling.options()))?;
    let axis =
        signal::axes(&data.shape(), &[arguments.axis]).map_err(|cause| input::failure(path, cause))?[0];
    if data.shape()[axis] < length {
        let cause = format!(
            "its {} samples are fewer than a frame's {length}; give a shorter --length",
            data.shape()[axis]
        );
        return Err(input::failure(path, cause));
    } else if data.count() == 0 && arguments.plot.is_some() {
        return Err(input::failure(path, "it has no signal to draw"));
    }
    let signal = Signal {
        axis,
        is_real: data.element().components() == 1,
        sample_rate: arguments.rate.or(signal::sample_rate(&data, axis).map(f64::from)),
        hop: arguments.hop.unwrap_or(length.div_ceil(2)),
    };
    let engine = stages.engine_for(Work::Fft, data.count())?;
    let mut report = Report::new(&engine, &data);
    let results = stages.on_device(&engine, || {
        let samples = signal::onto(data, &engine)?;
        // As in SciPy, single precision serves whatever it holds exactly.
        let scalar = samples.element().scalar();
        let precision =
            if scalar == ScalarType::F32 || scalar.size() <= 2 { ScalarType::F32 } else { ScalarType::F64 };
        let plan = engine.arrays().plan_stft(signal.frames(arguments), precision)?;
        Results::download(
            &engine,
            &if arguments.mean { plan.welch(samples) } else { plan.spectrogram(samples) }?,
        )
    })?;

    let mut files = Files::default();
    if let Some(path) = &arguments.plot {
        files.add_plot(path, signal.plot(arguments, &results))?;
    }
    if let Some(path) = output {
        files.add(path, |file| results.write(file));
    }
    stages.on_host("writing", || files.commit())?;
    report.add_results(output, &results);
    let (rate, [of_frequency, of_time]) =
        signal.sample_rate.map_or((1.0, ["cycles a sample", "samples"]), |rate| (rate, ["Hz", "s"]));
    let steps = [
        signal.sample_rate.map(|rate| ("sample rate", rate, "Hz")),
        Some(("frequency step", rate / length as f64, of_frequency)),
        (!arguments.mean).then_some(("first time", length as f64 / 2.0 / rate, of_time)),
        (!arguments.mean).then_some(("time step", signal.hop as f64 / rate, of_time)),
    ];
    steps
        .into_iter()
        .flatten()
        .for_each(|(name, value, unit)| report.add(name, format!("{} {unit}", rounded(value)), value.into()));
    report.print(output, common.format)?;
    stages.finish();
    Ok(())
}

impl Signal {
    fn frames(&self, arguments: &Arguments) -> Frames {
        let detrend = match arguments.detrend {
            Trend::Constant => Detrend::Constant,
            Trend::Linear => Detrend::Linear,
            Trend::None => Detrend::None,
        };
        Frames::new(arguments.length)
            .hop(self.hop)
            .window(arguments.window.clone())
            .detrend(detrend)
            .scaling(if arguments.scaling == Scale::Density { Scaling::Density } else { Scaling::Spectrum })
            .sample_rate(self.sample_rate.unwrap_or(1.0))
            .axis(self.axis)
    }

    fn plot(&self, arguments: &Arguments, results: &Results) -> Plot {
        let (&Self { axis, sample_rate, hop, .. }, shape, length) = (self, &results.shape, arguments.length);
        let (name, bins) = (signal::title(&arguments.file), signal::shown_bins(length, self.is_real));
        let unit = if arguments.scaling == Scale::Density && sample_rate.is_some() { "dB/Hz" } else { "dB" };
        if arguments.mean {
            let amplitudes = |trace: Vec<f64>| trace.into_iter().map(f64::sqrt).collect();
            let (first_bin, quantity) = (bins.start, format!("mean power in {unit}"));
            let traces = results.traces(axis, bins).into_iter().map(amplitudes).collect();
            return Spectrum {
                name,
                len: length,
                first_bin,
                sample_rate,
                quantity,
                traces,
                batch: results.lines(axis),
            }
            .plot();
        }
        let (frames, stride) = (shape[shape.len() - 1], shape[axis + 1..].iter().product::<usize>());
        let (signals, inner) = (results.lines(axis) / frames, stride / frames);
        let power = &|bin: i64, frame: usize| {
            let place = |signal: usize| {
                (signal / inner * shape[axis] + bin.rem_euclid(shape[axis] as i64) as usize) * stride
                    + signal % inner * frames
                    + frame
            };
            (0..signals).map(|signal| results.magnitude(place(signal))).sum::<f64>() / signals as f64
        };
        Spectrogram { name, length, hop, sample_rate, bins, frames, signals, power, unit }.plot()
    }
}
