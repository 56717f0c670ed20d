//! How one benchmark is prepared, timed and verified.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use wavelane::{Element, Engine};

pub struct Suite<'a> {
    pub criterion: &'a mut Criterion,
    pub engine: &'a Engine,
    /// The elements that each benchmark works on.
    pub len: usize,
}

/// One benchmark, whose data is an `S`. Nothing is prepared for one that a filter leaves out.
pub struct Bench<'a, S> {
    criterion: &'a mut Criterion,
    engine: &'a Engine,
    /// Its family, such as `sort`, and its name in that.
    family: &'a str,
    id: BenchmarkId,
    throughput: Throughput,
    is_on_host_clock: bool,
    prepare: Box<dyn Fn() -> Result<S> + 'a>,
    reset: Step<'a, S>,
}

type Step<'a, S> = Box<dyn Fn(&mut S) -> wavelane::Result<()> + 'a>;

impl Suite<'_> {
    /// `sort/argsort` on `f32` is named `sort/argsort/f32/LEN`, so that only like sizes are compared.
    pub fn bench<'a, T: Element, S>(
        &'a mut self,
        name: &'a str,
        prepare: impl Fn() -> Result<S> + 'a,
    ) -> Bench<'a, S> {
        let (family, operation) = name.split_once('/').expect("a name starts with its family");
        Bench {
            criterion: self.criterion,
            engine: self.engine,
            family,
            id: BenchmarkId::new(format!("{operation}/{}", T::TYPE), self.len),
            throughput: Throughput::Elements(self.len as u64),
            is_on_host_clock: false,
            prepare: Box::new(prepare),
            reset: Box::new(|_| Ok(())),
        }
    }
}

impl<'a, S> Bench<'a, S> {
    /// Reports the bytes that are read and written, rather than elements.
    pub fn moving(self, bytes: usize) -> Self {
        Self { throughput: Throughput::BytesDecimal(bytes as u64), ..self }
    }

    /// For work that does not take the suite's number of elements.
    pub fn counting(self, elements: usize) -> Self {
        Self { throughput: Throughput::Elements(elements as u64), ..self }
    }

    /// For work that is partly the host's, which the device's clock would not see.
    pub fn on_host_clock(self) -> Self {
        Self { is_on_host_clock: true, ..self }
    }

    /// For work in place: restores its input before each run, untimed.
    pub fn resetting(self, reset: impl Fn(&mut S) -> wavelane::Result<()> + 'a) -> Self {
        Self { reset: Box::new(reset), ..self }
    }

    /// Verifies a first run before anything is timed, and the last timed run after.
    pub fn run<R>(
        self,
        work: impl Fn(&mut S) -> wavelane::Result<R>,
        is_right: impl Fn(&S, R) -> Result<bool>,
    ) {
        let Self { criterion, engine, family, id, throughput, is_on_host_clock, prepare, reset } = self;
        let (mut state, mut last) = (None, None);
        measure(criterion, family, id, throughput, &mut |request| {
            let state = match &mut state {
                Some(state) => state,
                None => state.insert(prepare()?),
            };
            if request == Request::Verify {
                let is_right = last.take().map(|result| is_right(state, result)).transpose()?;
                ensure!(is_right == Some(true), "the result is wrong");
                return Ok(Duration::ZERO);
            }
            last = None;
            reset(state)?;
            time(engine, is_on_host_clock, &mut || work(state).map(|result| last = Some(result)))
        });
    }
}

#[derive(PartialEq)]
enum Request {
    Run,
    Verify,
}

fn time(
    engine: &Engine,
    is_on_host_clock: bool,
    work: &mut dyn FnMut() -> wavelane::Result<()>,
) -> Result<Duration> {
    engine.synchronize()?;
    if !is_on_host_clock {
        return Ok(engine.time(work)?);
    }
    let called = Instant::now();
    work()?;
    engine.synchronize()?;
    Ok(called.elapsed())
}

/// It is not generic, so that criterion's code is compiled once.
fn measure(
    criterion: &mut Criterion,
    family: &str,
    id: BenchmarkId,
    throughput: Throughput,
    serve: &mut dyn FnMut(Request) -> Result<Duration>,
) {
    let mut serve = |request| serve(request).unwrap_or_else(|error| panic!("{error:#}"));
    let mut has_run = false;
    let mut group = criterion.benchmark_group(family);
    group.sampling_mode(SamplingMode::Flat).throughput(throughput).bench_function(id, |bencher| {
        if !std::mem::replace(&mut has_run, true) {
            serve(Request::Run);
            serve(Request::Verify);
        }
        bencher.iter_custom(|runs| (0..runs).map(|_| serve(Request::Run)).sum());
    });
    if has_run {
        serve(Request::Verify);
    }
}
