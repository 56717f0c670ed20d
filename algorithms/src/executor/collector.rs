//! Gathers the programs that this thread submits while it builds a graph.

use std::cell::RefCell;

use wavelane_core::Result;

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

/// All that `calls` submit, joined into one program. None of it is queued.
pub(super) fn program_of(calls: &dyn Fn() -> Result<()>) -> Result<Program> {
    let _collecting = Collecting;
    COLLECTED.set(Some(Program::default()));
    calls()?;
    Ok(COLLECTED.take().unwrap_or_default())
}
