//! One device's run: its tests spread over workers, which are replaced as they are lost.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use wavelane_conformance::{DeviceReport, LOAD_TEST, Options, Replay, Status, TestResult};

use super::process::{Launcher, Loss, Worker};
use super::progress::Bar;
use super::shares::Shares;
use super::threads::{lock, side_by_side};
use super::worker::{Listed, Reply, Request};
use crate::interrupt;

/// The name under which a device that does not open is reported.
pub const OPEN: &str = "open";
/// After this many hangs with no answer between them, the rest would only hang too.
const MOST_HANGS: usize = 4;

/// What is the same for every device of a run.
pub struct Run<'a> {
    pub launcher: &'a Launcher,
    pub options: &'a Options,
    pub seed: u64,
    pub timeout: Duration,
    pub duration: Option<Duration>,
    pub replay: Option<&'a Replay>,
}

pub struct Session<'a> {
    run: &'a Run<'a>,
    listed: &'a Listed,
    bar: Bar,
    results: Mutex<HashMap<String, TestResult>>,
    hangs: AtomicUsize,
    /// Why the latest attempt to open the device was refused.
    refusal: Mutex<Option<String>>,
    /// Why the case to replay does not fit this suite.
    pub misfit: Mutex<Option<String>>,
}

impl<'a> Session<'a> {
    pub fn new(run: &'a Run<'a>, listed: &'a Listed, bar: Bar) -> Self {
        let (results, refusal, misfit) = Default::default();
        Self { run, listed, bar, results, hangs: 0.into(), refusal, misfit }
    }

    /// `memory` is held while tests may fill the device, which another backend may be driving too.
    pub fn check(&self, jobs: usize, memory: &Mutex<()>) -> DeviceReport {
        let start = Instant::now();
        let names = |alone: bool| -> Vec<&str> {
            let tests = self.listed.tests.iter().filter(|test| test.alone == alone && test.name != LOAD_TEST);
            tests.map(|test| &*test.name).collect()
        };
        let (small, large) = (names(false), names(true));
        self.run_all(&small, jobs);
        if !large.is_empty() || self.run.duration.is_some() {
            let _held = lock(memory);
            self.run_all(&large, 1);
            self.run.duration.into_iter().for_each(|duration| self.soak(&small, jobs, duration));
        }
        self.bar.finish();
        DeviceReport::new(self.listed.device.clone(), start.elapsed(), self.collect())
    }

    fn run_all(&self, names: &[&str], jobs: usize) {
        let jobs = Vec::from_iter(0..jobs.min(names.len()));
        let shares = Shares::new(names, jobs.len());
        side_by_side(&jobs, |&job| {
            let mut worker = None;
            while !shares.is_empty() && self.is_ready(&mut worker) {
                shares.next(job).into_iter().for_each(|name| self.test(&mut worker, name, self.run.options));
            }
        });
    }

    /// One worker keeps the memory busy, while the others go round the tests with new seeds.
    fn soak(&self, names: &[&str], jobs: usize, duration: Duration) {
        let (start, turns) = (Instant::now(), AtomicUsize::new(0));
        side_by_side(&Vec::from_iter(0..jobs.max(2)), |&job| {
            let mut worker = None;
            if job == 0 && self.is_ready(&mut worker) {
                self.test(&mut worker, LOAD_TEST, self.run.options);
            }
            while !names.is_empty() && start.elapsed() < duration && self.is_ready(&mut worker) {
                let turn = turns.fetch_add(1, Ordering::Relaxed);
                let seed = self.run.seed.wrapping_add(1 + (turn / names.len()) as u64);
                self.test(&mut worker, names[turn % names.len()], &self.run.options.clone().seed(seed));
            }
        });
    }

