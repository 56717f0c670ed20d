//! `wavelane fft`.

mod geometry;

use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::json;
use wavelane::{Buffer, Complex, DftShape, Element, ElementType, Engine, Normalization, Real, ScalarType};
use wavelane_formats::{Array, AtomicFile, read_npy, write_npy};

use self::geometry::Geometry;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::{Common, input};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .npy array of numbers; - is standard input
    file: PathBuf,
    /// The .npy file to write
    #[arg(short, long, value_name = "OUT.npy")]
    output: PathBuf,
    /// The inverse transform
    #[arg(long)]
    inverse: bool,
    /// The signal is real, and the spectrum has N/2 + 1 bins along the last of the axes
    #[arg(long)]
    real: bool,
    /// The axes to transform, from 0 or negative from the end; the others are a batch
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, default_value = "-1")]
    axes: Vec<i64>,
    /// Which direction is divided by N
    #[arg(long, value_enum, default_value_t)]
    norm: Norm,
    /// The length N of a real inverse's signal, needed when it is odd [default: 2 × (bins − 1)]
    #[arg(long, value_name = "N", requires_all = ["real", "inverse"])]
    length: Option<usize>,
    /// Evaluate all N² terms instead of a fast transform
    #[arg(long)]
    direct: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Norm {
    /// The inverse
    #[default]
    Backward,
    /// Both, by √N
    Ortho,
    /// The forward transform
    Forward,
    /// Neither
    None,
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let engine = common.open()?;
    let array = input::read(&arguments.file, |file, size| read_npy(file, size))?;
    let geometry = Geometry::new(&array, arguments).map_err(|cause| Failure::file(&arguments.file, cause))?;
    let normalization = match arguments.norm {
        Norm::Backward => Normalization::Backward,
        Norm::Ortho => Normalization::Ortho,
        Norm::Forward => Normalization::Forward,
        Norm::None => Normalization::None,
    };
    let shape = geometry.shape.normalization(normalization);
    let job = Job {
        engine: &engine,
        arguments,
        shape: if arguments.direct { shape.direct() } else { shape },
        output_shape: &geometry.output,
    };
    // As in NumPy, integers are transformed in double precision.
    let element = if array.element().scalar() == ScalarType::F32 {
        job.run::<f32>(array)
    } else {
        job.run::<f64>(array)
    }?;

    let (device, path) = (&engine.info().id, arguments.output.display().to_string());
    let dtype = format!(
        "{}{}",
        if matches!(element, ElementType::Complex(_)) { "complex" } else { "float" },
        8 * element.size()
    );
    let text = format!("{path}: {dtype}, shape {:?}, computed on {device}", geometry.output);
    let json = json!({"device": device, "output": path, "dtype": dtype, "shape": geometry.output});
    Output { text, rows: vec![json.clone()], json }.print(common.format)
}

struct Job<'a> {
    engine: &'a Engine,
    arguments: &'a Arguments,
    shape: DftShape,
    output_shape: &'a [usize],
}

impl Job<'_> {
    /// Writes the output and returns its element type.
    fn run<T: Real>(&self, array: Array) -> Outcome<ElementType> {
        let (engine, shape) = (self.engine, self.shape.clone());
        if !self.arguments.real {
            let plan = engine.plan_dft::<T>(shape)?;
            let mut data = self.upload_complex(array)?;
            if self.arguments.inverse {
                plan.inverse_in_place(&mut data)
            } else {
                plan.forward_in_place(&mut data)
            }?;
            return self.save(&data);
        }
        let plan = engine.plan_real_dft::<T>(shape)?;
        if self.arguments.inverse {
            let mut signal = engine.zeros(plan.signal_len())?;
            plan.inverse(&self.upload_complex(array)?, &mut signal)?;
            self.save(&signal)
        } else {
            let mut spectrum = engine.zeros(plan.spectrum_len())?;
            plan.forward(&engine.upload(&self.scalars::<T>(array)?)?, &mut spectrum)?;
            self.save(&spectrum)
        }
    }

    fn scalars<T: Real>(&self, array: Array) -> Outcome<Vec<T>> {
        array.into_scalars().map_err(|error| Failure::file(&self.arguments.file, error))
    }

    fn upload_complex<T: Real>(&self, array: Array) -> Outcome<Buffer<Complex<T>>> {
        let mut data = self.engine.zeros(array.shape().iter().product())?;
        if let ElementType::Complex(_) = array.element() {
            self.engine.write(&self.scalars::<T>(array)?, &mut data.components_mut())?;
        } else {
            self.engine.complex().from_real(&self.engine.upload(&self.scalars::<T>(array)?)?, &mut data)?;
        }
        Ok(data)
    }

    fn save<E: Element>(&self, result: &Buffer<E>) -> Outcome<ElementType> {
        let (values, path) = (self.engine.download(result)?, &self.arguments.output);
        let write = |mut file: AtomicFile| {
            write_npy(&mut file, self.output_shape, &values).and_then(|()| file.commit())
        };
        AtomicFile::create(path).and_then(write).map_err(|error| Failure::file(path, error))?;
        Ok(E::TYPE)
    }
}
