//! Runs programs on one device: it provides their scratch, and submits each whole.

mod collector;
mod graph;
mod pool;
mod profiler;
mod queue;
mod staging;
mod stream;
mod trace;

use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::Pod;
use wavelane_core::{Allocation, Capabilities, Device, DeviceInfo, Error, Kernel, Queue, Result, Settings};

use self::pool::{Pool, Term};
use self::staging::Staging;
use self::stream::Stream;
use crate::kernel::{Kernels, Slice};
use crate::lock::lock;
use crate::program::{Memory, Program, Step};
use crate::tuning::Machine;

/// A device's `tuning` and `tuning_notice`.
pub(crate) type Tuned = (Settings, Option<String>);

pub(crate) struct Executor {
    pub(crate) kernels: Kernels,
    pub(crate) pool: Arc<Pool>,
    staging: Staging,
    /// The device's, less fp64 if the caller turned it off, so that requests for it are refused.
    info: DeviceInfo,
    /// An empty allocation, which a kernel gets as a null pointer.
    null: OnceLock<Allocation>,
    /// Kernels that a host program's graph launches, which must stay loaded.
    captured: Mutex<Vec<Kernel>>,
    stream: Arc<Stream>,
}

impl Executor {
    /// `capabilities` are the device's own, or less.
    pub(crate) fn new(device: Box<dyn Device>, capabilities: Capabilities, tuning: Tuned) -> Self {
        let mut info = device.info().clone();
        info.capabilities.fp64 = capabilities.fp64;
        (info.tuning, info.tuning_notice) = tuning;
        let stream = Arc::new(Stream::new(device));
        let compiler = stream.clone();
        Self {
            kernels: Kernels::new(
                Machine::new(&info, capabilities),
                Box::new(move |source| compiler.compile(source)),
            ),
            pool: Pool::new(stream.clone()),
            staging: Staging::default(),
            info,
            null: OnceLock::new(),
            captured: Mutex::default(),
            stream,
        }
    }

    /// Queues `program`. If its scratch cannot be had, none of it is queued.
    pub(crate) fn submit(&self, program: Program) -> Result<()> {
        let Some(mut program) = collector::collect(program) else { return Ok(()) };
        let is_captured = self.stream.is_being_captured()?;
        if is_captured {
            self.spoil_trace()
        } else {
            self.trace_program(&program)
        }
        self.provide(&mut program, Term::Call, is_captured)?;
        self.queue_whole(&program, is_captured)
    }

    /// Queues the steps so far and forgets them. The program keeps its memory, to [`fetch`](Self::fetch) from
    /// or to plan more steps on.
    pub(crate) fn run(&self, program: &mut Program) -> Result<()> {
        self.expect_free_to_wait()?;
        self.provide(program, Term::Call, false)?;
        self.queue_whole(program, false)?;
        program.steps.clear();
        Ok(())
    }

    /// Runs the steps so far, and waits for the values of `from`.
    pub(crate) fn fetch<T: Pod>(&self, program: &mut Program, from: Slice<T>) -> Result<Vec<T>> {
        self.run(program)?;
        // Unlike zeros, these are written, so the page faults happen while the device works.
        let mut values = vec![T::zeroed(); from.len as usize];
        let bytes = bytemuck::cast_slice_mut(&mut values);
        bytes.fill(1);
        if let Some(memory) = program.allocation(from.base) {
            self.read(memory, from.start as usize * size_of::<T>(), bytes)?;
        }
        Ok(values)
    }

    /// New memory that holds `values`, once they have been sent.
    pub(crate) fn upload<T: Pod>(&self, values: &[T]) -> Result<Allocation> {
        self.expect_free_to_wait()?;
        let (table, _) = self.pool.take(size_of_val(values).max(1), Term::Call, false)?;
        self.write(&table, 0, bytemuck::cast_slice(values)).map(|()| table)
    }

    /// Frees all that is kept only to make later calls quicker.
    pub(crate) fn trim(&self) {
        if self.expect_free_to_wait().is_ok() {
            self.pool.trim(0);
            self.staging.trim();
        }
    }

    /// In a capture the driver would refuse too, but would spoil it. In a graph, the wait would overtake work
    /// that it relies on.
    fn expect_free_to_wait(&self) -> Result<()> {
        self.spoil_trace();
        if collector::is_collecting() || self.stream.is_being_captured()? {
            return Err(Error::InvalidArgument(
                "a call that waits or returns data cannot be made while work is being captured for a graph"
                    .into(),
            ));
        }
        Ok(())
    }

    fn provide(&self, program: &mut Program, term: Term, is_captured: bool) -> Result<()> {
        for memory in &mut program.memories {
            if let Memory::Scratch { bytes, .. } = *memory {
                *memory = Memory::Given(self.pool.take(bytes, term, is_captured)?.0);
            }
        }
        Ok(())
    }

    fn null(&self) -> Result<&Allocation> {
        match self.null.get() {
            Some(null) => Ok(null),
            None => self.stream.allocate(0).map(|null| self.null.get_or_init(|| null)),
        }
    }

    /// The program's scratch has been provided.
    fn queue_whole(&self, program: &Program, is_captured: bool) -> Result<()> {
        if program.steps.is_empty() {
            return Ok(());
        }
        if is_captured {
            let mut kept = lock(&self.captured);
            for step in &program.steps {
                if let Step::Launch { kernel, .. } = step
                    && !kept.iter().any(|known| known.is_same(kernel))
                {
                    kept.push(kernel.clone());
                }
            }
        }
        // SAFETY: whoever added each launch vouched for it, given that the program is submitted whole.
        unsafe { self.stream.submit(program.commands(self.null()?)) }
    }
}
