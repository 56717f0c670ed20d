//! `wavelane compare`.

mod half_steps;

use std::path::PathBuf;

use serde_json::json;
use wavelane::{Array, Comparison, ElementType, Engine, Tolerance};
use wavelane_formats::TableOptions;

use crate::choice::Work;
use crate::destination::{self, Kind};
use crate::failure::{Failure, Outcome};
use crate::input::{self, Data, Reading, Source, type_name};
use crate::output::{self, Output};
use crate::profile::{Profiling, Stages};
use crate::{Common, plot};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane compare expected.npy obtained.npy
  wavelane compare old.csv new.csv --column flux --ulps 0 --equal-nan --plot distances.svg

The exit status is 1 if any pair differs.")]
pub struct Arguments {
    /// A .npy array of real or complex floats, a WAV file or a text table; - is standard input
    a: PathBuf,
    /// Another, of the same shape and type. A table takes the precision of an array beside it
    b: PathBuf,
    /// The greatest distance that is still equal, in units in the last place
    #[arg(long, value_name = "N", default_value_t = Tolerance::default().ulps)]
    ulps: u64,
    /// Count two NaNs as equal
    #[arg(long)]
    equal_nan: bool,
    /// Draw the distances
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten)]
    reading: Reading,
}

/// A comparison, and the two values at its first mismatch and at its greatest distance.
type Found = (Comparison, [Option<String>; 2]);

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let mut stages = Stages::start(&common.devices, &arguments.profiling)?;
    destination::expect_writable(&[(arguments.plot.as_ref(), Kind::Svg)], [&arguments.a, &arguments.b])?;
    let sides = stages.on_host("parsing", || read_both(arguments))?;
    let (element, read) = (common_type(&sides, arguments)?, sides[0].fields());
    let is_half = sides.iter().any(Data::is_half);
    let (dtype, unit) =
        if is_half { ("float16".into(), "f16") } else { (type_name(element), element.scalar().name()) };
    let engine = stages.engine_for(Work::Scan, sides[0].count())?;
    let tolerance = Tolerance::ulps(arguments.ulps).equal_nan(arguments.equal_nan);
    let (found, [first, worst]) =
        stages.on_device(&engine, || compare(&engine, sides, element, is_half, tolerance))?;
    if let Some(path) = &arguments.plot {
        destination::write_plot(path, plot::distances(&found, arguments.ulps, &dtype))?;
    }

    let Comparison { count, mismatches, first_mismatch, max_ulps, max_ulps_index, nans, .. } = found;
    let row = json!({
        "device": engine.info().id, "dtype": dtype, "ulps": arguments.ulps, "count": count,
        "mismatches": mismatches, "first_mismatch": first_mismatch, "max_ulps": max_ulps,
        "max_ulps_index": max_ulps_index, "nans": nans,
    });
    let mut json = row.clone();
    let bins = found.histogram.iter().enumerate().map(|(bin, count)| (Comparison::distances_in(bin), count));
    json["histogram"] =
        bins.map(|(ulps, count)| json!({"from": ulps.start(), "to": ulps.end(), "count": count})).collect();

    let mut fields = [&[output::device_field(&engine)], &read[..]].concat();
    fields.push(("count", count.to_string()));
    fields.push(("mismatches", format!("{mismatches}, at a limit of {} ULP of {unit}", arguments.ulps)));
    fields.extend(first.map(|pair| ("first mismatch", pair)));
    fields.push((
        "max ULPs",
        worst.filter(|_| max_ulps > 0).map_or(max_ulps.to_string(), |pair| format!("{max_ulps}, {pair}")),
    ));
    fields.push(("pairs with NaN", nans.to_string()));
    Output { text: output::fields("", &fields), json, rows: vec![row] }.print(common.format)?;
    stages.finish();
    match mismatches {
        0 => Ok(()),
        _ => Err(Failure::check(format!(
            "the files differ in {mismatches} of {}",
            output::counted(count, "pair")
        ))),
    }
}

