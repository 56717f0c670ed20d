//! The backend's threads.

use std::ops::Range;
use std::thread::Builder;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use wavelane_core::{Activity, Error, Result};

use crate::profiler::{Profiler, Timed};

/// Elements that take longer to stream through than a thread takes to wake.
pub(crate) const GRAIN: usize = 1 << 16;

/// A pool of our own, whose threads never wait for a buffer's lock.
pub(crate) struct Workers {
    pool: ThreadPool,
    pub profiler: Profiler,
}

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        let pool =
            ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("wavelane-{index}"));
        pool.build().map(|pool| Self { pool, profiler: Profiler::default() }).map_err(|error| {
            Error::Unavailable {
                backend: "cpu".into(),
                reason: format!("{threads} threads could not be started: {error}"),
            }
        })
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Times an operation until the result is dropped.
    pub fn kernel(&self, name: &'static str) -> Timed<'_> {
        self.profiler.time(Activity::Kernel, name)
    }

    /// How many pieces to cut `work` elements' worth into: a few a thread, to even out their ends.
    pub fn pieces(&self, work: usize) -> usize {
        if self.threads() == 1 { 1 } else { (work / GRAIN).clamp(1, 4 * self.threads()) }
    }

    /// The results of `work` on each item, in order.
    pub fn map<I: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(I) -> R + Sync,
    ) -> Vec<R> {
        let mut items: Vec<I> = items.into_iter().collect();
        if items.len() <= 1 || self.threads() == 1 {
            return items.into_iter().map(work).collect();
        }
        let mut in_pool =
            || self.pool.install(|| std::mem::take(&mut items).into_par_iter().map(&work).collect());
        if rayon::current_thread_index().is_none() || self.pool.current_thread_index().is_some() {
            return in_pool();
        }
        // A thread of the caller's own pool would run the caller's other jobs while it waited,
        // and one of them might want a buffer that this call has locked.
        match std::thread::scope(|scope| {
            Builder::new().spawn_scoped(scope, in_pool).map(|thread| thread.join())
        }) {
            Ok(ended) => ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => items.into_iter().map(work).collect(),
        }
    }

    /// Calls `work` with the number and the bytes of each piece of `output`. This is not generic, so
    /// the threading is compiled once rather than for each operation.
    pub fn each_piece(&self, output: &mut [u8], bytes: usize, work: &(dyn Fn(usize, &mut [u8]) + Sync)) {
        self.map(output.chunks_mut(bytes).enumerate(), |(piece, output)| work(piece, output));
    }

    /// Calls `work` with the start and the elements of each run of `values`.
    pub fn each_run<T: Send>(&self, values: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
        if values.len() <= GRAIN {
            return work(0, values);
        }
        self.map(values.chunks_mut(GRAIN).enumerate(), |(number, run)| work(number * GRAIN, run));
    }

    /// Copies between slices of one length.
    pub fn copy(&self, from: &[u8], to: &mut [u8]) {
        const PIECE: usize = 4 << 20;
        self.each_piece(to, PIECE, &|piece, to| to.copy_from_slice(&from[piece * PIECE..][..to.len()]));
    }

    /// The results of `work` on consecutive ranges of `0..len`. They are the same ranges for any
    /// number of threads, so sums over them have the same bits.
    pub fn map_ranges<R: Send>(&self, len: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
        self.map((0..len).step_by(GRAIN).map(|start| start..len.min(start + GRAIN)), work)
    }
}
