//! What a run covers.

use std::num::NonZero;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How much of the suite to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// Every operation and every kind of shape, at sizes up to 2²⁴ elements.
    #[default]
    Quick,
    /// More cases of each property. On GPUs and the CPU backend it adds sizes above 2²⁴
    /// elements, and on GPUs a sweep of FFT lengths. Other devices compile slowly, and get many
    /// of the quick level's FFT shapes only here.
    Standard,
    /// More cases again, and all 2³² inputs of each f32 function of one argument.
    Exhaustive,
}

impl Level {
    /// This level's one of three values, which are in the order of the levels.
    pub(crate) fn pick<T: Copy>(self, values: [T; 3]) -> T {
        values[self as usize]
    }
}

/// What a run covers. The default is the whole quick level, on up to eight threads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub(crate) level: Level,
    pub(crate) seed: u64,
    pub(crate) filter: Option<String>,
    pub(crate) max_len: Option<usize>,
    pub(crate) max_memory: Option<u64>,
    pub(crate) duration: Option<Duration>,
    pub(crate) threads: usize,
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(8);
        Self {
            level: Level::Quick,
            seed: 0,
            filter: None,
            max_len: None,
            max_memory: None,
            duration: None,
            threads,
        }
    }
}

impl Options {
    /// Chooses the level.
    #[must_use]
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Chooses the inputs. A test's inputs do not depend on which other tests run.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps the tests whose names contain one of the comma-separated terms. A term that starts
    /// with `!` leaves tests out instead: `dft,!f64`.
    #[must_use]
    pub fn filter(self, filter: impl Into<String>) -> Self {
        Self { filter: Some(filter.into()), ..self }
    }

    /// Caps arrays at about this many elements, for a slow device. Tests that need more are
    /// left out of the run.
    #[must_use]
    pub fn max_len(self, max_len: usize) -> Self {
        Self { max_len: Some(max_len), ..self }
    }

    /// Leaves out the large tests that need more than this many bytes of a device's memory, and
    /// keeps the load test within it. The buffers of any other test take less than 64 MiB.
    #[must_use]
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Adds the load test, which works across most of a card's memory for this long.
    #[must_use]
    pub fn duration(self, duration: Duration) -> Self {
        Self { duration: Some(duration), ..self }
    }

    /// Runs this many tests at once.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    pub(crate) fn admits(&self, name: &str) -> bool {
        let terms = self.filter.iter().flat_map(|filter| filter.split(',')).map(str::trim);
        let (unwanted, wanted): (Vec<_>, Vec<_>) =
            terms.filter(|term| !term.is_empty()).partition(|term| term.starts_with('!'));
        (wanted.is_empty() || wanted.iter().any(|term| name.contains(term)))
            && !unwanted.iter().any(|term| name.contains(&term[1..]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_keeps_any_term_and_drops_negated_ones() {
        let names = ["dft/11/f32", "dft/11/f64", "extrema/i32", "statistics/f32"];
        let kept = |filter| names.map(|name| Options::default().filter(filter).admits(name));
        assert_eq!(kept("dft, extrema"), [true, true, true, false]);
        assert_eq!(kept("dft,!f64"), [true, false, false, false]);
        assert_eq!(kept("!dft"), [false, false, true, true]);
    }
}
