//! What `fft`, `convolve` and `spectrogram` share: evenly spaced samples in, and one array out.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use wavelane::{Complex, Element, ElementType, Engine, ScalarType};
use wavelane_formats::{TableOptions, write_npy};

use crate::failure::{Failure, Outcome};
use crate::input::{self, Data, Reading, Source, type_name};
use crate::output::{self, Format, Output};
use crate::plot::MOST_TRACES;

#[derive(clap::Args)]
pub struct Sampling {
    /// Pass over a table's empty rows, since no sample is missing there
    #[arg(long)]
    skip_empty_rows: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Sampling {
    pub fn options(&self) -> TableOptions {
        let mut options = self.reading.options();
        options.evenly_spaced = !self.skip_empty_rows;
        options
    }
}

/// Reads `source`, which is the file at `path`, and refuses it if a sample is missing.
pub fn read(path: &Path, source: Source, options: &TableOptions) -> Outcome<Data> {
    match source.read(options)? {
        Data::Table(column) if let Some(row) = column.values.iter().position(|value| value.is_nan()) => Err(
            input::failure(path, format!("row {} has no value, and a transform needs every sample", row + 1)),
        ),
        Data::Array { .. } if !input::missing_marks(options).is_empty() => Err(input::failure(
            path,
            "a transform needs every sample, so an array cannot have --missing ones",
        )),
        data => Ok(data),
    }
}

/// The samples on the device, in single precision if they are a table's and it has no other.
pub fn onto(data: Data, engine: &Engine) -> Outcome<wavelane::Array> {
    if data.needs_single_precision(engine)? { data.in_precision_of(f32::TYPE)? } else { data }.onto(engine)
}

/// The rate of a sound, if this is its axis of time.
pub fn sample_rate(data: &Data, axis: usize) -> Option<u32> {
    match data {
        Data::Array { array, sample_rate } if axis + 1 == array.shape().len() => *sample_rate,
        _ => None,
    }
}

/// The axes of `shape` that `given` names, from 0 or negative from the end, in their order.
pub fn axes(shape: &[usize], given: &[i64]) -> Result<Vec<usize>, String> {
    let mut axes = Vec::new();
    for &axis in given {
        let from_start = usize::try_from(if axis < 0 { axis + shape.len() as i64 } else { axis });
        match from_start.ok().filter(|&index| index < shape.len()) {
            None => return Err(format!("there is no axis {axis} in an array of shape {shape:?}")),
            Some(index) if axes.contains(&index) => return Err(format!("axis {index} is named twice")),
            Some(index) if shape[index] == 0 => {
                return Err(format!("axis {index} has no elements to transform"));
            }
            Some(index) => axes.push(index),
        }
    }
    Ok(axes)
}

/// The name of an input in a plot's title.
pub fn title(path: &Path) -> String {
    input::name_of(path.file_name().map_or(path, Path::new))
}

enum Values {
    Real32(Vec<f32>),
    Real64(Vec<f64>),
    Complex32(Vec<Complex<f32>>),
    Complex64(Vec<Complex<f64>>),
}

/// Results in row-major order, on the host.
pub struct Results {
    pub shape: Vec<usize>,
    element: ElementType,
    values: Values,
}

impl Results {
    /// `array` is real or complex, in `f32` or `f64`.
    pub fn download(engine: &Engine, array: &wavelane::Array) -> Outcome<Self> {
        let (arrays, element) = (engine.arrays(), array.element());
        let values = match (element.components(), element.scalar()) {
            (1, ScalarType::F32) => Values::Real32(arrays.download(array)?),
            (1, _) => Values::Real64(arrays.download(array)?),
            (_, ScalarType::F32) => Values::Complex32(arrays.download(array)?),
            _ => Values::Complex64(arrays.download(array)?),
        };
        Ok(Self { shape: array.shape().into(), element, values })
    }

    pub fn magnitude(&self, place: usize) -> f64 {
        match &self.values {
            Values::Real32(values) => values[place].abs().into(),
            Values::Real64(values) => values[place].abs(),
            Values::Complex32(values) => f64::hypot(values[place].re.into(), values[place].im.into()),
            Values::Complex64(values) => values[place].re.hypot(values[place].im),
        }
    }

    pub fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        match &self.values {
            Values::Real32(values) => write_npy(file, &self.shape, values),
            Values::Real64(values) => write_npy(file, &self.shape, values),
            Values::Complex32(values) => write_npy(file, &self.shape, values),
            Values::Complex64(values) => write_npy(file, &self.shape, values),
        }
    }

    /// The magnitudes along `axis` of the first lines, at these bins, of which the negative ones count from the end.
    pub fn traces(&self, axis: usize, bins: Range<i64>) -> Vec<Vec<f64>> {
        let (stored, stride) = (self.shape[axis], self.shape[axis + 1..].iter().product::<usize>());
        let trace = |line: usize| {
            let start = line / stride * stride * stored + line % stride;
            bins.clone()
                .map(|bin| self.magnitude(start + stride * bin.rem_euclid(stored as i64) as usize))
                .collect()
        };
        (0..self.lines(axis).min(MOST_TRACES)).map(trace).collect()
    }

    pub fn lines(&self, axis: usize) -> usize {
        self.shape.iter().product::<usize>() / self.shape[axis]
    }
}

/// The bins that a plot of a transform of `len` points shows. A real signal's negative frequencies mirror its positive ones.
pub fn shown_bins(len: usize, is_real: bool) -> Range<i64> {
    let len = len as i64;
    if is_real { 0..len / 2 + 1 } else { -(len / 2)..(len + 1) / 2 }
}

/// What a command says of its run.
pub struct Report {
    fields: Vec<(&'static str, String)>,
    json: Map<String, Value>,
}

impl Report {
    pub fn new(engine: &Engine, data: &Data) -> Self {
        Self { fields: [vec![output::device_field(engine)], data.fields()].concat(), json: data.json(engine) }
    }

    /// The JSON has `value` under the name, with `_` for each space.
    pub fn add(&mut self, name: &'static str, text: String, value: Value) {
        self.fields.push((name, text));
        self.json.insert(name.replace(' ', "_"), value);
    }

    pub fn add_results(&mut self, path: Option<&PathBuf>, Results { shape, element, .. }: &Results) {
        let (path, dtype) = (path.map(|path| path.display().to_string()), type_name(*element));
        self.add(
            "output",
            format!("{}: {dtype}, shape {shape:?}", path.as_deref().unwrap_or("not saved")),
            json!(path),
        );
        self.json.extend([("dtype".into(), json!(dtype)), ("shape".into(), json!(shape))]);
    }

    pub fn print(self, path: Option<&PathBuf>, format: Format) -> Outcome {
        let Self { fields, json } = self;
        Output { text: output::fields("", &fields), rows: vec![json.clone().into()], json: json.into() }
            .print_unless_among(path, format)
    }
}

/// A file's own name before a refusal of its numbers.
pub fn blaming(path: &Path) -> impl Fn(wavelane::Error) -> Failure {
    move |error| if error.is_device_failure() { error.into() } else { input::failure(path, error) }
}
