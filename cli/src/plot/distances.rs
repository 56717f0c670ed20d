//! How many pairs lie at each distance.

use plotters::prelude::*;
use wavelane::Comparison;

use super::axis::Axis;
use super::style::{BLUE, ORANGE, VERMILION};
use super::{Frame, HEIGHT, Plot};
use crate::output::counted;

fn label(bin: usize) -> String {
    match Comparison::distances_in(bin).into_inner() {
        (first, last) if first == last => first.to_string(),
        (first, last @ ..=64) => format!("{first}–{last}"),
        (_, last @ ..=1024) => format!("≤ {last}"),
        _ => format!("≤ 2^{}", bin - 1),
    }
}

/// The bars are coloured by `limit`, if there is one in ULP.
pub fn distances(found: &Comparison, limit: Option<u64>, type_name: &str) -> Plot {
    let bins = found.histogram.len().max(6);
    let decades = found.histogram.iter().copied().max().unwrap_or(0).max(1).ilog10() + 1;
    let colour = |bin: usize| match Comparison::distances_in(bin) {
        distances if limit.is_none_or(|limit| *distances.end() <= limit) => BLUE,
        distances if Some(*distances.start()) > limit => VERMILION,
        _ => ORANGE,
    };
    let mut legend = limit
        .map_or(Vec::new(), |limit| vec![(format!("within {limit}"), BLUE), ("beyond".into(), VERMILION)]);
    if (0..found.histogram.len()).any(|bin| colour(bin) == ORANGE) {
        legend.insert(1, ("either".into(), ORANGE));
    }
    // The bars start below 1, so that a single pair shows.
    let floor = -0.3;
    let powers = (0..=decades).map(|decade| (f64::from(decade), 10u128.pow(decade).to_string())).collect();
    let frame = Frame {
        title: format!("Distances between pairs of {type_name}"),
        subtitle: format!(
            "{}: {} unequal, {} with NaN, at most {} ULP apart",
            counted(found.count, "pair"),
            found.mismatches,
            found.nans,
            found.max_ulps
        ),
        x: (
            Axis {
                range: -0.6..bins as f64 - 0.4,
                ticks: (0..bins).map(|bin| (bin as f64, label(bin))).collect(),
            },
            "distance in ULP",
        ),
        y: (Axis { range: floor..f64::from(decades), ticks: powers }, "pairs"),
        height: HEIGHT,
        legend,
    };
    frame.draw(&mut |chart| {
        let filled = found.histogram.iter().enumerate().filter(|(_, count)| **count > 0);
        chart.draw_series(filled.map(|(bin, &count)| {
            Rectangle::new(
                [(bin as f64 - 0.4, (count as f64).log10()), (bin as f64 + 0.4, floor)],
                colour(bin).filled(),
            )
        }))?;
        Ok(())
    })
}
