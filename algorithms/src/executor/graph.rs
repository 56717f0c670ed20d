//! Joins the programs of several calls into one, and replays that.

use std::cell::RefCell;
use std::sync::Arc;

use wavelane_core::{Replay, Result};

use super::Executor;
use super::pool::Term;
use crate::program::Program;

thread_local! {
    /// What this thread has submitted since it began a graph.
    static COLLECTED: RefCell<Option<Program>> = const { RefCell::new(None) };
}

/// Keeps `program` if this thread is building a graph, and otherwise gives it back to be run.
pub(super) fn collect(program: Program) -> Option<Program> {
    COLLECTED.with_borrow_mut(|collected| match collected {
        Some(earlier) => {
            earlier.append(program);
            None
        }
        None => Some(program),
    })
}

/// Whether what this thread submits is being kept, and so has not been queued.
pub(super) fn is_collecting() -> bool {
    COLLECTED.with_borrow(Option::is_some)
}

/// Ends the collecting, even after a panic.
struct Collecting;

impl Drop for Collecting {
    fn drop(&mut self) {
        COLLECTED.set(None);
    }
}

struct Graph {
    // Fields drop in this order, and the driver's graph needs what the program holds.
    native: Option<Box<dyn Replay>>,
    program: Program,
    executor: Arc<Executor>,
}

impl Executor {
    /// A graph of all that `calls` submit, with scratch of its own. They must use this executor alone.
    pub(crate) fn graph_of(self: &Arc<Self>, calls: &dyn Fn() -> Result<()>) -> Result<Box<dyn Replay>> {
        self.expect_free_to_wait()?;
        let _collecting = Collecting;
        COLLECTED.set(Some(Program::default()));
        calls()?;
        let mut program = COLLECTED.take().unwrap_or_default();
        self.provide(&mut program, Term::Lasting, false)?;
        let commands: Vec<_> = program.commands(self.null()?).collect();
        // SAFETY: each launch was vouched for, and the graph holds the program and replays only through the stream.
        let native = unsafe { self.stream.build_graph(&commands) }?;
        drop(commands);
        Ok(Box::new(Graph { native, program, executor: self.clone() }))
    }
}

impl Replay for Graph {
    fn replay(&self) -> Result<()> {
        let (stream, is_captured) = (&self.executor.stream, self.executor.stream.is_being_captured()?);
        match &self.native {
            // One graph cannot be launched into another's capture, and a profile wants each step.
            Some(native) if !is_captured && !stream.profiler.is_recording() => stream.replay(&**native),
            _ => self.executor.queue_whole(&self.program, is_captured),
        }
    }
}
