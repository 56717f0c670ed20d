//! A labelled row for each subject, with a mark and its figure for each series.

use plotters::prelude::*;

use super::axis::Axis;
use super::style::colour;
use super::{FRAME_HEIGHT, Frame, Plot, font, shortened};
use crate::output::with_digits;

const MARK_HEIGHT: usize = 13;
const ROW_GAP: usize = 9;
/// The part of the axis that is kept for the figure after the greatest mark.
const ROOM: f64 = 0.1;

pub struct Rows {
    pub series: Vec<String>,
    /// Each label, and a value for each series that has one.
    pub rows: Vec<(String, Vec<Option<f64>>)>,
}

#[derive(Clone, Copy)]
pub enum Scale {
    /// Bars from zero.
    Linear,
    /// Dots, since a bar would have nowhere to start.
    Logarithmic,
}

impl Scale {
    fn place(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Logarithmic => value.log10(),
        }
    }

    fn axis(self, least: f64, greatest: f64) -> Axis {
        match self {
            Self::Linear => Axis::between(0.0, (greatest * (1.0 + ROOM)).min(f64::MAX), 0.0),
            Self::Logarithmic => {
                let (first, last) = (least.log10().floor(), greatest.log10().ceil());
                let tick = |power: i32| (f64::from(power), with_digits(10f64.powi(power), 1));
                let range = first - 0.05..last + ROOM * (last - first).max(1.0);
                Axis { range, ticks: (first as i32..=last as i32).map(tick).collect() }
            }
        }
    }
}

impl Rows {
    /// Only values above zero are drawn, and only rows that have one.
    pub fn plot(mut self, title: &str, unit: &str, scale: Scale) -> Plot {
        for value in self.rows.iter_mut().flat_map(|(_, values)| values) {
            *value = value.filter(|value| value.is_normal() && *value > 0.0);
        }
        self.rows.retain(|(_, values)| values.iter().any(Option::is_some));
        let values = self.rows.iter().flat_map(|(_, values)| values.iter().flatten());
        let ends = values.map(|&value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, greatest) = ends.unwrap_or((1.0, 1.0));
        let most_marks =
            self.rows.iter().map(|(_, values)| values.iter().flatten().count()).max().unwrap_or(1);
        let (rows, row_height) = (self.rows.len().max(1), most_marks * MARK_HEIGHT + ROW_GAP);
        let rows_down = || self.rows.iter().zip((0..).map(|row| -f64::from(row)));
        let ticks = rows_down().map(|((label, _), place)| (place, shortened(label, 40))).collect();
        let frame = Frame {
            title: title.into(),
            subtitle: String::new(),
            x: (scale.axis(least, greatest), unit),
            y: (Axis { range: 0.5 - rows as f64..0.5, ticks }, ""),
            height: FRAME_HEIGHT.saturating_add((rows * row_height).try_into()?),
            legend: self
                .series
                .iter()
                .enumerate()
                .map(|(index, name)| (name.clone(), colour(index)))
                .collect(),
        };
        let step = MARK_HEIGHT as f64 / row_height as f64;
        frame.draw(&mut |chart| {
            let area = chart.plotting_area();
            for ((_, values), middle) in rows_down() {
                let marks: Vec<_> =
                    values.iter().enumerate().filter_map(|(index, value)| Some((index, (*value)?))).collect();
                for (slot, &(series, value)) in marks.iter().enumerate() {
                    let (x, y) =
                        (scale.place(value), middle + step * ((marks.len() - 1) as f64 / 2.0 - slot as f64));
                    let style = colour(series).filled();
                    match scale {
                        Scale::Linear => {
                            area.draw(&Rectangle::new([(0.0, y + 0.42 * step), (x, y - 0.42 * step)], style))?
                        }
                        Scale::Logarithmic => area.draw(&Circle::new((x, y), 4, style))?,
                    }
                    area.draw(
                        &(EmptyElement::at((x, y)) + Text::new(with_digits(value, 3), (7, -4), font(13))),
                    )?;
                }
            }
            Ok(())
        })
    }
}
