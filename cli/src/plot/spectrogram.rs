//! Power over time and frequency, in decibels.

use std::ops::Range;

use super::axis::Axis;
use super::shading::{Cells, finite_ends};
use super::{Frame, HEIGHT, Plot};

/// The colours span at most this much below the peak.
const DEPTH_DB: f64 = 100.0;

pub struct Spectrogram<'a> {
    pub name: String,
    pub length: usize,
    pub hop: usize,
    pub sample_rate: Option<f64>,
    pub bins: Range<i64>,
    pub frames: usize,
    /// The signals whose mean is drawn.
    pub signals: usize,
    /// Of a bin in a frame.
    pub power: &'a dyn Fn(i64, usize) -> f64,
    /// Of the decibels.
    pub unit: &'static str,
}

impl Spectrogram<'_> {
    pub fn plot(&self) -> Plot {
        let Self { length, hop, frames, ref bins, .. } = *self;
        let mut cells = Cells::of([bins.clone().count(), frames], |row, frame| {
            (self.power)(bins.end - 1 - row as i64, frame)
        });
        let decibels = |power: f64| 10.0 * power.log10();
        let floor =
            finite_ends(&cells.values).filter(|ends| ends.1 > 0.0).map_or(0.0, |ends| decibels(ends.1))
                - DEPTH_DB;
        cells
            .values
            .iter_mut()
            .filter(|cell| !cell.is_nan())
            .for_each(|cell| *cell = decibels(*cell).max(floor));

        let mut subtitle = format!("{frames} frames of {length} samples, every {hop}");
        if self.signals > 1 {
            subtitle += &format!(". The mean of {} signals", self.signals);
        }
        let (rate, names) = match self.sample_rate {
            Some(rate) => (rate, ["time in seconds", "frequency in Hz"]),
            None => (1.0, ["time in samples", "frequency in cycles a sample"]),
        };
        // Each cell is centred on its frame's middle and its bin's frequency.
        let time = |edge: usize| ((edge as f64 - 0.5) * hop as f64 + length as f64 / 2.0) / rate;
        let frequency = |edge: i64| (edge as f64 - 0.5) * rate / length as f64;
        let frame = Frame {
            title: format!("Spectrogram of {}", self.name),
            subtitle,
            x: (Axis::between(time(0), time(frames), 0.0), names[0]),
            y: (Axis::between(frequency(bins.start), frequency(bins.end), 0.0), names[1]),
            height: HEIGHT,
            legend: Vec::new(),
        };
        cells.draw(frame, self.unit)
    }
}