    /// Starts a worker if need be. A card may take only so many processes, so a refusal counts
    /// only if tests are left undone.
    fn is_ready(&self, worker: &mut Option<Worker<'a>>) -> bool {
        if interrupt::has_come() || self.hangs.load(Ordering::Relaxed) >= MOST_HANGS {
            return false;
        } else if worker.is_some() {
            return true;
        }
        let (start, listed) = (Instant::now(), &self.listed.device);
        let opened = self
            .run
            .launcher
            .start()
            .and_then(|mut new| Ok((new.ask(&Request::Open(listed.id.clone()), self.run.timeout)?, new)));
        match opened {
            Ok((Reply::Opened(now), new))
                if (&now.name, &now.uuid, &now.pci_address)
                    == (&listed.name, &listed.uuid, &listed.pci_address) =>
            {
                *worker = Some(new);
            }
            Ok((Reply::Refused { message, .. }, new)) => *lock(&self.refusal) = Some(new.with_log(message)),
            Ok(_) => {
                *lock(&self.refusal) =
                    Some(format!("{} is now another card, so this one has dropped out", listed.id))
            }
            Err(Loss::Crashed(how) | Loss::Hung(how)) => {
                self.note(self.failure(OPEN, how, start, self.run.options))
            }
            Err(Loss::Interrupted) => {}
        }
        worker.is_some()
    }

    fn test(&self, slot: &mut Option<Worker<'a>>, name: &str, options: &Options) {
        let Some(mut worker) = slot.take() else { return };
        self.bar.begin(name);
        let request = self.run.replay.map_or_else(
            || Request::Run(name.into(), options.clone()),
            |replay| Request::Replay(replay.clone()),
        );
        let limit = self.run.timeout + self.run.duration.filter(|_| name == LOAD_TEST).unwrap_or_default();
        let start = Instant::now();
        match worker.ask(&request, limit) {
            Ok(Reply::Ran { mut result, device_lost }) => {
                self.hangs.store(0, Ordering::Relaxed);
                if result.status == Status::Fail {
                    result.detail = result.detail.map(|detail| worker.with_log(detail));
                }
                self.note(*result);
                *slot = Some(worker).filter(|_| !device_lost);
            }
            Ok(Reply::Refused { message, .. }) => *lock(&self.misfit) = Some(message),
            Ok(_) => unreachable!("a test is answered with a result or a refusal"),
            Err(Loss::Crashed(how)) => self.note(self.failure(name, how, start, options)),
            Err(Loss::Hung(how)) => {
                self.hangs.fetch_add(1, Ordering::Relaxed);
                self.note(self.failure(name, how, start, options));
            }
            Err(Loss::Interrupted) => {}
        }
    }

    fn failure(&self, name: &str, how: String, start: Instant, options: &Options) -> TestResult {
        TestResult::failure(name, how, start.elapsed(), &self.listed.device, options)
    }

    /// Of a test's runs, the first failure is kept, or else the first run.
    fn note(&self, result: TestResult) {
        let mut results = lock(&self.results);
        let Some(kept) = results.get_mut(&result.name) else {
            self.bar.count(&result, true);
            results.insert(result.name.clone(), result);
            return;
        };
        let repeats = kept.repeats + u64::from(result.name != OPEN);
        if kept.status != Status::Fail && result.status == Status::Fail {
            self.bar.count(&result, false);
            *kept = result;
        }
        kept.repeats = repeats;
    }

    fn collect(&self) -> Vec<TestResult> {
        let mut results = std::mem::take(&mut *lock(&self.results));
        let mut tests: Vec<_> =
            self.listed.tests.iter().filter_map(|test| results.remove(&test.name)).collect();
        let (undone, mut open) = (self.listed.tests.len() - tests.len(), results.remove(OPEN));
        if undone > 0 && !interrupt::has_come() {
            let cause = open.and_then(|crash| crash.detail).or(lock(&self.refusal).take());
            let cause =
                cause.unwrap_or_else(|| format!("the device was given up after {MOST_HANGS} hangs in a row"));
            open = Some(self.failure(
                OPEN,
                format!("{undone} tests did not run: {cause}"),
                Instant::now(),
                self.run.options,
            ));
        }
        tests.splice(..0, open);
        tests
    }
}
