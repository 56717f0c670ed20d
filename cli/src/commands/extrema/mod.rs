//! `wavelane extrema`.

use std::path::PathBuf;

use serde_json::{Value, json};
use wavelane::{Extremum, Key, NanPolicy, Search};

use crate::along::{Along, Reduction};
use crate::choice::Work;
use crate::failure::Outcome;
use crate::input::{Data, Reading, Source};
use crate::output::{self, Output};
use crate::profile::{Profiling, Stages};
use crate::{Common, destination};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane extrema weather.csv --column TMAX
  wavelane extrema cube.npy --axis 0 -o extremes.npz --plot maxima.svg
  wavelane extrema spectrum.npy --key abs
  wavelane extrema readings.txt --key 'abs(x - 20)'")]
pub struct Arguments {
    /// A text table, a .npy array, an archive or a WAV file; - is standard input
    file: PathBuf,
    /// What to compare by: abs, neg, re, im, length, popcount, or an expression of them and x
    ///
    /// An expression has numbers, + - * / and brackets. Further keys after commas break ties.
    #[arg(long, allow_hyphen_values = true)]
    key: Option<Key>,
    /// Give the first missing value or NaN, if there is one, rather than pass over them
    #[arg(long)]
    nan_wins: bool,
    /// With --axis, draw a map
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path, requires = "axis")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten)]
    along: Along,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let mut stages = Stages::start(&common.devices, &arguments.profiling)?;
    let names = ["min", "min_index", "max", "max_index"].map(String::from).into();
    let (along, plot) = (&arguments.along, arguments.plot.as_ref());
    let reduction =
        along.is_asked().then_some(Reduction { along, plot, work: Work::Scan, names, usual: "max" });
    reduction.iter().try_for_each(|reduction| reduction.check([&arguments.file]))?;
    let data =
        stages.on_host("parsing", || Source::open(&arguments.file)?.read(&arguments.reading.options()))?;
    let search = Search::from(arguments.key.clone().unwrap_or_else(Key::value));
    let search = search.nan(if arguments.nan_wins { NanPolicy::Wins } else { NanPolicy::Skip });
    if let Some(reduction) = reduction {
        return reduction.run(data, (stages, common.format), &|engine, array, axes| {
            let found = engine.min_max_along(array, axes, search.clone())?;
            Ok(vec![found.min, found.min_index, found.max, found.max_index])
        });
    }
    let engine = stages.engine_for(Work::Scan, data.count())?;
    let missing = match &data {
        Data::Table(column) => {
            Vec::from_iter((0..).zip(&column.values).filter(|(_, value)| value.is_nan()).map(|(row, _)| row))
        }
        Data::Array { .. } => Vec::new(),
    };
    let integers = data.integers().filter(|_| missing.is_empty() || !arguments.nan_wins);
    let (mut json, shape, element) =
        (data.json(&engine), data.shape(), integers.as_ref().unwrap_or(&data).element());
    let mut row = json.clone();
    let mut fields = [&[output::device_field(&engine)], &data.fields()[..]].concat();
    if let Data::Table(_) = data {
        fields.push(("missing", missing.len().to_string()));
    }
    // The integers leave the missing rows out.
    let left_out = if integers.is_some() { &missing[..] } else { &[] };
    let both = stages.on_device(&engine, || {
        Ok(engine.arrays().min_max(&integers.unwrap_or(data).onto(&engine)?, search)?)
    })?;
    let found = [both.map(|both| both.min), both.map(|both| both.max)].map(|end| {
        let Extremum { index, value, .. } = end?;
        let index = left_out.iter().fold(index, |index, &row| index + u64::from(row <= index));
        Some((index, output::exactly(element, value)))
    });
    for (name, found) in ["min", "max"].into_iter().zip(found) {
        let Some((index, (text, value))) = found else {
            fields.push((name, "none".into()));
            json.insert(name.into(), Value::Null);
            row.insert(name.into(), json!({"index": null, "value": null}));
            continue;
        };
        let position = if shape.len() > 1 {
            format!(", which is {:?}", position_of(index, &shape))
        } else {
            String::new()
        };
        fields.push((name, format!("{text} at index {index}{position}")));
        json.insert(name.into(), json!({"index": index, "value": value}));
        row.insert(name.into(), json[name].clone());
    }
    Output { text: output::fields("", &fields), json: json.into(), rows: vec![row.into()] }
        .print(common.format)?;
    stages.finish();
    Ok(())
}

/// The index along each axis.
fn position_of(index: u64, shape: &[usize]) -> Vec<u64> {
    let along = |axis: usize| index / shape[axis + 1..].iter().product::<usize>() as u64 % shape[axis] as u64;
    (0..shape.len()).map(along).collect()
}