fn read_both(arguments: &Arguments) -> Outcome<[Data; 2]> {
    input::expect_one_standard_input(&[&arguments.a, &arguments.b])?;
    let sources = [Source::open(&arguments.a)?, Source::open(&arguments.b)?];
    let mut options = arguments.reading.options();
    // As NaN, a fill value on both sides would be a mismatch.
    options.missing.push("none".into());
    let is_mixed = sources[0].is_table() != sources[1].is_table();
    let read = |source: Source| match is_mixed && !source.is_table() {
        true => source.read(&TableOptions::default()),
        false => source.read(&options),
    };
    match sources.map(read) {
        [Err(a), Err(b)] => Err(a.and(b)),
        [Ok(Data::Table(a)), Ok(Data::Table(b))] => {
            a.expect_unit(b.unit.as_deref()).map_err(|error| input::failure(&arguments.b, error))?;
            Ok([a, b].map(Data::Table))
        }
        [a, b] => Ok([a?, b?]),
    }
}

fn common_type([a, b]: &[Data; 2], arguments: &Arguments) -> Outcome<ElementType> {
    let differ = |what: &str, of_a: String, of_b: String| {
        let (a, b) = (input::name_of(&arguments.a), input::name_of(&arguments.b));
        Err(Failure::input(format!("the {what} differ: {a} has {of_a}, and {b} has {of_b}")))
    };
    let element = match (a, b) {
        (Data::Table(_), other) | (other, Data::Table(_)) if other.element().components() == 1 => {
            other.element()
        }
        _ if a.type_name() == b.type_name() => a.element(),
        _ => return differ("types", a.type_name(), b.type_name()),
    };
    match (a, b) {
        _ if a.shape() != b.shape() => {
            differ("shapes", format!("{:?}", a.shape()), format!("{:?}", b.shape()))
        }
        (Data::Array { sample_rate: Some(a), .. }, Data::Array { sample_rate: Some(b), .. }) if a != b => {
            differ("sample rates", format!("{a} Hz"), format!("{b} Hz"))
        }
        _ if arguments.ulps == 0 && (a.integers().is_some() || b.integers().is_some()) => {
            Err(Failure::input(
                "integers past 2^53 are rounded to be compared, so --ulps 0 could pass two that differ; pass --ulps 1",
            ))
        }
        (Data::Table(left), Data::Table(right))
            if arguments.reading.column.is_none()
                && !left.name.is_empty()
                && !right.name.is_empty()
                && left.name.to_lowercase() != right.name.to_lowercase() =>
        {
            output::notice(&format!("the column {:?} is compared with {:?}", left.name, right.name));
            Ok(element)
        }
        _ if element.scalar().is_float() => Ok(element),
        _ => Err(Failure::input(format!("ULPs measure floats, and these are {}", type_name(element)))),
    }
}

fn compare(
    engine: &Engine,
    sides: [Data; 2],
    element: ElementType,
    is_half: bool,
    tolerance: Tolerance,
) -> Outcome<Found> {
    let (arrays, len) = (engine.arrays(), sides[0].count());
    let list = |side: Data| -> Outcome<Array> {
        let singles = match side.element() == element {
            _ if is_half => side.into_scalars()?.into_iter().map(half_steps::encode).collect(),
            true => return Ok(side.onto(engine)?.reshape(&[len])?),
            false => side.into_scalars::<f32>()?,
        };
        Ok(arrays.from_host(element, &[len], singles)?)
    };
    let [a, b] = sides;
    let (a, b) = (list(a)?, list(b)?);
    let found = arrays.compare(&a, &b, tolerance)?;
    let value_at = |side: &Array, index: u64| -> Outcome<String> {
        let mut bytes = vec![0; element.size()];
        arrays.read(&side.index(0, index as usize)?, &mut bytes)?;
        if is_half {
            bytes = half_steps::decode(bytemuck::pod_read_unaligned(&bytes)).to_ne_bytes().into();
        }
        Ok(output::exactly(element, &bytes).0)
    };
    let pair_at =
        |index| Outcome::Ok(format!("at {index}: {} and {}", value_at(&a, index)?, value_at(&b, index)?));
    let pairs =
        [found.first_mismatch.map(pair_at).transpose()?, found.max_ulps_index.map(pair_at).transpose()?];
    Ok((found, pairs))
}
