//! `wavelane fft --direct`, whose plan takes whole arrays of one precision.

use wavelane::{
    Array, DftShape, DftStorage, Direction, ElementType, Engine, Normalization, Result, ScalarType,
};

use super::Arguments;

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

/// `signal` is the signal's shape, to which the input is cut or padded.
pub fn transform(
    engine: &Engine,
    input: &Array,
    (signal, axes): (&[usize], &[usize]),
    arguments: &Arguments,
    normalization: Normalization,
) -> Result<Array> {
    let scalar = input.element().scalar();
    let precision =
        if scalar == ScalarType::F32 || scalar.is_half() { ScalarType::F32 } else { ScalarType::F64 };
    let (complex, mut bins) = (ElementType::Complex(precision), signal.to_vec());
    let (storage, element) = if arguments.real {
        (DftStorage::Real, ElementType::Scalar(precision))
    } else {
        (DftStorage::Interleaved, complex)
    };
    let plan = engine.arrays().plan_dft(
        &merged(signal, axes).normalization(normalization).direct(),
        precision,
        storage,
    )?;
    if let Some(&halved) = axes.last().filter(|_| arguments.real) {
        bins[halved] = signal[halved] / 2 + 1;
    }
    let (signal, spectrum) =
        (engine.arrays().zeros(element, signal)?, engine.arrays().zeros(complex, &bins)?);
    let (direction, from, to) = if arguments.inverse {
        (Direction::Inverse, &spectrum, &signal)
    } else {
        (Direction::Forward, &signal, &spectrum)
    };
    let kept = |array: &Array| {
        axes.iter().try_fold(array.clone(), |array, &axis| {
            array.slice(axis, ..input.shape()[axis].min(from.shape()[axis]))
        })
    };
    engine.evaluate_into(kept(input)?, &kept(from)?)?;
    plan.run(direction, Some(&[&signal]), &[&spectrum]).map(|()| to.clone())
}
