//! The magnitudes of some spectra, in decibels.

use plotters::prelude::*;

use super::axis::Axis;
use super::style::colour;
use super::{Frame, HEIGHT, Plot, WIDTH};
use crate::output::rounded;

pub const MOST_TRACES: usize = 6;
/// Below the peak by this much there is only rounding.
const DEPTH_DB: f64 = 140.0;

pub struct Spectrum {
    pub name: String,
    /// The signal's length.
    pub len: usize,
    /// The bin that each trace starts with, which is negative for a complex signal.
    pub first_bin: i64,
    pub sample_rate: Option<f64>,
    /// What the decibels measure.
    pub quantity: String,
    /// The magnitudes of the first transforms of the batch.
    pub traces: Vec<Vec<f64>>,
    pub batch: usize,
}

impl Spectrum {
    pub fn plot(&self) -> Plot {
        let (rate, unit) = self.sample_rate.map_or((1.0, "cycles a sample"), |rate| (rate, "Hz"));
        let frequency = |place: usize| (self.first_bin + place as i64) as f64 * rate / self.len as f64;
        let points = || {
            self.traces
                .iter()
                .flat_map(|trace| trace.iter().copied().enumerate())
                .filter(|point| point.1.is_finite())
        };
        let (at, peak) =
            points().reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap_or((0, 0.0));
        let decibels = |magnitude: f64| 20.0 * magnitude.log10();
        let top = if peak > 0.0 { decibels(peak) } else { 0.0 };
        let floor = points().map(|point| decibels(point.1)).fold(top - 10.0, f64::min).max(top - DEPTH_DB);

        let mut subtitle = format!("{} points", self.len);
        if peak > 0.0 {
            subtitle += &format!(", peak at {} {unit}", rounded(frequency(at)));
        }
        if self.batch > self.traces.len() {
            subtitle += &format!(". The first {} of {}", self.traces.len(), self.batch);
        }
        let name = |trace: usize| {
            if self.sample_rate.is_some() { format!("ch. {}", trace + 1) } else { format!("row {trace}") }
        };
        let bins = self.traces.first().map_or(1, Vec::len);
        let frame = Frame {
            title: format!("Spectrum of {}", self.name),
            subtitle,
            x: (Axis::around(frequency(0), frequency(bins - 1)), &format!("frequency in {unit}")),
            y: (Axis::around(floor, top), &self.quantity),
            height: HEIGHT,
            legend: (0..self.traces.len())
                .filter(|_| self.batch > 1)
                .map(name)
                .zip((0..).map(colour))
                .collect(),
        };
        // Each pixel keeps its least and greatest bin, so that no narrow peak is lost.
        let per_pixel = bins.div_ceil(WIDTH as usize);
        frame.draw(&mut |chart| {
            for (trace, colour) in self.traces.iter().zip((0..MOST_TRACES).map(colour)).rev() {
                let mut line = Vec::new();
                for (pixel, run) in trace.chunks(per_pixel).enumerate() {
                    let finite = || run.iter().enumerate().filter(|point| point.1.is_finite());
                    let mut ends = [
                        finite().min_by(|a, b| a.1.total_cmp(b.1)),
                        finite().max_by(|a, b| a.1.total_cmp(b.1)),
                    ];
                    ends.sort_by_key(|end| end.map(|(place, _)| place));
                    let point = |(place, &magnitude)| {
                        (frequency(pixel * per_pixel + place), decibels(magnitude).max(floor))
                    };
                    line.extend(ends.into_iter().flatten().map(point));
                }
                line.dedup();
                if bins <= 64 {
                    chart.draw_series(line.iter().map(|&point| Circle::new(point, 3, colour.filled())))?;
                }
                chart.plotting_area().draw(&PathElement::new(line, colour.mix(0.85)))?;
            }
            Ok(())
        })
    }
}
