//! A grid of shaded cells, with a colour bar.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::prelude::*;

use super::axis::Axis;
use super::style::{INK, css};
use super::{CHARACTER_WIDTH, Frame, Plot};

/// The most cells along each axis. More would not be told apart, and make the file large.
const MOST_CELLS: [usize; 2] = [320, 400];
const SHADES: usize = 64;
const BAR_WIDTH: i32 = 16;
/// Where a cell has no finite value.
const BLANK: RGBColor = RGBColor(205, 208, 213);

pub struct Cells {
    /// From the top, row by row.
    pub values: Vec<f64>,
    /// The rows and the columns of a matrix that each stands for.
    pub steps: [usize; 2],
    shape: [usize; 2],
}

pub fn finite_ends(values: &[f64]) -> Option<(f64, f64)> {
    let finite = values.iter().filter(|value| value.is_finite()).map(|&value| (value, value));
    finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// Draws shades over these pixels, `size` cells down and across, as a path of lines one cell thick for each shade.
/// Plotters would take many times the bytes, and round cells to whole pixels.
fn grid(id: &str, shades: &[Option<usize>], size: [f64; 2], (x, y): &(Range<i32>, Range<i32>)) -> String {
    let mut paths: BTreeMap<Option<usize>, (String, [i64; 2])> = BTreeMap::new();
    for (row, shades) in (0..).zip(shades.chunks(size[1].ceil() as usize)) {
        shades.chunk_by(|a, b| a == b).fold(0, |column, run| {
            let (path, pen) = paths.entry(run[0]).or_default();
            // Cairo rounds each relative move, so each row starts from an absolute one.
            let _ = if path.is_empty() || pen[0] != row {
                write!(path, "M{column} {row}h{}", run.len())
            } else {
                write!(path, "m{} 0h{}", column - pen[1], run.len())
            };
            *pen = [row, column + run.len() as i64];
            pen[1]
        });
    }
    let place = format!(r#"x="{}" y="{}" width="{}" height="{}""#, x.start, y.start, x.len(), y.len());
    let scale = format!(r#"viewBox="0 -0.5 {} {}" preserveAspectRatio="none""#, size[1], size[0]);
    let layer = |(shade, (path, _)): (Option<usize>, (String, _))| {
        let colour = shade.map_or(BLANK, |shade| ViridisRGB::get_color(shade as f64 / (SHADES - 1) as f64));
        format!("<path stroke=\"{}\" d=\"{path}\"/>\n", css(colour))
    };
    // A thicker copy underneath fills the seams that rounding leaves between cells.
    let underlay = format!(r##"<use href="#{id}" stroke-width="1.5" stroke-linecap="square"/>"##);
    format!(
        "<svg {place} {scale} shape-rendering=\"crispEdges\" fill=\"none\">{underlay}<g id=\"{id}\">\n{}</g></svg>\n",
        String::from_iter(paths.into_iter().map(layer))
    )
}

impl Cells {
    /// The mean of the finite values in each block of a matrix that is not empty, or NaN.
    pub fn of(shape: [usize; 2], value: impl Fn(usize, usize) -> f64) -> Self {
        let steps = [0, 1].map(|axis| shape[axis].div_ceil(MOST_CELLS[axis]));
        let [rows, columns] = [0, 1].map(|axis| shape[axis].div_ceil(steps[axis]));
        let mut cells = vec![(f64::NAN, 0.0); rows * columns];
        for (row, column) in (0..shape[0]).flat_map(|row| (0..shape[1]).map(move |column| (row, column))) {
            let (value, (mean, count)) =
                (value(row, column), &mut cells[row / steps[0] * columns + column / steps[1]]);
            if value.is_finite() {
                *count += 1.0;
                *mean = if *count == 1.0 { value } else { *mean + (value / *count - *mean / *count) };
            }
        }
        Self { values: cells.into_iter().map(|(mean, _)| mean).collect(), steps, shape }
    }

    /// `unit` is written above the colour bar.
    pub fn draw(&self, mut frame: Frame, unit: &str) -> Plot {
        let (least, greatest) = finite_ends(&self.values).unwrap_or((0.0, 0.0));
        let scale = Axis::between(least, greatest, 0.0);
        let shade =
            |value: &f64| value.is_finite().then(|| scale.map(value, (0, SHADES as i32 - 1)) as usize);
        frame
            .legend
            .extend(self.values.iter().any(|cell| cell.is_nan()).then(|| ("no finite value".into(), BLANK)));
        let mut area = (0..0, 0..0);
        let svg = frame.draw_leaving(
            3 * BAR_WIDTH as u32 + CHARACTER_WIDTH * scale.widest_label() as u32,
            &mut |chart| {
                area = chart.plotting_area().get_pixel_range();
                Ok(())
            },
        )?;

        let (left, heights, ink) = (area.0.end + BAR_WIDTH, area.1.clone(), css(INK));
        // The last cells may stand for fewer rows or columns, and are cut to match the axes.
        let size = [0, 1].map(|axis| self.shape[axis] as f64 / self.steps[axis] as f64);
        let mut marks = grid("cells", &Vec::from_iter(self.values.iter().map(shade)), size, &area);
        marks += &grid(
            "bar",
            &Vec::from_iter((0..SHADES).rev().map(Some)),
            [SHADES as f64, 1.0],
            &(left..left + BAR_WIDTH, heights.clone()),
        );
        let text = |x: i32, y: i32, label: &str| {
            format!(
                r#"<text x="{x}" y="{y}" dy="0.5ex" font-family="sans-serif" font-size="12" fill="{ink}">{label}</text>"#
            )
        };
        for (value, label) in &scale.ticks {
            let (x, y) = (left + BAR_WIDTH, scale.map(value, (heights.end, heights.start)));
            writeln!(
                marks,
                r#"<line x1="{x}" y1="{y}" x2="{}" y2="{y}" stroke="{ink}"/>{}"#,
                x + 4,
                text(x + 7, y, label)
            )?;
        }
        if !unit.is_empty() {
            writeln!(marks, "{}", text(left, heights.start - 10, unit))?;
        }
        Ok(svg.replace("</svg>", &(marks + "</svg>")))
    }
}
