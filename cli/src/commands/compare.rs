//! `wavelane compare`.

use std::path::PathBuf;

use serde_json::json;
use wavelane::{Comparison, Complex, ElementType, Engine, Float, Real, ScalarType, Tolerance};
use wavelane_formats::TableOptions;

use crate::destination;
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
    let (mut stages, engine) = Stages::start(common, &arguments.profiling)?;
    destination::expect_writable(&arguments.plot)?;
    let sides = stages.on_host("parsing", || read_both(arguments))?;
    let (element, read) = (common_type(&sides, arguments)?, sides[0].fields());
    let tolerance = Tolerance::ulps(arguments.ulps).equal_nan(arguments.equal_nan);
    let (found, [first, worst]) = stages.on_device(&engine, || match element {
        ElementType::Scalar(ScalarType::F32) => compare::<f32, f32>(&engine, sides, tolerance),
        ElementType::Scalar(_) => compare::<f64, f64>(&engine, sides, tolerance),
        ElementType::Complex(ScalarType::F32) => compare::<f32, Complex<f32>>(&engine, sides, tolerance),
        _ => compare::<f64, Complex<f64>>(&engine, sides, tolerance),
    })?;
    if let Some(path) = &arguments.plot {
        destination::write_plot(path, plot::distances(&found, arguments.ulps, &type_name(element)))?;
    }

    let Comparison { count, mismatches, first_mismatch, max_ulps, max_ulps_index, nans, .. } = found;
    let row = json!({
        "device": engine.info().id, "dtype": type_name(element), "ulps": arguments.ulps, "count": count,
        "mismatches": mismatches, "first_mismatch": first_mismatch, "max_ulps": max_ulps,
        "max_ulps_index": max_ulps_index, "nans": nans,
    });
    let mut json = row.clone();
    let bins = found.histogram.iter().enumerate().map(|(bin, count)| (Comparison::distances_in(bin), count));
    json["histogram"] =
        bins.map(|(ulps, count)| json!({"from": ulps.start(), "to": ulps.end(), "count": count})).collect();

    let mut fields = [&[output::device_field(&engine)], &read[..]].concat();
    fields.push(("count", count.to_string()));
    fields.push((
        "mismatches",
        format!("{mismatches}, at a limit of {} ULP of {}", arguments.ulps, element.scalar().name()),
    ));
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
    // As NaN, a stand-in on both sides would be a mismatch.
    if options.missing.is_empty() {
        options.missing.push("none".into());
    }
    let is_mixed = sources[0].is_table() != sources[1].is_table();
    let read = |source: Source| match is_mixed && !source.is_table() {
        true => source.read(&TableOptions::default()),
        false => source.read(&options),
    };
    let [a, b] = sources;
    Ok([read(a)?, read(b)?])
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
        _ if a.element() == b.element() => a.element(),
        _ => return differ("types", type_name(a.element()), type_name(b.element())),
    };
    match (a, b) {
        _ if a.shape() != b.shape() => {
            differ("shapes", format!("{:?}", a.shape()), format!("{:?}", b.shape()))
        }
        (Data::Array { sample_rate: Some(a), .. }, Data::Array { sample_rate: Some(b), .. }) if a != b => {
            differ("sample rates", format!("{a} Hz"), format!("{b} Hz"))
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

/// `E` is `T`, or a complex number of it.
fn compare<T: Real, E: Float>(engine: &Engine, sides: [Data; 2], tolerance: Tolerance) -> Outcome<Found> {
    let upload = |side: Data| -> Outcome<_> {
        Ok(match side.element() == E::TYPE {
            true => engine.upload(&side.values::<E>()?)?,
            false => engine
                .upload(bytemuck::try_cast_slice::<T, E>(&side.into_scalars()?).map_err(Failure::input)?)?,
        })
    };
    let [a, b] = sides;
    let (a, b) = (upload(a)?, upload(b)?);
    let found = engine.compare(&a, &b, tolerance)?;
    let pair_at = |index: u64| -> Outcome<String> {
        let place = index as usize..=index as usize;
        let (a, b) = (engine.download(&a.slice(place.clone())?)?, engine.download(&b.slice(place)?)?);
        Ok(format!("at {index}: {} and {}", output::exactly(a[0]).0, output::exactly(b[0]).0))
    };
    let pairs =
        [found.first_mismatch.map(pair_at).transpose()?, found.max_ulps_index.map(pair_at).transpose()?];
    Ok((found, pairs))
}
