//! `wavelane sort`.

use std::fmt::Debug;
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;
use wavelane::{Engine, Scalar, SortOrder};
use wavelane_formats::write_npy;

use crate::Common;
use crate::choice::Work;
use crate::destination::{self, Files, Kind};
use crate::failure::Outcome;
use crate::input::{self, Data, Reading, Source, for_scalar};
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
    let numbers = integers.as_ref().unwrap_or(&data);
    let absent = data.count() - numbers.count();
    if absent > 0 && !is_text {
        let cause = "its integers are past 2^53, and an array of them cannot hold a missing value; write to a .txt file";
        return Err(input::failure(&arguments.file, cause));
    }
    let job = Job { engine: &engine, stages: &mut stages, arguments, is_text, absent };
    let missing = for_scalar!(numbers.element(), T => job.run::<T>(numbers), {
        Err(input::failure(&arguments.file, "complex numbers have no order to sort by"))
    })?;

    let count = data.count() - missing;
    let mut json = data.json(&engine);
    json.extend(
        [("output", json!(path.display().to_string())), ("count", json!(count)), ("missing", json!(missing))]
            .map(|(name, value)| (name.into(), value)),
    );
    let results = [
        ("count", count.to_string()),
        ("missing", missing.to_string()),
        ("output", path.display().to_string()),
    ];
    let text = output::fields("", &[&[output::device_field(&engine)], &data.fields()[..], &results].concat());
    Output { text, rows: vec![json.clone().into()], json: json.into() }
        .print_unless_among([path], common.format)?;
    stages.finish();
    Ok(())
}

struct Job<'a> {
    engine: &'a Engine,
    stages: &'a mut Stages,
    arguments: &'a Arguments,
    is_text: bool,
    /// Missing values that the data leaves out.
    absent: usize,
}

impl Job<'_> {
    /// Writes the sorted values, and returns how many are missing.
    fn run<T: Scalar>(self, data: &Data) -> Outcome<usize> {
        let Self { engine, stages, arguments, is_text, absent } = self;
        let sorted = stages.on_device(engine, || {
            let mut keys = engine.upload(&data.values::<T>()?)?;
            engine.sort(
                &mut keys,
                if arguments.descending { SortOrder::Descending } else { SortOrder::Ascending },
            )?;
            Ok(engine.download(&keys)?)
        })?;
        stages.on_host("writing", || {
            let mut files = Files::default();
            files.add(&arguments.output, |file| match is_text {
                true => {
                    sorted.iter().try_for_each(|value| write_line(file, value))?;
                    (0..absent).try_for_each(|_| write_line(file, &f64::NAN))
                }
                false => write_npy(file, &[sorted.len()], &sorted),
            });
            files.commit()
        })?;
        Ok(absent + sorted.iter().rev().take_while(|&value| value.partial_cmp(value).is_none()).count())
    }
}

/// `Debug` gives the shortest digits that read back, with an exponent where that is shorter.
fn write_line(file: &mut dyn Write, value: &dyn Debug) -> io::Result<()> {
    writeln!(file, "{value:?}")
}
