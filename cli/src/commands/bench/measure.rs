//! Times a job, and verifies what the timed runs computed.

use std::time::{Duration, Instant};

use wavelane::{Activity, DeviceKind, Engine};

use super::job::Job;

const DEVICE_RUNS: usize = 30;
const END_TO_END_RUNS: usize = 5;
/// With no count given, the runs of each kind stop after this long, once there are `FEWEST_RUNS`.
const PATIENCE: Duration = Duration::from_secs(1);
const FEWEST_RUNS: usize = 3;
/// A card that idled while its data was made takes a while to raise its clocks.
const SPIN_UP: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub enum Method {
    /// Runs on the device back to back, and then runs with transfers. The median counts.
    Apart(Option<usize>),
    /// This many runs with transfers, each timed both ways. The mean of the second half counts.
    Together(usize),
}

impl Method {
    pub fn typical(self, times: &[Duration]) -> Duration {
        match self {
            Self::Apart(_) => {
                let mut sorted = times.to_vec();
                sorted.sort();
                (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2
            }
            Self::Together(_) => {
                let later = &times[times.len() / 2..];
                later.iter().sum::<Duration>() / later.len() as u32
            }
        }
    }
}

#[derive(Default)]
pub struct Samples {
    pub compile: Duration,
    pub warm_up: Duration,
    pub device: Vec<Duration>,
    pub end_to_end: Vec<Duration>,
    pub error: f64,
}

pub enum Stop {
    Wrong(String),
    Refused(wavelane::Error),
}

impl From<wavelane::Error> for Stop {
    fn from(error: wavelane::Error) -> Self {
        Self::Refused(error)
    }
}

/// One timed run, as it is reported while the work goes on.
pub struct Lap {
    pub clock: &'static str,
    /// From 1.
    pub number: usize,
    pub of: usize,
    pub time: Duration,
}

pub fn measure(
    engine: &Engine,
    job: &mut dyn Job,
    method: Method,
    observe: &mut dyn FnMut(Lap),
) -> Result<Samples, Stop> {
    let mut samples = warm_up(engine, job)?;
    match method {
        Method::Apart(count) => {
            let mut run = || engine.time(|| job.run());
            samples.device = repeat("device", count, DEVICE_RUNS, observe, &mut run)?;
            job.download()?;
            samples.error = job.verify().map_err(Stop::Wrong)?;
            job.forget()?;
            let mut run = || with_transfers(job, &mut |job| job.run());
            samples.end_to_end = repeat("end to end", count, END_TO_END_RUNS, observe, &mut run)?;
        }
        Method::Together(count) => {
            let mut timed =
                |job: &mut dyn Job| engine.time(|| job.run()).map(|time| samples.device.push(time));
            let mut run = || with_transfers(job, &mut timed);
            samples.end_to_end = repeat("end to end", Some(count), count, observe, &mut run)?;
        }
    }
    samples.error = samples.error.max(job.verify().map_err(Stop::Wrong)?);
    Ok(samples)
}

fn warm_up(engine: &Engine, job: &mut dyn Job) -> wavelane::Result<Samples> {
    job.upload()?;
    engine.synchronize()?;
    let start = Instant::now();
    let spans = engine.profile(|| job.run())?;
    engine.synchronize()?;
    let first_run = start.elapsed();
    let (compiling, running): (Vec<_>, _) = spans.iter().partition(|span| span.activity == Activity::Compile);
    let [compiling, running] =
        [compiling, running].map(|spans| spans.iter().map(|span| span.time).sum::<Duration>());
    // A plan's kernels compile side by side, so their sum can pass the time that went by.
    let compile = compiling.min(first_run.saturating_sub(running));

    job.forget()?;
    let start = Instant::now();
    while engine.info().kind == DeviceKind::Gpu && start.elapsed() < SPIN_UP {
        engine.time(|| job.run())?;
    }
    Ok(Samples { compile, warm_up: first_run - compile, ..Samples::default() })
}

fn with_transfers(
    job: &mut dyn Job,
    run: &mut dyn FnMut(&mut dyn Job) -> wavelane::Result<()>,
) -> wavelane::Result<Duration> {
    let start = Instant::now();
    job.upload()?;
    run(job)?;
    job.download()?;
    Ok(start.elapsed())
}

/// The times of `count` runs, or without one, of up to `usual`.
fn repeat(
    clock: &'static str,
    count: Option<usize>,
    usual: usize,
    observe: &mut dyn FnMut(Lap),
    run: &mut dyn FnMut() -> wavelane::Result<Duration>,
) -> wavelane::Result<Vec<Duration>> {
    let (start, of, mut times) = (Instant::now(), count.unwrap_or(usual), Vec::new());
    for number in 1..=of {
        let time = run()?;
        times.push(time);
        observe(Lap { clock, number, of, time });
        if count.is_none() && number >= FEWEST_RUNS && start.elapsed() > PATIENCE {
            break;
        }
    }
    Ok(times)
}

#[cfg(test)]
mod tests {
    use super::super::job::Verdict;
    use super::super::{dft, workloads};
    use super::*;

    #[test]
    fn the_typical_time_is_the_median_or_the_mean_of_the_second_half() {
        let typical = |method: Method, times: &[u64]| {
            method.typical(&Vec::from_iter(times.iter().copied().map(Duration::from_secs))).as_secs()
        };
        for (times, median, mean) in [(&[7][..], 7, 7), (&[90, 2, 4], 4, 3), (&[90, 20, 2, 4], 12, 3)] {
            assert_eq!([Method::Apart(None), Method::Together(0)].map(|m| typical(m, times)), [median, mean]);
        }
    }

    #[derive(Clone, Copy, PartialEq)]
    enum Fault {
        None,
        LosesTheInput,
        RunsOnlyOnce,
    }

    struct Faulty {
        job: Box<dyn Job>,
        fault: Fault,
        has_run: bool,
    }

    impl Job for Faulty {
        fn upload(&mut self) -> wavelane::Result<()> {
            if self.fault == Fault::LosesTheInput { Ok(()) } else { self.job.upload() }
        }

        fn run(&mut self) -> wavelane::Result<()> {
            let had_run = std::mem::replace(&mut self.has_run, true);
            if self.fault == Fault::RunsOnlyOnce && had_run { Ok(()) } else { self.job.run() }
        }

        fn download(&mut self) -> wavelane::Result<()> {
            self.job.download()
        }

        fn forget(&mut self) -> wavelane::Result<()> {
            self.job.forget()
        }

        fn verify(&self) -> Verdict {
            self.job.verify()
        }
    }

    #[test]
    fn every_case_fails_on_a_device_that_loses_its_input_or_stops_after_the_warm_up() {
        let engine = wavelane::open("cpu").unwrap();
        let all = workloads::cases(None, Some(40)).into_iter().map(|case| (case, Method::Apart(Some(1))));
        for (case, method) in
            all.chain(dft::on_device(40).into_iter().map(|case| (case, Method::Together(1))))
        {
            for fault in [Fault::None, Fault::LosesTheInput, Fault::RunsOnlyOnce] {
                let mut job = Faulty { job: (case.prepare)(&engine).unwrap(), fault, has_run: false };
                match measure(&engine, &mut job, method, &mut drop) {
                    Ok(_) => assert!(fault == Fault::None, "{} passed", case.name),
                    Err(Stop::Wrong(why)) => assert!(fault != Fault::None, "{}: {why}", case.name),
                    Err(Stop::Refused(error)) => panic!("{}: {error}", case.name),
                }
            }
        }
    }
}
