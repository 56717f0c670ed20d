//! The one way that every contender is timed.

use std::time::Instant;

use anyhow::Result;
use wavelane_catalogue::{Clock, Job};

use crate::results::{Protocol, Timing};

pub type Clocks = &'static [Clock];
pub const DEVICE: Clocks = &[Clock::Device];
pub const HOST: Clocks = &[Clock::Host];
pub const BOTH: Clocks = &[Clock::Device, Clock::Host];

trait Work {
    fn run(&mut self, clock: Clock) -> Result<f64>;
    fn verify(self: Box<Self>) -> Result<f64>;
}

struct Steps<S, R, V>(S, R, V);

impl<S, R: FnMut(&mut S, Clock) -> Result<f64>, V: FnOnce(S) -> Result<f64>> Work for Steps<S, R, V> {
    fn run(&mut self, clock: Clock) -> Result<f64> {
        (self.1)(&mut self.0, clock)
    }

    fn verify(self: Box<Self>) -> Result<f64> {
        (self.2)(self.0)
    }
}

/// One contender's work in one row. If it fails at any step, the others go on.
pub struct Entrant<'a> {
    timing: Timing,
    laps: Vec<(Clock, Vec<f64>)>,
    work: Result<Box<dyn Work + 'a>>,
}

impl<'a> Entrant<'a> {
    /// `run` gives milliseconds. `verify` judges the last run, and gives its error if that is acceptable.
    pub fn new<S: 'a>(
        name: impl Into<String>,
        clocks: Clocks,
        state: Result<S>,
        run: impl FnMut(&mut S, Clock) -> Result<f64> + 'a,
        verify: impl FnOnce(S) -> Result<f64> + 'a,
    ) -> Self {
        Self {
            timing: Timing { name: name.into(), ..Timing::default() },
            laps: clocks.iter().map(|&clock| (clock, Vec::new())).collect(),
            work: state.map(|state| Box::new(Steps(state, run, verify)) as Box<dyn Work>),
        }
    }

    pub fn of_job(name: &str, clocks: Clocks, job: Result<Job>) -> Self {
        let run = |job: &mut Job, clock| Ok(job.time(clock)?.as_secs_f64() * 1e3);
        Self::new(name, clocks, job, run, |mut job| Ok(job.verify()?))
    }

    pub fn peer(mut self) -> Self {
        self.timing.is_peer = true;
        self
    }

    pub fn note(mut self, note: Option<String>) -> Self {
        self.timing.note = note;
        self
    }

    fn take_turn(&mut self, primed_under_ms: f64) -> Result<()> {
        let Ok(work) = &mut self.work else { return Ok(()) };
        let (clock, earlier) = &self.laps[0];
        if earlier.last().is_some_and(|&ms| ms < primed_under_ms) {
            work.run(*clock)?;
        }
        self.laps.iter_mut().try_for_each(|(clock, laps)| work.run(*clock).map(|ms| laps.push(ms)))
    }

    fn finish(self, warm_ups: usize) -> Timing {
        let Self { mut timing, mut laps, work } = self;
        let mut median_on = |wanted| {
            laps.iter_mut().find(|(clock, _)| *clock == wanted).map(|(_, laps)| median(&mut laps[warm_ups..]))
        };
        match work.and_then(|work| work.verify()) {
            Ok(error) => {
                timing.error = Some(error);
                (timing.device_ms, timing.host_ms) = (median_on(Clock::Device), median_on(Clock::Host));
            }
            Err(failure) => timing.failure = Some(format!("{failure:#}")),
        }
        timing
    }
}

impl Protocol {
    pub fn race(self, mut entrants: Vec<Entrant>) -> Vec<Timing> {
        for _ in 0..self.warm_ups + self.runs {
            for entrant in &mut entrants {
                if let Err(failure) = entrant.take_turn(self.primed_under_ms) {
                    entrant.work = Err(failure);
                }
            }
        }
        entrants.into_iter().map(|entrant| entrant.finish(self.warm_ups)).collect()
    }
}

/// To the nanosecond.
pub fn median(ms: &mut [f64]) -> f64 {
    ms.sort_by(f64::total_cmp);
    ((ms[(ms.len() - 1) / 2] + ms[ms.len() / 2]) / 2.0 * 1e6).round() / 1e6
}

/// The result, and its milliseconds on the host's clock.
pub fn timed<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let (called, result) = (Instant::now(), std::hint::black_box(work()));
    (result, called.elapsed().as_secs_f64() * 1e3)
}

#[cfg(test)]
mod tests {
    use anyhow::{Context, anyhow};

    use super::*;

    fn scripted(laps: Result<Vec<f64>>, error: Option<f64>) -> Entrant<'static> {
        let run = |laps: &mut std::vec::IntoIter<f64>, _| laps.next().context("stopped");
        Entrant::new("", HOST, laps.map(Vec::into_iter), run, move |_| error.context("wrong"))
    }

    #[test]
    fn only_a_right_result_has_a_time_and_a_failure_spoils_no_other() {
        let laps = || Ok(vec![100.0, 3.0, 1.0, 2.0]);
        let timings = Protocol { warm_ups: 1, runs: 3, primed_under_ms: 0.0 }.race(vec![
            scripted(Err(anyhow!("no plan")), Some(0.0)),
            scripted(Ok(vec![1.0]), Some(0.0)),
            scripted(laps(), None),
            scripted(laps(), Some(0.5)),
        ]);
        let outcomes: Vec<_> =
            timings.iter().map(|timing| (timing.host_ms, timing.failure.is_some())).collect();
        assert_eq!(outcomes, [(None, true), (None, true), (None, true), (Some(2.0), false)]);
    }
}
