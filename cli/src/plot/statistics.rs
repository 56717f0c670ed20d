//! A histogram, and a box for each group.

use plotters::prelude::*;
use wavelane::{Bins, Histogram, Summary};

use super::axis::{Axis, round_steps};
use super::style::{BLUE, INK, VERMILION};
use super::{FRAME_HEIGHT, Frame, HEIGHT, Plot, shortened};
use crate::output::{self, counted, rounded_within};

const MOST_BOXES: usize = 200;

/// Round edges, so that readings in tenths or whole numbers fill every bin alike.
pub fn bins(least: f64, greatest: f64, count: usize, is_whole: bool) -> wavelane::Result<Bins> {
    let wanted = (2 * count.isqrt()).clamp(8, 80);
    Bins::from_edges(round_steps(least, greatest, wanted, if is_whole { 1.0 } else { 0.0 }))
}

pub fn histogram(histogram: Option<&Histogram>, all: &Summary, name: &str) -> Plot {
    let (edges, counts) =
        histogram.map_or((&[0.0, 1.0][..], &[0][..]), |found| (&found.edges, &found.counts));
    let top = counts.iter().copied().max().unwrap_or(0).max(1) as f64 * 1.05;
    let mut subtitle = format!("{}, {} missing", counted(all.count, "value"), all.missing);
    match all.count - counts.iter().sum::<u64>() {
        0 => {}
        infinite => subtitle += &format!(", {infinite} infinite"),
    }
    let lines = [("median", all.median, INK), ("mean", all.mean, VERMILION)]
        .into_iter()
        .filter(|line| line.1.is_finite());
    let frame = Frame {
        title: format!("Histogram of {name}"),
        subtitle,
        x: (Axis::around(edges[0], edges[edges.len() - 1]), name),
        y: (Axis::between(0.0, top, 1.0), "values"),
        height: HEIGHT,
        legend: lines
            .clone()
            .map(|(name, at, colour)| (format!("{name} {}", rounded_within(at, all.std)), colour))
            .collect(),
    };
    frame.draw(&mut |chart| {
        for (bin, &count) in edges.windows(2).zip(counts).filter(|(_, count)| **count > 0) {
            // A single outlier still shows.
            let mut bar = Rectangle::new(
                [(bin[0], (count as f64).max(top / 250.0)), (bin[1], 0.0)],
                BLUE.mix(0.75).filled(),
            );
            bar.set_margin(0, 0, 0, 1);
            chart.plotting_area().draw(&bar)?;
        }
        chart.draw_series(
            lines
                .clone()
                .map(|(_, at, colour)| PathElement::new([(at, 0.0), (at, top)], colour.stroke_width(2))),
        )?;
        Ok(())
    })
}

pub fn boxes(groups: &[(Vec<String>, Summary)], name: &str, by: &[String]) -> Plot {
    let mut shown: Vec<usize> = (0..groups.len()).collect();
    let mut subtitle = format!(
        "{}. A box spans the quartiles, and its whiskers the extremes",
        counted(groups.len() as u64, "group")
    );
    if groups.len() > MOST_BOXES {
        shown.sort_by_key(|&group| std::cmp::Reverse(groups[group].1.count));
        shown.truncate(MOST_BOXES);
        shown.sort_unstable();
        subtitle = format!("The {MOST_BOXES} largest of {subtitle}");
        output::notice(&format!("the plot shows the {MOST_BOXES} largest of {} groups", groups.len()));
    }
    let shown =
        || shown.iter().zip(0..).map(|(&group, row)| (&groups[group].0, &groups[group].1, -f64::from(row)));
    let marks = shown()
        .flat_map(|(_, of, _)| [of.min, of.q1, of.median, of.q3, of.max])
        .filter(|mark| mark.is_finite());
    let (least, greatest) =
        marks.map(|mark| (mark, mark)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
    let rows = shown().count().max(1) as u32;
    let ticks = shown().map(|(key, _, row)| (row, shortened(&key.join(", "), 32))).collect();
    let frame = Frame {
        title: format!("{name} by {}", by.join(" and ")),
        subtitle,
        x: (Axis::around(least, greatest), name),
        y: (Axis { range: 0.4 - f64::from(rows)..0.6, ticks }, ""),
        height: FRAME_HEIGHT + rows * (400 / rows).clamp(16, 56),
        legend: vec![("median".into(), INK), ("mean".into(), VERMILION)],
    };
    frame.draw(&mut |chart| {
        for (_, of, row) in
            shown().filter(|(_, of, _)| ![of.q1, of.median, of.q3].iter().any(|mark| mark.is_nan()))
        {
            let area = chart.plotting_area();
            let across = |at: f64, half: f64| [(at, row + half), (at, row - half)];
            for line in [[(of.min, row), (of.max, row)], across(of.min, 0.15), across(of.max, 0.15)] {
                area.draw(&PathElement::new(line, BLUE))?;
            }
            for style in [RGBColor(190, 220, 240).filled(), BLUE.into()] {
                area.draw(&Rectangle::new([(of.q1, row + 0.32), (of.q3, row - 0.32)], style))?;
            }
            area.draw(&PathElement::new(across(of.median, 0.32), INK.stroke_width(2)))?;
            if of.mean.is_finite() {
                area.draw(&Circle::new((of.mean, row), 3, VERMILION.filled()))?;
            }
        }
        Ok(())
    })
}
