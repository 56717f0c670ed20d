//! A matrix as a map, with a colour bar.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::prelude::*;

use super::axis::Axis;
use super::style::{INK, css};
use super::{CHARACTER_WIDTH, FRAME_HEIGHT, Frame, Plot, WIDTH};
use crate::output::rounded;

/// The most cells along each axis. More would not be told apart, and make the file large.
const MOST_CELLS: [usize; 2] = [320, 400];
const SHADES: usize = 64;
const BAR_WIDTH: i32 = 16;
/// Where a cell has no finite value.
const BLANK: RGBColor = RGBColor(205, 208, 213);

pub struct Map<'a> {
    pub title: String,
    /// In row-major order. There is at least one.
    pub values: &'a [f64],
    pub shape: [usize; 2],
    /// What the rows and the columns are called.
    pub names: [String; 2],
}

/// Draws a grid of shades over these pixels. Plotters would take twice the bytes, and round cells to whole pixels.
fn grid(shades: &[Option<usize>], columns: usize, (x, y): &(Range<i32>, Range<i32>)) -> String {
    let mut runs: BTreeMap<Option<usize>, String> = BTreeMap::new();
    for (row, shades) in shades.chunks(columns).enumerate() {
        shades.chunk_by(|a, b| a == b).fold(0, |column, run| {
            let _ = write!(
                runs.entry(run[0]).or_default(),
                r#"<rect x="{column}" y="{row}" width="{}" height="1"/>"#,
                run.len()
            );
            column + run.len()
        });
    }
    let place = format!(r#"x="{}" y="{}" width="{}" height="{}""#, x.start, y.start, x.len(), y.len());
    let scale = format!(r#"viewBox="0 0 {columns} {}" preserveAspectRatio="none""#, shades.len() / columns);
    let layer = |(shade, rects): (Option<usize>, String)| {
        let fill =
            css(shade.map_or(BLANK, |shade| ViridisRGB::get_color(shade as f64 / (SHADES - 1) as f64)));
        format!("<svg {place} {scale} shape-rendering=\"crispEdges\" fill=\"{fill}\">{rects}</svg>\n")
    };
    runs.into_iter().map(layer).collect()
}

/// Indices from 0, each in the middle of its cell.
fn indices(len: usize) -> Axis {
    let mut axis = Axis::between(-0.5, len as f64 - 0.5, 1.0);
    axis.ticks.retain(|(index, _)| index.fract() == 0.0);
    axis
}

impl Map<'_> {
    /// The mean of the finite values in each block of `steps` rows and columns, or NaN.
    fn cells(&self, steps: [usize; 2]) -> Vec<f64> {
        let [rows, columns] = [0, 1].map(|axis| self.shape[axis].div_ceil(steps[axis]));
        let mut cells = vec![(f64::NAN, 0.0); rows * columns];
        for (index, &value) in self.values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
            let (mean, count) =
                &mut cells[index / self.shape[1] / steps[0] * columns + index % self.shape[1] / steps[1]];
            *count += 1.0;
            *mean = if *count == 1.0 { value } else { *mean + (value / *count - *mean / *count) };
        }
        cells.into_iter().map(|(mean, _)| mean).collect()
    }

    pub fn plot(&self) -> Plot {
        let ([rows, columns], steps) =
            (self.shape, [0, 1].map(|axis| self.shape[axis].div_ceil(MOST_CELLS[axis])));
        let cells = self.cells(steps);
        let ends = |values: &[f64]| {
            let finite = values.iter().filter(|value| value.is_finite()).map(|&value| (value, value));
            finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        };
        let (least, greatest) = ends(&cells).unwrap_or((0.0, 0.0));
        let scale = Axis::between(least, greatest, 0.0);
        let shade =
            |value: &f64| value.is_finite().then(|| scale.map(value, (0, SHADES as i32 - 1)) as usize);

        let mut subtitle = match ends(self.values) {
            Some((least, greatest)) => {
                format!("{rows} × {columns}, from {} to {}", rounded(least), rounded(greatest))
            }
            None => format!("{rows} × {columns}, with no finite value"),
        };
        if steps != [1, 1] {
            subtitle += &format!(". Each cell is the mean of {} × {}", steps[0], steps[1]);
        }
        let (bar_room, down) =
            (3 * BAR_WIDTH as u32 + CHARACTER_WIDTH * scale.widest_label() as u32, indices(rows));
        let frame = Frame {
            title: self.title.clone(),
            subtitle,
            x: (indices(columns), &self.names[1]),
            y: (Axis { range: down.range.end..down.range.start, ..down }, &self.names[0]),
            height: FRAME_HEIGHT
                + (f64::from(WIDTH - 180) * rows as f64 / columns as f64).clamp(200.0, 640.0) as u32,
            legend: Vec::from_iter(
                cells.iter().any(|cell| cell.is_nan()).then(|| ("no finite value".into(), BLANK)),
            ),
        };
        let mut area = (0..0, 0..0);
        let svg = frame.draw_leaving(bar_room, &mut |chart| {
            area = chart.plotting_area().get_pixel_range();
            Ok(())
        })?;

        let (left, heights) = (area.0.end + BAR_WIDTH, area.1.clone());
        let mut marks = grid(&Vec::from_iter(cells.iter().map(shade)), columns.div_ceil(steps[1]), &area);
        marks += &grid(
            &Vec::from_iter((0..SHADES).rev().map(Some)),
            1,
            &(left..left + BAR_WIDTH, heights.clone()),
        );
        for (value, label) in &scale.ticks {
            let (x, y, ink) = (left + BAR_WIDTH, scale.map(value, (heights.end, heights.start)), css(INK));
            writeln!(marks, r#"<line x1="{x}" y1="{y}" x2="{}" y2="{y}" stroke="{ink}"/>"#, x + 4)?;
            writeln!(
                marks,
                r#"<text x="{}" y="{y}" dy="0.5ex" font-family="sans-serif" font-size="12" fill="{ink}">{label}</text>"#,
                x + 7
            )?;
        }
        Ok(svg.replace("</svg>", &(marks + "</svg>")))
    }
}
