//! An axis with ticks of our own, since plotters' cannot cope with every range of `f64`.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::output::with_digits;

#[derive(Clone)]
pub struct Axis {
    pub range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
}

/// The multiples of a round step that cover `least..=greatest` in about `count` steps.
pub fn round_steps(least: f64, greatest: f64, count: usize, least_step: f64) -> Vec<f64> {
    let size = least.abs().max(greatest.abs());
    let spread = greatest / count as f64 - least / count as f64;
    let rough = if spread > 0.0 {
        spread
    } else if size > 0.0 {
        size / 10.0
    } else {
        1.0
    };
    let rough = rough.max(size * 1e-14).max(least_step).max(1e-300);
    let exponent = rough.log10().floor() as i32;
    // Through text, a multiple is the very number that a file would write.
    let times = |multiple: i64| {
        format!("{multiple}e{exponent}").parse::<f64>().unwrap_or(0.0).clamp(f64::MIN, f64::MAX)
    };
    let factor = [1, 2, 5].into_iter().find(|&factor| times(factor) >= rough * 0.999).unwrap_or(10);
    let mut multiple = (least / times(factor)).floor() as i64 + 1;
    while times(factor * multiple) > least {
        multiple -= 1;
    }
    let mut steps = vec![times(factor * multiple)];
    while steps.len() < 2 || steps.last().is_some_and(|&last| last <= greatest && last < f64::MAX) {
        multiple += 1;
        steps.push(times(factor * multiple));
    }
    steps
}

impl Axis {
    /// From `least` to `greatest`, which are finite, with round ticks between.
    pub fn between(least: f64, greatest: f64, least_step: f64) -> Self {
        let steps = round_steps(least, greatest, 9, least_step);
        let range =
            if least < greatest { least..greatest } else { steps[0] - (steps[1] - steps[0])..steps[1] };
        let ticks = steps.into_iter().filter(|step| (range.start..=range.end).contains(step));
        Self { ticks: ticks.map(|step| (step, with_digits(step, 15))).collect(), range }
    }

    /// As [`between`](Self::between), with some room at both ends.
    pub fn around(least: f64, greatest: f64) -> Self {
        let room = greatest / 30.0 - least / 30.0;
        Self::between((least - room).max(f64::MIN), (greatest + room).min(f64::MAX), 0.0)
    }

    pub fn widest_label(&self) -> usize {
        self.ticks
            .iter()
            .map(|(_, label)| unicode_width::UnicodeWidthStr::width(label.as_str()))
            .max()
            .unwrap_or(0)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let share = (value / 2.0 - self.range.start / 2.0) / (self.range.end / 2.0 - self.range.start / 2.0);
        first + (share.clamp(0.0, 1.0) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|&(place, _)| place).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|(place, _)| place == value)
            .map_or_else(String::new, |(_, label)| label.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_round_few_and_cover_any_range() {
        assert_eq!(round_steps(0.3, 0.7, 4, 0.0), [0.3, 0.4, 0.5, 0.6, 0.7, 0.8]);
        for (least, greatest) in [
            (0.0, 0.0),
            (-5.0, -5.0),
            (f64::MIN, f64::MAX),
            (f64::MAX, f64::MAX),
            (0.0, 5e-324),
            (1e9, 1e9f64.next_up()),
        ] {
            let steps = round_steps(least, greatest, 9, 0.0);
            assert!(
                steps.len() < 14
                    && steps.is_sorted()
                    && steps[0] <= least
                    && greatest <= steps[steps.len() - 1],
                "{steps:?}"
            );
        }
    }
}
