//! A benchmark on one device, with its arrays in both places.

use std::rc::Rc;
use std::time::{Duration, Instant};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use rayon::prelude::*;
use wavelane_conformance::Failure;
use wavelane_conformance::exact::Judgement;
use wavelane_core::{Buffer, Element, Engine, Input, RawView, Result};

use crate::data::Data;

/// What a run is timed on.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// The device's own.
    Device,
    /// The host's, from call to result.
    Host,
}

type Bytes = Box<dyn AsRef<[u8]>>;

/// The arrays of a job. Inputs and outputs are each numbered from 0, as they were asked for.
pub struct Rig {
    /// The device.
    pub engine: Engine,
    inputs: Vec<(RawView, Bytes)>,
    /// The host's side is in words that are aligned for any element.
    outputs: Vec<(RawView, Vec<u128>)>,
    restored: Vec<[RawView; 2]>,
}

impl Rig {
    pub(crate) fn new(engine: &Engine) -> Self {
        Self { engine: engine.clone(), inputs: Vec::new(), outputs: Vec::new(), restored: Vec::new() }
    }

    /// A buffer for `data`.
    pub fn input<T: Element>(&mut self, data: &Data<T>) -> Result<Buffer<T>> {
        self.input_as(data)
    }

    /// A buffer for the bytes of `data`, such as complex numbers for their parts.
    pub fn input_as<E: Element>(&mut self, data: &Data<impl Element>) -> Result<Buffer<E>> {
        let buffer = self.engine.zeros(size_of_val(data.values()) / size_of::<E>())?;
        self.inputs.push((buffer.raw().clone(), Box::new(data.clone())));
        Ok(buffer)
    }

    /// A buffer that is read back for the check.
    pub fn output<E: Element>(&mut self, len: usize) -> Result<Buffer<E>> {
        let buffer = self.engine.zeros(len)?;
        self.outputs.push((buffer.raw().clone(), vec![0; (len * size_of::<E>()).div_ceil(16)]));
        Ok(buffer)
    }

    /// For work in place: before each timed run, `input` is copied to `output`.
    pub fn restore<I: Element, O: Element>(&mut self, input: &Buffer<I>, output: &Buffer<O>) {
        self.restored.push([input.raw().clone(), output.raw().clone()]);
    }

    /// An input's values.
    pub fn given<T: Pod>(&self, input: usize) -> &[T] {
        cast_slice((*self.inputs[input].1).as_ref())
    }

    /// An output, as it was last downloaded.
    pub fn result<T: Pod>(&self, output: usize) -> &[T] {
        let (view, words) = &self.outputs[output];
        cast_slice(&cast_slice::<_, u8>(words)[..view.byte_range().len()])
    }
}

trait Work {
    fn run(&mut self, engine: &Engine) -> Result<()>;
    fn forget(&mut self);
    fn judge(&self, rig: &Rig) -> Judgement;
}

struct Steps<R, Call, Judge> {
    call: Call,
    returned: Option<R>,
    judge: Rc<Judge>,
}

impl<R, Call: FnMut(&Engine) -> Result<R>, Judge: Fn(&Rig, &R) -> Judgement> Work for Steps<R, Call, Judge> {
    fn run(&mut self, engine: &Engine) -> Result<()> {
        (self.call)(engine).map(|returned| self.returned = Some(returned))
    }

    fn forget(&mut self) {
        self.returned = None;
    }

    fn judge(&self, rig: &Rig) -> Judgement {
        (self.judge)(rig, self.returned.as_ref().ok_or_else(|| Failure::Wrong("it did not run".into()))?)
    }
}

/// A benchmark on one device.
pub struct Job {
    rig: Rig,
    work: Box<dyn Work>,
    /// A call that returns nothing has only queued its work.
    only_queues: bool,
}

impl Job {
    pub(crate) fn new<R: 'static>(
        rig: Rig,
        call: impl FnMut(&Engine) -> Result<R> + 'static,
        judge: Rc<impl Fn(&Rig, &R) -> Judgement + 'static>,
    ) -> Self {
        Self { rig, work: Box::new(Steps { call, returned: None, judge }), only_queues: size_of::<R>() == 0 }
    }

    /// Sends the inputs, from ordinary memory.
    pub fn upload(&mut self) -> Result<()> {
        let queue = self.rig.engine.backend().queue();
        self.rig.inputs.iter().try_for_each(|(to, data)| queue.write(to.allocation(), 0, (**data).as_ref()))
    }

    /// Makes the call. The first makes any plan too.
    pub fn run(&mut self) -> Result<()> {
        self.work.run(&self.rig.engine)
    }

    /// Makes the call, and times nothing else.
    pub fn time(&mut self, clock: Clock) -> Result<Duration> {
        let (engine, work) = (&self.rig.engine, &mut self.work);
        work.forget();
        for [from, to] in &self.rig.restored {
            engine.backend().queue().copy(from.allocation(), 0, to.allocation(), 0, to.byte_range().len())?;
            engine.synchronize()?;
        }
        if clock == Clock::Device {
            return engine.time(|| work.run(engine));
        }
        let called = Instant::now();
        work.run(engine)?;
        if self.only_queues {
            engine.synchronize()?;
        }
        Ok(called.elapsed())
    }

    /// Fetches the outputs, to ordinary memory.
    pub fn download(&mut self) -> Result<()> {
        let queue = self.rig.engine.backend().queue();
        self.rig.outputs.iter_mut().try_for_each(|(from, words)| {
            queue.read(from.allocation(), 0, &mut cast_slice_mut(words)[..from.byte_range().len()])
        })
    }

    /// Overwrites the outputs, so that an earlier run's cannot pass for a later one's.
    pub fn spoil(&mut self) -> Result<()> {
        self.work.forget();
        let queue = self.rig.engine.backend().queue();
        for (to, words) in &mut self.rig.outputs {
            // All ones are a NaN in a float, no index, and neither answer in a mask.
            words.par_chunks_mut(1 << 16).for_each(|part| part.fill(u128::MAX));
            queue.write(to.allocation(), 0, &cast_slice(words)[..to.byte_range().len()])?;
        }
        queue.synchronize()
    }

    /// Judges the last run, by what it returned and what was last downloaded.
    pub fn judge(&self) -> Judgement {
        self.work.judge(&self.rig)
    }

    /// Downloads, and judges.
    pub fn verify(&mut self) -> Judgement {
        self.download()?;
        self.judge()
    }
}
