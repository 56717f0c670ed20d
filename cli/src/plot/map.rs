//! A matrix as a map, with a colour bar.

use super::axis::Axis;
use super::shading::{Cells, finite_ends};
use super::{FRAME_HEIGHT, Frame, Plot, WIDTH};
use crate::output::rounded;

pub struct Map<'a> {
    pub title: String,
    /// In row-major order. There is at least one.
    pub values: &'a [f64],
    pub shape: [usize; 2],
    /// What the rows and the columns are called.
    pub names: [String; 2],
}

/// Indices from 0, each in the middle of its cell.
fn indices(len: usize) -> Axis {
    let mut axis = Axis::between(-0.5, len as f64 - 0.5, 1.0);
    axis.ticks.retain(|(index, _)| index.fract() == 0.0);
    axis
}

impl Map<'_> {
    pub fn plot(&self) -> Plot {
        let [rows, columns] = self.shape;
        let cells = Cells::of(self.shape, |row, column| self.values[row * columns + column]);
        let mut subtitle = match finite_ends(self.values) {
            Some((least, greatest)) => {
                format!("{rows} × {columns}, from {} to {}", rounded(least), rounded(greatest))
            }
            None => format!("{rows} × {columns}, with no finite value"),
        };
        if cells.steps != [1, 1] {
            subtitle += &format!(". Each cell is the mean of {} × {}", cells.steps[0], cells.steps[1]);
        }
        let down = indices(rows);
        let frame = Frame {
            title: self.title.clone(),
            subtitle,
            x: (indices(columns), &self.names[1]),
            y: (Axis { range: down.range.end..down.range.start, ..down }, &self.names[0]),
            height: FRAME_HEIGHT
                + (f64::from(WIDTH - 180) * rows as f64 / columns as f64).clamp(200.0, 640.0) as u32,
            legend: Vec::new(),
        };
        cells.draw(frame, "")
    }
}
