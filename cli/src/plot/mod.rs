//! Plots, as SVG.

mod axis;
mod distances;
mod spectrum;
mod statistics;

use std::error::Error;

use plotters::coord::cartesian::Cartesian2d;
use plotters::prelude::*;

use self::axis::Axis;
pub use self::distances::distances;
pub use self::spectrum::{MOST_TRACES, Spectrum};
pub use self::statistics::{bins, boxes, histogram};
use crate::output::one_line;

type Drawn = Result<(), Box<dyn Error>>;
pub type Plot = Result<String, Box<dyn Error>>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

/// Okabe and Ito's colours, which stay distinct to most colour-blind readers.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const INK: RGBColor = RGBColor(40, 44, 52);
const GRID: RGBColor = RGBColor(228, 231, 235);
const WIDTH: u32 = 900;
const HEIGHT: u32 = 500;
/// What the titles and the lower axis take of the height.
const FRAME_HEIGHT: u32 = 130;
const CHARACTER_WIDTH: u32 = 8;

/// What every plot has around its marks.
struct Frame<'a> {
    title: String,
    subtitle: String,
    /// Each axis, and its name.
    x: (Axis, &'a str),
    y: (Axis, &'a str),
    height: u32,
    legend: Vec<(String, RGBColor)>,
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

/// Users' text on one line of at most `most` characters.
fn shortened(text: &str, most: usize) -> String {
    let text = one_line(text);
    if text.chars().count() <= most { text } else { text.chars().take(most - 1).chain(['…']).collect() }
}

impl Frame<'_> {
    fn draw(mut self, marks: &mut dyn FnMut(&mut Chart) -> Drawn) -> Plot {
        // Long numbers would run into each other.
        let crowding = (self.x.0.ticks.len() * (self.x.0.widest_label() + 2) * CHARACTER_WIDTH as usize)
            .div_ceil(WIDTH as usize - 100);
        self.x.0.ticks = self.x.0.ticks.into_iter().step_by(crowding.max(1)).collect();
        let labels =
            CHARACTER_WIDTH * self.y.0.widest_label() as u32 + if self.y.1.is_empty() { 24 } else { 40 };
        let right = 16 + CHARACTER_WIDTH / 2 * self.x.0.widest_label() as u32;

        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (WIDTH, self.height)).into_drawing_area();
        area.fill(&WHITE)?;
        area.draw_text(&shortened(&self.title, 84), &font(22), (16, 14))?;
        area.draw_text(&self.subtitle, &font(16), (16, 42))?;
        let mut end = WIDTH as i32 - 16;
        for (name, colour) in self.legend.iter().rev() {
            end -= 7 * name.chars().count() as i32 + 26;
            area.draw(&Rectangle::new([(end, 43), (end + 11, 54)], colour.filled()))?;
            area.draw_text(name, &font(16), (end + 16, 43))?;
        }
        let mut chart = ChartBuilder::on(&area)
            .margin_top(72)
            .margin_left(12)
            .margin_right(right)
            .margin_bottom(10)
            .x_label_area_size(48)
            .y_label_area_size(labels)
            .build_cartesian_2d(self.x.0, self.y.0)?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(INK)
            .label_style(font(15))
            .axis_desc_style(font(16))
            .x_desc(shortened(self.x.1, 100))
            .y_desc(self.y.1)
            .draw()?;
        marks(&mut chart)?;
        area.present()?;
        drop(chart);
        drop(area);
        Ok(svg)
    }
}
