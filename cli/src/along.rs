//! What `stats --axis` and `extrema --axis` share: their options, and results that are arrays.

use std::path::PathBuf;

use serde_json::{Value, json};
use wavelane::{Element, ElementType, Engine};
use wavelane_formats::{Array, write_npz};

use crate::choice::Work;
use crate::destination::{self, Files, Kind};
use crate::failure::{Failure, Outcome};
use crate::input::{Data, type_name};
use crate::output::{self, Format, Output};
use crate::plot::Map;
use crate::profile::Stages;

#[derive(clap::Args)]
#[command(next_help_heading = "Along axes")]
pub struct Along {
    /// Reduce an array along these axes only, from 0; -1 is the last. The results are arrays
    #[arg(long, value_name = "N,…", value_delimiter = ',', allow_hyphen_values = true)]
    axis: Vec<isize>,
    /// The .npz file for those arrays; - is standard output
    #[arg(short, long, value_name = "OUT.npz", requires = "axis")]
    output: Option<PathBuf>,
    /// The one that --plot draws as a map [default: mean for stats, and max for extrema]
    #[arg(long, value_name = "ARRAY", requires_all = ["axis", "plot"])]
    show: Option<String>,
}

/// The axes of `shape` that `given` names, in order.
fn resolved(given: &[isize], shape: &[usize]) -> Outcome<Vec<usize>> {
    let mut axes = Vec::new();
    for &axis in given {
        let place = usize::try_from(axis).ok().or_else(|| shape.len().checked_add_signed(axis));
        let place = place.filter(|&place| place < shape.len()).ok_or_else(|| {
            Failure::input(format!("an array of shape {shape:?} has no axis {axis}; they count from 0"))
        })?;
        if axes.contains(&place) {
            return Err(Failure::input(format!("axis {place} is named twice")));
        }
        axes.push(place);
    }
    axes.sort_unstable();
    Ok(axes)
}

/// Gives an array for each of a [`Reduction`]'s names.
type Reduce<'a> = dyn Fn(&Engine, &wavelane::Array, &[usize]) -> Outcome<Vec<wavelane::Array>> + 'a;

/// The most of an array that goes to the device at once. The rest of its memory is for scratch and results.
fn room_on(engine: &Engine) -> usize {
    let limits = &engine.info().capabilities;
    let bytes = limits.max_allocation_bytes.min(limits.memory_bytes / 4);
    if engine.info().backend == "cpu" { usize::MAX } else { bytes.try_into().unwrap_or(usize::MAX) }
}

/// Reduces `array` in slabs of about `room` bytes along an axis that is kept, which changes no result.
fn reduced(
    engine: &Engine,
    array: Array,
    axes: &[usize],
    room: usize,
    reduce: &Reduce,
) -> Outcome<Vec<Array>> {
    let (whole, invalid) = (array.shape().to_vec(), |error| Failure::reading("the array", error));
    let mut results: Vec<(ElementType, Vec<u8>)> = Vec::new();
    let mut add = |slab: Array| {
        let found = reduce(engine, &Data::Array { array: slab, sample_rate: None }.onto(engine)?, axes)?;
        results.extend(found[results.len()..].iter().map(|result| (result.element(), Vec::new())));
        results.iter_mut().zip(&found).try_for_each(|((element, bytes), result)| {
            let start = bytes.len();
            bytes.resize(start + result.len() * element.size(), 0);
            Outcome::Ok(engine.arrays().read(result, &mut bytes[start..])?)
        })
    };
    let kept = (0..whole.len()).filter(|axis| !axes.contains(axis));
    let bytes = whole.iter().product::<usize>() * array.element().size();
    match kept.clone().find(|&axis| whole[axis] > 1).filter(|_| bytes > room) {
        None => add(array)?,
        Some(axis) => {
            let (len, step) = (whole[axis], (room / (bytes / whole[axis])).max(1));
            for start in (0..len).step_by(step) {
                add(array.slab(axis, start..len.min(start + step)).map_err(invalid)?)?;
            }
        }
    }
    let shape = Vec::from_iter(kept.map(|axis| whole[axis]));
    results
        .into_iter()
        .map(|(element, bytes)| Array::new(element, shape.clone(), bytes).map_err(invalid))
        .collect()
}

/// Counts and indices become int64, as NumPy's are, and so an index that is missing becomes −1.
fn as_saved(name: &str, array: Array) -> Outcome<Array> {
    let element = if name == "count" || name.ends_with("_index") { i64::TYPE } else { array.element() };
    Array::new(element, array.shape().into(), array.into_bytes()).map_err(Failure::input)
}

/// One command's reduction.
pub struct Reduction<'a> {
    pub along: &'a Along,
    pub plot: Option<&'a PathBuf>,
    pub work: Work,
    /// Those of the results, and the one that a plot shows by default.
    pub names: Vec<String>,
    pub usual: &'a str,
}

