//! Transforms of lines whose loads and stores are expressions.
//!
//! A thread takes a few lines at a time through all that is done to them, while they are in its cache. A [`segment`] fills or
//! empties them, [`worker`] orders the steps, and [`arithmetic`] has those between the transforms.

mod arithmetic;
mod copies;
mod layout;
mod output;
mod port;
#[cfg(target_arch = "x86_64")]
mod round_trip;
mod segment;
mod worker;

use std::sync::Arc;

use rustfft::FftDirection;
use rustfft::num_complex::Complex;
use wavelane_core::{
    Checked, LineMethod, LineRequest, LineTransform, Owner, RawLineTransform, Result, ScalarType, SignalOps,
};

use self::layout::Layout;
use self::output::Output;
use self::worker::Worker;
use crate::CpuBackend;
use crate::budget::Reservation;
use crate::dft::{Line, Planner, Scratch, rough_part, table_len};
use crate::float::Float;
use crate::memory::{Span, borrow};
use crate::simd::Stream;
use crate::workers::Workers;

/// Past this, transforms are quicker at any length.
const MOST_TAPS: usize = 128;

impl SignalOps for CpuBackend {
    /// In about nanoseconds of one core, as measured with AVX2.
    fn cost(&self, transform: &LineTransform) -> Option<f64> {
        let (element, len) =
            if transform.method == LineMethod::Inverse { transform.output() } else { transform.input() };
        let words = (len * element.size() / 4) as f64;
        let awkwardness = match rough_part(len) {
            _ if len.is_power_of_two() => 1.0,
            1 => 1.25,
            _ => 5.0,
        };
        let once = 0.045 * (len as f64).log2() * awkwardness * if words > 2e5 { 1.5 } else { 1.0 };
        let each = match transform.method {
            LineMethod::DirectSum { taps } if taps > MOST_TAPS => return None,
            LineMethod::DirectSum { taps } => 0.03 * (taps * element.components().pow(2)) as f64,
            LineMethod::Convolution if transform.is_real && !len.is_multiple_of(2) => return None,
            LineMethod::Convolution => 2.0 * once + 0.2,
            _ => once,
        };
        Some(100.0 + words * (0.4 + each))
    }

    fn plan_lines(&self, transform: &Checked<LineTransform>) -> Result<Box<dyn RawLineTransform>> {
        Ok(match transform.precision {
            ScalarType::F32 => Box::new(Plan::<f32>::new(self, **transform)?),
            _ => Box::new(Plan::<f64>::new(self, **transform)?),
        })
    }
}

/// A quicker way through a convolution than two transforms.
trait Convolve<T>: Send + Sync {
    /// As [`RawLineTransform::filter_factors`].
    fn filter_factors(&self) -> &[usize];

    /// The output comes with its scale, and `spare` has room for a line. Meanwhile it asks for a line's bytes of each
    /// of `wanted`.
    fn apply(
        &self,
        input: &[Complex<T>],
        filter: &[Complex<T>],
        output: (&mut [Complex<T>], T),
        spare: &mut [Complex<T>],
        wanted: [Stream; 2],
    );
}

fn round_trip<T: Float>(transform: &LineTransform) -> Option<Box<dyn Convolve<T>>> {
    if transform.method == LineMethod::Convolution && !transform.is_real {
        #[cfg(target_arch = "x86_64")]
        return Some(Box::new(round_trip::RoundTrip::new(transform.length)?));
    }
    None
}

struct Plan<T> {
    transform: LineTransform,
    /// In the order applied.
    lines: Vec<Line<T>>,
    /// In their place.
    round_trip: Option<Box<dyn Convolve<T>>>,
    layout: Layout,
    scratch: Scratch,
    owner: Owner,
    workers: Arc<Workers>,
    _reserved: Reservation,
}

impl<T: Float> Plan<T> {
    fn new(CpuBackend { budget, workers, owner, .. }: &CpuBackend, transform: LineTransform) -> Result<Self> {
        use FftDirection::{Forward, Inverse};
        let LineTransform { length, is_real, .. } = transform;
        let (len, is_real, directions): (_, _, &[_]) = match transform.method {
            LineMethod::Forward | LineMethod::Power => (length, is_real, &[Forward]),
            LineMethod::Inverse => (length, is_real, &[Inverse]),
            LineMethod::Convolution => (transform.filter().1, false, &[Forward, Inverse]),
            LineMethod::DirectSum { .. } => (1, false, &[]),
        };
        let table_bytes = table_len(len) * 2 * size_of::<T>() as u64;
        drop(budget.reserve(table_bytes)?);
        budget.expect_room(table_bytes)?;
        let (mut planner, round_trip) = (Planner::new(1), round_trip(&transform));
        let lines = Vec::from_iter(
            directions
                .iter()
                .filter(|_| round_trip.is_none())
                .map(|&direction| Line::new(len, is_real, direction, Some(&mut planner), workers)),
        );
        let layout = Layout::new(&transform, &lines);
        let bytes = layout.scalars() * size_of::<T>();
        // Lines that long are few, and take turns on all the cores.
        let blocks = if layout.is_long() { 1 } else { workers.threads() };
        Ok(Self {
            _reserved: budget.reserve(table_bytes + (bytes * blocks) as u64)?,
            transform,
            lines,
            round_trip,
            layout,
            scratch: Scratch::new(bytes, blocks, budget),
            owner: *owner,
            workers: workers.clone(),
        })
    }
}

impl<T: Float> RawLineTransform for Plan<T> {
    fn filter_factors(&self) -> &[usize] {
        self.round_trip.as_ref().map_or(&[], |own| own.filter_factors())
    }

    fn execute(&self, request: &Checked<LineRequest>) -> Result<()> {
        request.expect_transform(&self.transform)?;
        let _timed = self.workers.kernel("transform");
        let inputs = Span::of_views(
            self.owner,
            request.segments().flat_map(|own| &own.operands).flat_map(|own| &own.memory),
        )?;
        let output = Span::of_views(self.owner, &request.output[0].operands[0].memory)?;
        let (lines, work) = (request.lines(), request.terms().saturating_mul(4 * self.transform.length));
        let pieces = if self.layout.is_long() { 1 } else { self.workers.pieces(lines.saturating_mul(work)) };
        let share = lines.div_ceil(pieces).next_multiple_of(self.layout.width);
        borrow(&inputs, &output, |inputs, output| {
            let output = Output::new(output[0]);
            let outcomes = self.workers.map((0..lines).step_by(share), |first| {
                self.scratch.with(|scratch| {
                    Worker::new(self, request, inputs, &output).run(first..lines.min(first + share), scratch)
                })
            });
            outcomes.into_iter().collect()
        })
    }
}
