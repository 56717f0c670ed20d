//! Joins the programs of several calls into one, and replays that.

use std::sync::Arc;

use wavelane_core::{Replay, Result};

use super::pool::Term;
use super::{Executor, collector};
use crate::program::Program;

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
        let mut program = collector::program_of(calls)?;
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
        self.executor.spoil_trace();
        match &self.native {
            // One graph cannot be launched into another's capture, and a profile wants each step.
            Some(native) if !is_captured && !stream.profiler.is_recording() => stream.replay(&**native),
            _ => self.executor.queue_whole(&self.program, is_captured),
        }
    }
}
