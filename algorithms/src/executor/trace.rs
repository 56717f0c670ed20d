//! Watches what this thread queues, so that it can be queued again on other memory.

use std::cell::RefCell;
use std::sync::Arc;

use wavelane_core::{Error, NativeMemory, Owner, Queue, Result, Trace};

use super::Executor;
use crate::program::{Memory, Program};

/// What one executor has been asked since the watch began.
struct Watch {
    owner: Owner,
    program: Program,
    /// Each address, and its bytes.
    wrapped: Vec<(usize, usize)>,
    is_spoilt: bool,
}

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// Ends the watch, even after a panic.
struct Watching;

impl Drop for Watching {
    fn drop(&mut self) {
        WATCH.take();
    }
}

struct Wrapped {
    /// Where the program has it, unless it went unused.
    id: Option<usize>,
    address: usize,
    bytes: usize,
}

struct Traced {
    program: Program,
    wrapped: Vec<Wrapped>,
    executor: Arc<Executor>,
}

fn pointer_to(address: usize) -> NativeMemory {
    NativeMemory::Pointer(std::ptr::with_exposed_provenance_mut(address))
}

impl Executor {
    pub(crate) fn trace_of(self: &Arc<Self>, calls: &mut dyn FnMut()) -> Option<Box<dyn Trace>> {
        if WATCH.with_borrow(Option::is_some) {
            calls();
            return None;
        }
        let _watching = Watching;
        WATCH.set(Some(Watch {
            owner: self.owner(),
            program: Program::default(),
            wrapped: Vec::new(),
            is_spoilt: false,
        }));
        calls();
        let Watch { mut program, wrapped, .. } =
            WATCH.take().filter(|watch| !watch.is_spoilt && !watch.program.steps.is_empty())?;
        let null = self.null().ok()?;
        let take_out = |(address, bytes)| {
            let is_it = |memory: &Memory| {
                matches!(memory, Memory::Given(given) if given.bytes() == bytes && !given.is_lent()
                    && self.native_memory(given, 0) == Ok(pointer_to(address)))
            };
            let id = program.memories.iter().position(is_it);
            if let Some(id) = id {
                program.memories[id] = Memory::Given(null.clone());
            }
            Wrapped { id, address, bytes }
        };
        let wrapped = wrapped.into_iter().map(take_out).collect();
        Some(Box::new(Traced { program, wrapped, executor: self.clone() }))
    }

    fn watched(&self, note: impl FnOnce(&mut Watch)) -> bool {
        WATCH.with_borrow_mut(|watch| {
            watch.as_mut().filter(|watch| watch.owner == self.owner()).map(note).is_some()
        })
    }

    pub(super) fn is_traced(&self) -> bool {
        self.watched(|_| ())
    }

    /// Before its scratch is provided.
    pub(super) fn trace_program(&self, program: &Program) {
        self.watched(|watch| watch.program.append(program.clone()));
    }

    pub(super) fn trace_wrapping(&self, start: NativeMemory, bytes: usize) {
        self.watched(|watch| match start {
            // The same memory twice could not be told apart in the program.
            NativeMemory::Pointer(address) if !watch.wrapped.contains(&(address.addr(), bytes)) => {
                watch.wrapped.push((address.expose_provenance(), bytes))
            }
            _ => watch.is_spoilt = true,
        });
    }

    /// For what a program cannot repeat.
    pub(super) fn spoil_trace(&self) {
        self.watched(|watch| watch.is_spoilt = true);
    }
}

impl Trace for Traced {
    fn wrapped(&self) -> usize {
        self.wrapped.len()
    }

    fn kept_bytes(&self) -> u64 {
        let bytes = |memory: &Memory| if let Memory::Given(kept) = memory { kept.bytes() as u64 } else { 0 };
        self.program.memories.iter().map(bytes).sum()
    }

    unsafe fn queue(&self, shifts: &[isize]) -> Result<()> {
        // The planners chose their loads by where each view lay in 16 bytes.
        if shifts.len() != self.wrapped.len() || shifts.iter().any(|shift| shift % 16 != 0) {
            let count = self.wrapped.len();
            return Err(Error::InvalidArgument(format!(
                "a trace needs {count} multiples of 16, not {shifts:?}"
            )));
        }
        let mut program = self.program.clone();
        for (&Wrapped { id, address, bytes }, &shift) in self.wrapped.iter().zip(shifts) {
            let Some(id) = id else { continue };
            let start = pointer_to(address.wrapping_add_signed(shift));
            // SAFETY: the caller vouches for the moved memory.
            program.memories[id] = Memory::Given(unsafe { self.executor.wrap(start, bytes) }?);
        }
        self.executor.submit(program)
    }
}