impl Along {
    pub fn is_asked(&self) -> bool {
        !self.axis.is_empty()
    }
}

impl Reduction<'_> {
    fn shown(&self) -> &str {
        self.along.show.as_deref().unwrap_or(self.usual)
    }

    /// Refuses what is wrong whatever the inputs hold.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
        let output = self.along.output.as_ref();
        if output.is_none() && self.plot.is_none() {
            return Err(Failure::input(
                "the results of --axis are arrays; name a file for them, as -o OUT.npz",
            ));
        } else if !self.names.iter().any(|name| name == self.shown()) {
            return Err(Failure::input(format!("--show takes one of {}", self.names.join(", "))));
        }
        destination::expect_writable(&[(output, Kind::Npz), (self.plot, Kind::Svg)], inputs)?;
        output.map_or(Ok(()), |path| destination::expect_no_terminal(path))
    }

    pub fn run(&self, data: Data, (mut stages, format): (Stages, Format), reduce: &Reduce) -> Outcome {
        let read = data.fields();
        let Data::Array { array, .. } = data else {
            return Err(Failure::input(
                "--axis applies to arrays, and this is a text table; --by groups its rows",
            ));
        };
        let (whole, axes) = (array.shape(), resolved(&self.along.axis, array.shape())?);
        let kept = Vec::from_iter((0..whole.len()).filter(|axis| !axes.contains(axis)));
        let shape = Vec::from_iter(kept.iter().map(|&axis| whole[axis]));
        if self.plot.is_some() && (shape.len() != 2 || shape.contains(&0)) {
            return Err(Failure::input(format!(
                "--plot draws a map of rows and columns, and these results have the shape {shape:?}"
            )));
        } else if self.plot.is_some() && array.element().components() > 1 && !self.shown().ends_with("_index")
        {
            return Err(Failure::input("--plot draws a map of real numbers, and these are complex"));
        }
        let engine = stages.engine_for(self.work, whole.iter().product())?;
        let results =
            stages.on_device(&engine, || reduced(&engine, array, &axes, room_on(&engine), reduce))?;
        let mut arrays = Vec::<(String, Array)>::new();
        for (name, array) in self.names.iter().zip(results) {
            // A quantile may have been asked for twice.
            if arrays.iter().all(|(other, _)| other != name) {
                arrays.push((name.clone(), as_saved(name, array)?));
            }
        }

        let along = format!("{} {}", if axes.len() == 1 { "axis" } else { "axes" }, output::listed(&axes));
        let mut files = Files::default();
        if let (Some(path), Some((name, array))) =
            (self.plot, arrays.iter().find(|(name, _)| name == self.shown()))
        {
            let mut values: Vec<f64> = array.clone().into_scalars().map_err(Failure::input)?;
            values
                .iter_mut()
                .filter(|value| name.ends_with("_index") && **value < 0.0)
                .for_each(|value| *value = f64::NAN);
            let names = [0, 1].map(|axis| format!("axis {}", kept[axis]));
            let map = Map {
                title: format!("{name} along {along}"),
                values: &values,
                shape: [shape[0], shape[1]],
                names,
            };
            files.add_plot(path, map.plot())?;
        }
        if let Some(path) = &self.along.output {
            files.add(path, |file| write_npz(file, &arrays));
        }
        stages.on_host("writing", || files.commit())?;

        let path = self.along.output.as_ref().map(|path| path.display().to_string());
        let names = Vec::from_iter(arrays.iter().map(|(name, _)| name));
        let mut fields = [vec![output::device_field(&engine)], read].concat();
        fields.extend([
            ("along", along),
            ("results", format!("{}; each of shape {shape:?}", output::listed(&names))),
        ]);
        fields.extend(path.clone().map(|path| ("output", path)));
        let mut json = output::members(
            json!({"device": engine.info().id, "axes": axes, "output": path, "shape": shape}),
        );
        let rows = vec![json.clone().into()];
        let described =
            arrays.iter().map(|(name, array)| json!({"name": name, "dtype": type_name(array.element())}));
        json.insert("arrays".into(), Value::from_iter(described));
        Output { text: output::fields("", &fields), json: json.into(), rows }
            .print_unless_among(&self.along.output, format)?;
        stages.finish();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slabs_give_what_the_whole_array_does() {
        let (engine, bytes) =
            (wavelane::open("cpu").unwrap(), Vec::from_iter((0..105u32).map(|at| (at * at % 251) as u8)));
        let array = Array::new(u8::TYPE, vec![1, 3, 7, 5], bytes).unwrap();
        let reduce: &Reduce = &|engine, array, axes| Ok(vec![engine.mean_along(array, axes)?]);
        for axes in [&[1][..], &[2], &[0, 3], &[1, 2, 3]] {
            let within = |room| reduced(&engine, array.clone(), axes, room, reduce).unwrap();
            assert_eq!([within(1), within(80)], [within(usize::MAX), within(usize::MAX)], "{axes:?}");
        }
    }
}
