//! Breaks a problem into one job for each axis.

use std::cmp::Reverse;

use wavelane_core::{DftDimension, DftProblem, DftStorage, Direction};

use super::job::{Job, Repeat, simplify};
use crate::dft::pass::{Format, Place, Side, Symmetry};

/// A whole array in one buffer.
#[derive(Clone)]
struct Array {
    place: Place,
    format: Format,
    lens: Vec<usize>,
    strides: Vec<usize>,
}

impl Array {
    fn side(&self, axis: usize) -> Side {
        Side {
            place: self.place,
            format: self.format,
            offset: 0,
            stride: self.strides[axis],
            count: self.lens[axis],
        }
    }
}

/// Elements of staging that the problem needs: a real inverse may not disturb its input, and its
/// output is too small to hold the spectrum while the other axes are transformed.
pub(super) fn staging_len(problem: &DftProblem, direction: Direction, in_place: bool) -> usize {
    let needed = problem.storage == DftStorage::Real
        && direction == Direction::Inverse
        && problem.axes.len() > 1
        && !in_place;
    if needed { problem.dimensions.iter().map(|dimension| dimension.spectrum_len).product() } else { 0 }
}

/// The jobs in order, each with the dimension that it transforms.
pub(super) fn jobs(
    problem: &DftProblem,
    dimensions: &[DftDimension],
    direction: Direction,
    in_place: bool,
) -> Vec<(usize, Job)> {
    let each = |field: fn(&DftDimension) -> usize| dimensions.iter().map(field).collect::<Vec<_>>();
    let (signal_format, spectrum_format) = match problem.storage {
        DftStorage::Interleaved => (Format::Interleaved, Format::Interleaved),
        DftStorage::Split => (Format::Split, Format::Split),
        DftStorage::Real => (Format::Real, Format::Interleaved),
    };
    let signal = Array {
        place: Place::Signal,
        format: signal_format,
        lens: each(|d| d.signal_len),
        strides: each(|d| d.signal_stride),
    };
    let spectrum = Array {
        place: Place::Spectrum,
        format: spectrum_format,
        lens: each(|d| d.spectrum_len),
        strides: each(|d| d.spectrum_stride),
    };

    // The halved axis is the last one named. It goes first, or in a real inverse last.
    let mut axes = problem.axes.clone();
    let real_inverse = problem.storage == DftStorage::Real && direction == Direction::Inverse;
    if !real_inverse {
        axes.reverse();
    }
    // Only the first job is out of place and so can be decimated, which long, strided lines gain most from.
    if problem.storage != DftStorage::Real {
        axes.sort_by_key(|&axis| Reverse((signal.lens[axis], signal.strides[axis])));
    }
    let (input, output) =
        if direction == Direction::Forward { (&signal, &spectrum) } else { (&spectrum, &signal) };
    let between = if staging_len(problem, direction, in_place) > 0 {
        let strides = (1..=dimensions.len()).map(|next| spectrum.lens[next..].iter().product()).collect();
        &Array { place: Place::Staging, strides, ..spectrum.clone() }
    } else if real_inverse {
        &spectrum
    } else {
        output
    };

    let job = |(step, &axis): (usize, &usize)| {
        let last = step + 1 == axes.len();
        let (from, to) = (if step == 0 { input } else { between }, if last { output } else { between });
        let others = (0..dimensions.len()).filter(|&other| other != axis);
        let batch = others.map(|other| Repeat {
            count: to.lens[other],
            source: from.strides[other],
            target: to.strides[other],
            transform: 0,
        });
        let job = Job {
            length: from.lens[axis].max(to.lens[axis]),
            source: from.side(axis),
            target: to.side(axis),
            batch: simplify(batch.collect()),
            first_transform: 0,
            in_place: in_place || from.place == to.place,
            symmetry: if to.format == Format::Real { Symmetry::Hermitian } else { Symmetry::Whole },
            untangles: false,
            filters: false,
            sums: false,
            real_length: signal.lens[axis],
            inverse: direction == Direction::Inverse,
            scale: if last { problem.scale(direction) } else { 1.0 },
        };
        (axis, if problem.direct { job } else { job.paired() })
    };
    axes.iter().enumerate().map(job).collect()
}
