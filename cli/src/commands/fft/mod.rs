//! `wavelane fft`.

mod arguments;
mod geometry;

use serde_json::json;
use wavelane::{Buffer, Complex, DftShape, Element, ElementType, Engine, Normalization, Real, ScalarType};
use wavelane_formats::write_npy;

pub use self::arguments::Arguments;
use self::arguments::Norm;
use self::geometry::Geometry;
use crate::Common;
use crate::choice::Work;
use crate::destination::{self, Files, Kind};
use crate::failure::{Failure, Outcome};
use crate::input::{self, Data, Source, type_name};
use crate::output::{self, Output};
use crate::plot::{MOST_TRACES, Spectrum};
use crate::profile::Stages;

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let mut stages = Stages::start(&common.devices, &arguments.profiling)?;
    let refuse = |cause| input::failure(&arguments.file, cause);
    let outputs = [(Some(&arguments.output), Kind::Npy), (arguments.plot.as_ref(), Kind::Svg)];
    destination::expect_writable(&outputs, [&arguments.file])?;
    destination::expect_no_terminal(&arguments.output)?;
    if arguments.plot.is_some() && arguments.axes.len() > 1 {
        return Err(Failure::input("--plot draws a transform along one axis"));
    }
    let mut reading = arguments.reading.options();
    reading.evenly_spaced = !arguments.skip_empty_rows;
    let data = stages.on_host("parsing", || Source::open(&arguments.file)?.read(&reading))?;
    if let Data::Table(column) = &data
        && let Some(row) = column.values.iter().position(|value| value.is_nan())
    {
        return Err(refuse(format!("row {} has no value, and a transform needs every sample", row + 1)));
    }
    if matches!(data, Data::Array { .. }) && !input::missing_marks(&reading).is_empty() {
        return Err(refuse("a transform needs every sample, so an array cannot have --missing ones".into()));
    }
    let geometry = Geometry::new(&data, arguments).map_err(refuse)?;
    let work = if arguments.direct { Work::DirectDft(geometry.terms) } else { Work::Fft };
    let engine = stages.engine_for(work, geometry.points)?;
    let (mut json, mut fields) =
        (data.json(&engine), [&[output::device_field(&engine)], &data.fields()[..]].concat());
    // As in NumPy, integers are transformed in double precision.
    let scalar = data.element().scalar();
    let is_single = scalar == ScalarType::F32 || scalar.is_half() || data.needs_single_precision(&engine)?;
    let job = Job { engine: &engine, arguments, geometry: &geometry };
    let element =
        if is_single { job.run::<f32>(data, &mut stages) } else { job.run::<f64>(data, &mut stages) }?;

    let (path, dtype) = (arguments.output.display().to_string(), type_name(element));
    fields.push(("output", format!("{path}: {dtype}, shape {:?}", geometry.output)));
    let results = [("output", json!(path)), ("dtype", json!(dtype)), ("shape", json!(geometry.output))];
    json.extend(results.map(|(name, value)| (name.into(), value)));
    if let Some(rate) = geometry.sample_rate {
        fields.push(("sample rate", format!("{rate} Hz")));
        json.insert("sample_rate".into(), rate.into());
    }
    Output { text: output::fields("", &fields), rows: vec![json.clone().into()], json: json.into() }
        .print_unless_among([&arguments.output], common.format)?;
    stages.finish();
    Ok(())
}

struct Job<'a> {
    engine: &'a Engine,
    arguments: &'a Arguments,
    geometry: &'a Geometry,
}

