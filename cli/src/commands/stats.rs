//! `wavelane stats`.

use std::path::PathBuf;

use serde_json::json;
use wavelane::{Engine, Summary};

use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::{Common, input};

#[derive(clap::Args)]
pub struct Arguments {
    /// Lines of `station year month day HHMM temperature`. Several files count as one; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let engine = common.open()?;
    let mut reader = wavelane_formats::TableReader::new(Default::default()).map_err(Failure::input)?;
    for path in &arguments.files {
        input::read(path, |text, _| reader.read(text))?.iter().for_each(|notice| output::notice(notice));
    }
    let wavelane_formats::Column { values: readings, notices, .. } = reader.finish();
    notices.iter().for_each(|notice| output::notice(notice));
    let device = engine.info();
    let summary = if device.capabilities.fp64 {
        engine.describe(&engine.upload(&readings)?)?
    } else {
        in_single_precision(&engine, &readings)?
    };

    let Summary { count, missing, min, max, mean, std, q1, median, q3, .. } = summary;
    let mut row = json!({"device": device.id, "count": count, "missing": missing});
    let mut fields = vec![
        ("device", format!("{} ({})", device.id, device.name)),
        ("count", count.to_string()),
        ("missing", missing.to_string()),
    ];
    for (name, value) in
        [("min", min), ("max", max), ("mean", mean), ("std", std), ("q1", q1), ("median", median), ("q3", q3)]
    {
        row[name] = output::number(value);
        fields.push((name, output::rounded(value)));
    }
    let mut json = row.clone();
    json["groups"] = json!([]);
    Output { text: output::fields("", &fields), json, rows: vec![row] }.print(common.format)
}

fn in_single_precision(engine: &Engine, readings: &[f64]) -> Outcome<Summary> {
    let id = &engine.info().id;
    if let Some(reading) =
        readings.iter().find(|&&reading| reading != 0.0 && !reading.is_nan() && !(reading as f32).is_normal())
    {
        return Err(Failure::device(format!(
            "{id} has no double precision, and {reading:e} is outside the range of f32"
        )));
    }
    output::notice(&format!("{id} has no double precision, so the readings are rounded to f32"));
    let narrowed: Vec<f32> = readings.iter().map(|&reading| reading as f32).collect();
    let mut summary = engine.describe(&engine.upload(&narrowed)?)?;
    let Summary { min, max, mean, std, q1, median, q3, .. } = &mut summary;
    // A reading of 5.1 comes back as 5.1, not as the 5.099999904632568 that f32 holds.
    for value in [min, max, mean, std, q1, median, q3] {
        *value = (*value as f32).to_string().parse().unwrap_or(*value);
    }
    Ok(summary)
}
