//! From an array's shape and NumPy's conventions to a transform's shape.

use wavelane::{DftShape, ElementType, Real};

use super::arguments::Arguments;
use crate::input::Data;

pub struct Geometry {
    pub shape: DftShape,
    pub output: Vec<usize>,
    /// The last of the transformed axes, and the signal's length along it.
    pub last_axis: (usize, usize),
    /// If that axis is a sound's time.
    pub sample_rate: Option<u32>,
    /// Of the whole signal.
    pub points: usize,
    /// What a direct transform adds up for each point.
    pub terms: usize,
    /// What a real inverse takes along the last axis.
    bins: Option<usize>,
}

impl Geometry {
    pub fn new(data: &Data, arguments: &Arguments) -> Result<Self, String> {
        let axes = resolved(&data.shape(), &arguments.axes)?;
        let (mut signal, mut output) = (data.shape(), data.shape());
        match axes.last().filter(|_| arguments.real) {
            None => {}
            Some(&halved) if arguments.inverse => {
                signal[halved] = signal_length(signal[halved], arguments.length)?;
                output[halved] = signal[halved];
            }
            Some(_) if matches!(data.element(), ElementType::Complex(_)) => {
                return Err(
                    "--real takes a real signal, but the array is complex; for a spectrum, add --inverse"
                        .into(),
                );
            }
            Some(&halved) => output[halved] = signal[halved] / 2 + 1,
        }
        let &last = axes.last().ok_or("no axis is named")?;
        let sample_rate = match data {
            Data::Array { sample_rate, .. } if last + 1 == signal.len() => *sample_rate,
            _ => None,
        };
        Ok(Self {
            shape: merged(&signal, &axes),
            output,
            last_axis: (last, signal[last]),
            sample_rate,
            points: signal.iter().fold(1, |points, &len| len.saturating_mul(points)),
            terms: axes.iter().fold(0, |terms, &axis| signal[axis].saturating_add(terms)),
            bins: (arguments.real && arguments.inverse).then(|| signal[last] / 2 + 1),
        })
    }

    /// The input of this `shape`, with `parts` scalars an element. A real inverse's is cut or padded
    /// with zeros to the bins that its length takes, as in NumPy.
    pub fn fitted<T: Real>(&self, scalars: Vec<T>, shape: &[usize], parts: usize) -> Vec<T> {
        let axis = self.last_axis.0;
        let Some(bins) = self.bins.filter(|&bins| bins != shape[axis] && !scalars.is_empty()) else {
            return scalars;
        };
        let stride = parts * shape[axis + 1..].iter().product::<usize>();
        let (held, wanted) = (shape[axis] * stride, bins * stride);
        let (mut fitted, kept) = (vec![T::nearest(0.0); scalars.len() / held * wanted], held.min(wanted));
        for (to, from) in fitted.chunks_exact_mut(wanted).zip(scalars.chunks_exact(held)) {
            to[..kept].copy_from_slice(&from[..kept]);
        }
        fitted
    }
}

fn resolved(shape: &[usize], axes: &[i64]) -> Result<Vec<usize>, String> {
    let mut resolved = Vec::new();
    for &axis in axes {
        let from_start = usize::try_from(if axis < 0 { axis + shape.len() as i64 } else { axis });
        match from_start.ok().filter(|&index| index < shape.len()) {
            None => return Err(format!("there is no axis {axis} in an array of shape {shape:?}")),
            Some(index) if resolved.contains(&index) => return Err(format!("axis {index} is named twice")),
            Some(index) if shape[index] == 0 => {
                return Err(format!("axis {index} has no elements to transform"));
            }
            Some(index) => resolved.push(index),
        }
    }
    Ok(resolved)
}

fn signal_length(bins: usize, asked: Option<usize>) -> Result<usize, &'static str> {
    match asked {
        Some(0) => Err("--length must be 1 or more"),
        None if bins == 1 => Err("a spectrum of one bin needs --length"),
        _ => Ok(asked.unwrap_or((bins - 1).saturating_mul(2))),
    }
}

/// Joins neighbouring batch axes, since an array may have more axes than a plan.
fn merged(signal: &[usize], axes: &[usize]) -> DftShape {
    let (mut lengths, mut places) = (Vec::<usize>::new(), Vec::new());
    for (axis, &len) in signal.iter().enumerate() {
        match lengths.last_mut() {
            Some(batch) if !axes.contains(&axis) && !axes.contains(&(axis - 1)) => *batch *= len,
            _ => lengths.push(len),
        }
        places.push(lengths.len() - 1);
    }
    DftShape::new(lengths).axes(axes.iter().map(|&axis| places[axis]).collect::<Vec<_>>())
}