impl Job<'_> {
    fn shape(&self) -> DftShape {
        let shape = self.geometry.shape.clone().normalization(match self.arguments.norm {
            Norm::Backward => Normalization::Backward,
            Norm::Ortho => Normalization::Ortho,
            Norm::Forward => Normalization::Forward,
            Norm::None => Normalization::None,
        });
        if self.arguments.direct { shape.direct() } else { shape }
    }

    /// Writes the output and returns its element type.
    fn run<T: Real>(&self, data: Data, stages: &mut Stages) -> Outcome<ElementType> {
        let (engine, Arguments { real, inverse, .. }) = (self.engine, self.arguments);
        if *real && *inverse {
            let signal = stages.on_device(engine, || {
                let plan = engine.plan_real_dft::<T>(self.shape())?;
                let mut signal = engine.zeros(plan.signal_len())?;
                plan.inverse(&self.upload_complex(data)?, &mut signal)?;
                Ok(engine.download(&signal)?)
            })?;
            return stages.on_host("writing", || self.save(&signal, Files::default()));
        }
        let is_real_signal = data.element().components() == 1;
        let result = stages.on_device(engine, || Ok(engine.download(&self.to_complex::<T>(data)?)?))?;
        let mut files = Files::default();
        if let Some(path) = &self.arguments.plot {
            files.add_plot(path, self.spectrum(&result, is_real_signal).plot())?;
        }
        stages.on_host("writing", || self.save(&result, files))
    }

    fn to_complex<T: Real>(&self, data: Data) -> Outcome<Buffer<Complex<T>>> {
        let engine = self.engine;
        if self.arguments.real {
            let plan = engine.plan_real_dft::<T>(self.shape())?;
            let mut spectrum = engine.zeros(plan.spectrum_len())?;
            plan.forward(&engine.upload(&data.into_scalars::<T>()?)?, &mut spectrum)?;
            return Ok(spectrum);
        }
        let (plan, mut buffer) = (engine.plan_dft::<T>(self.shape())?, self.upload_complex(data)?);
        if self.arguments.inverse {
            plan.inverse_in_place(&mut buffer)
        } else {
            plan.forward_in_place(&mut buffer)
        }?;
        Ok(buffer)
    }

    fn upload_complex<T: Real>(&self, data: Data) -> Outcome<Buffer<Complex<T>>> {
        let (parts, shape) = (data.element().components(), data.shape());
        let scalars = self.geometry.fitted(data.into_scalars::<T>()?, &shape, parts);
        let mut buffer = self.engine.zeros(scalars.len() / parts)?;
        if parts == 2 {
            self.engine.write(&scalars, &mut buffer.components_mut())?;
        } else {
            self.engine.complex().from_real(&self.engine.upload(&scalars)?, &mut buffer)?;
        }
        Ok(buffer)
    }

    /// A real signal's negative frequencies mirror its positive ones, and are left out.
    fn spectrum<T: Real>(&self, bins: &[Complex<T>], is_real_signal: bool) -> Spectrum {
        let Geometry { output, last_axis: (axis, len), sample_rate, .. } = self.geometry;
        let (stored, stride) = (output[*axis], output[axis + 1..].iter().product::<usize>());
        let (batch, signed_len) = (bins.len() / stored, *len as i64);
        let shown =
            if is_real_signal { 0..signed_len / 2 + 1 } else { -(signed_len / 2)..(signed_len + 1) / 2 };
        let trace = |row: usize| {
            let start = row / stride * stride * stored + row % stride;
            let bin = |bin: i64| bins[start + stride * bin.rem_euclid(signed_len) as usize];
            shown.clone().map(bin).map(|bin| f64::hypot(bin.re.into(), bin.im.into())).collect()
        };
        let file = self.arguments.file.file_name().map_or(&*self.arguments.file, std::path::Path::new);
        let traces = (0..batch.min(MOST_TRACES)).map(trace).collect();
        Spectrum {
            name: input::name_of(file),
            len: *len,
            first_bin: shown.start,
            sample_rate: *sample_rate,
            traces,
            batch,
        }
    }

    fn save<'a, E: Element>(&'a self, values: &'a [E], mut files: Files<'a>) -> Outcome<ElementType> {
        files.add(&self.arguments.output, |file| write_npy(file, &self.geometry.output, values));
        files.commit().map(|()| E::TYPE)
    }
}
