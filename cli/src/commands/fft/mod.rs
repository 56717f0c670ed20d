//! `wavelane fft`.

mod arguments;
mod direct;

use wavelane::{Array, ElementType, Engine, Normalization, Transform};

pub use self::arguments::Arguments;
use self::arguments::{Kind, Norm};
use crate::Common;
use crate::choice::Work;
use crate::destination::{self, Files};
use crate::failure::{Failure, Outcome};
use crate::input::{self, Data, Source};
use crate::plot::Spectrum;
use crate::profile::Stages;
use crate::signal::{self, Report, Results};

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let (mut stages, path) = (Stages::start(&common.devices, &arguments.profiling)?, &arguments.file);
    let outputs = [
        (Some(&arguments.output), destination::Kind::Npy),
        (arguments.plot.as_ref(), destination::Kind::Svg),
    ];
    destination::expect_writable(&outputs, [path])?;
    destination::expect_no_terminal(&arguments.output)?;
    if arguments.plot.is_some() && arguments.axes.len() > 1 {
        return Err(Failure::input("--plot draws a transform along one axis"));
    }
    let data = stages
        .on_host("parsing", || signal::read(path, Source::open(path)?, &arguments.sampling.options()))?;
    let (shape, axes) = signal_shape(&data, arguments).map_err(|cause| input::failure(path, cause))?;
    let (last, is_real) = (axes[axes.len() - 1], data.element().components() == 1);
    let (points, terms) = (
        shape.iter().fold(1, |points, &len| len.saturating_mul(points)),
        axes.iter().fold(0, |terms, &axis| shape[axis].saturating_add(terms)),
    );
    let engine =
        stages.engine_for(if arguments.direct { Work::DirectDft(terms) } else { Work::Fft }, points)?;
    let (mut report, sample_rate) = (Report::new(&engine, &data), signal::sample_rate(&data, last));
    let results = stages.on_device(&engine, || {
        let result = transform(&engine, signal::onto(data, &engine)?, (&shape, &axes), arguments);
        Results::download(&engine, &result.map_err(signal::blaming(path))?)
    })?;

    let mut files = Files::default();
    if let Some(plot) = &arguments.plot {
        let bins = signal::shown_bins(shape[last], is_real);
        let spectrum = Spectrum {
            name: signal::title(path),
            len: shape[last],
            first_bin: bins.start,
            sample_rate: sample_rate.map(f64::from),
            quantity: "magnitude in dB".into(),
            traces: results.traces(last, bins),
            batch: results.lines(last),
        };
        files.add_plot(plot, spectrum.plot())?;
    }
    files.add(&arguments.output, |file| results.write(file));
    stages.on_host("writing", || files.commit())?;
    report.add_results(Some(&arguments.output), &results);
    if let Some(rate) = sample_rate {
        report.add("sample rate", format!("{rate} Hz"), rate.into());
    }
    report.print(Some(&arguments.output), common.format)?;
    stages.finish();
    Ok(())
}

/// The signal's shape, by NumPy's conventions, and the axes to transform, of which there is one at the least.
fn signal_shape(data: &Data, arguments: &Arguments) -> Result<(Vec<usize>, Vec<usize>), String> {
    let (mut shape, lengths) = (data.shape(), &arguments.length);
    let axes = signal::axes(&shape, &arguments.axes)?;
    let &last = axes.last().ok_or("no axis is named")?;
    if lengths.contains(&0) {
        return Err("--length must be 1 or more".into());
    } else if lengths.len() > 1 && lengths.len() != axes.len() {
        return Err(format!("--length has {} numbers, for --axes of {}", lengths.len(), axes.len()));
    } else if arguments.real && !arguments.inverse && data.element().components() > 1 {
        return Err(
            "--real takes a real signal, but the array is complex; for a spectrum, add --inverse".into()
        );
    } else if arguments.real && arguments.inverse && lengths.is_empty() {
        shape[last] = Some((shape[last] - 1).saturating_mul(2))
            .filter(|&len| len > 0)
            .ok_or("a spectrum of one bin needs --length")?;
    }
    axes.iter().rev().zip(lengths.iter().rev()).for_each(|(&axis, &length)| shape[axis] = length);
    Ok((shape, axes))
}

fn transform(
    engine: &Engine,
    input: Array,
    (shape, axes): (&[usize], &[usize]),
    arguments: &Arguments,
) -> wavelane::Result<Array> {
    let normalization = match arguments.norm {
        Norm::Backward => Normalization::Backward,
        Norm::Ortho => Normalization::Ortho,
        Norm::Forward => Normalization::Forward,
        Norm::None => Normalization::None,
    };
    let forward = match arguments.kind {
        _ if arguments.direct => {
            return direct::transform(engine, &input, (shape, axes), arguments, normalization);
        }
        Some(kind @ (Kind::Dct1 | Kind::Dct2 | Kind::Dct3 | Kind::Dct4)) => Transform::dct(1 + kind as u8),
        Some(kind) => Transform::dst(1 + kind as u8 - Kind::Dst1 as u8),
        None if arguments.real => Transform::rfft(),
        None => Transform::fft(),
    };
    let (transform, lengths) =
        (if arguments.inverse { forward.inverse() } else { forward }, axes.iter().map(|&axis| shape[axis]));
    let plan = engine
        .plan_transform(transform.axes(axes).lengths(Vec::from_iter(lengths)).normalization(normalization))?;
    // Work in place needs half the memory.
    let keeps_its_type =
        arguments.kind.is_some() || !arguments.real && matches!(input.element(), ElementType::Complex(_));
    if keeps_its_type && input.element().scalar().is_real() && input.shape() == shape {
        return plan.run_into(&input, &input).map(|()| input);
    }
    plan.run(input)
}
