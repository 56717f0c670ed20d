//! `wavelane sort`.

use std::fmt::Debug;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;
use wavelane::{Scalar, ScalarType, SortOrder, with_scalar};
use wavelane_formats::write_npy;

use crate::Common;
use crate::choice::Work;
use crate::destination::{self, Files, Kind};
use crate::failure::Outcome;
use crate::input::{self, Data, Reading, Source};
use crate::output::{self, Output};
use crate::profile::{Profiling, Stages};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane sort readings.npy -o sorted.npy
  wavelane sort weather.csv --column TMAX --descending -o - | head")]
pub struct Arguments {
    /// A text table, a .npy array or a WAV file; - is standard input
    file: PathBuf,
    /// The file to write: an array if it ends in .npy, and a value a line if in .txt or .csv
    ///
    /// A name with no extension gets text for a table, and an array for an array. - is standard output.
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The greatest first. Missing values come last either way
    #[arg(long)]
    descending: bool,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let mut stages = Stages::start(&common.devices, &arguments.profiling)?;
    let path = &arguments.output;
    let named = [Kind::Npy, Kind::Lines].into_iter().find(|kind| kind.is_named_by(path));
    destination::expect_writable(&[(Some(path), named.unwrap_or(Kind::Lines))], [&arguments.file])?;
    let data =
        stages.on_host("parsing", || Source::open(&arguments.file)?.read(&arguments.reading.options()))?;
    let is_text = named.map_or(matches!(data, Data::Table(_)), |kind| kind == Kind::Lines);
    if !is_text {
        destination::expect_no_terminal(path)?;
    }
    let (shape, engine) = (data.shape(), stages.engine_for(Work::Sort, data.count())?);
    if shape.len() > 1 {
        output::notice(&format!("the array of shape {shape:?} is sorted as one list"));
    }
    let integers = data.integers();
    let (rows, read) = (data.count(), data.fields());
    let mut json = data.json(&engine);
    let numbers = integers.unwrap_or(data);
    let (absent, element) = (rows - numbers.count(), numbers.element());
    if element.components() > 1 {
        return Err(input::failure(&arguments.file, "complex numbers have no order to sort by"));
    } else if absent > 0 && !is_text {
        let cause = "its integers are past 2^53, and an array of them cannot hold a missing value; write to a .txt file";
        return Err(input::failure(&arguments.file, cause));
    }
    let order = if arguments.descending { SortOrder::Descending } else { SortOrder::Ascending };
    let missing = with_scalar!(element.scalar(), T => {
        let sorted = stages.on_device(&engine, || {
            let keys = numbers.onto(&engine)?;
            engine.arrays().sort(&keys, &keys, order)?;
            Ok(engine.arrays().download::<T>(&keys)?)
        })?;
        stages.on_host("writing", || write(path, &sorted, is_text.then_some(absent)))?
    });

    let count = rows - missing;
    json.extend(
        [("output", json!(path.display().to_string())), ("count", json!(count)), ("missing", json!(missing))]
            .map(|(name, value)| (name.into(), value)),
    );
    let results = [
        ("count", count.to_string()),
        ("missing", missing.to_string()),
        ("output", path.display().to_string()),
    ];
    let text = output::fields("", &[&[output::device_field(&engine)], &read[..], &results].concat());
    Output { text, rows: vec![json.clone().into()], json: json.into() }
        .print_unless_among([path], common.format)?;
    stages.finish();
    Ok(())
}

/// Writes an array, or else text that ends with so many `absent` values. Returns how many are missing in all.
fn write<T: Scalar>(path: &Path, sorted: &[T], absent: Option<usize>) -> Outcome<usize> {
    let mut files = Files::default();
    files.add(path, |file| {
        let Some(absent) = absent else { return write_npy(file, &[sorted.len()], sorted) };
        sorted.iter().try_for_each(|value| match T::TYPE.scalar() {
            ScalarType::Bool => write_line(file, &(value.nearest_f64() as u8)),
            _ => write_line(file, value),
        })?;
        (0..absent).try_for_each(|_| write_line(file, &f64::NAN))
    });
    files.commit()?;
    Ok(absent.unwrap_or(0)
        + sorted.iter().rev().take_while(|&value| value.partial_cmp(value).is_none()).count())
}

/// `Debug` gives the shortest digits that read back, with an exponent where that is shorter.
fn write_line(file: &mut dyn Write, value: &dyn Debug) -> io::Result<()> {
    writeln!(file, "{value:?}")
}
