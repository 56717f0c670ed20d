//! Large transfers of ordinary memory, through page-locked chunks.
//!
//! One core copies more slowly than the bus carries. So several threads each fill one chunk while the
//! device takes their other.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use wavelane_core::{Allocation, DeviceKind, Error, HostMemory, Marker, Result};

use super::stream::Stream;
use crate::lock::lock;

const CHUNK_BYTES: usize = 1 << 20;
/// Smaller transfers end before the threads would have paid for their starting.
const LEAST_BYTES: usize = 16 * CHUNK_BYTES;
const MOST_THREADS: usize = 8;

/// Where each of the callers' page-locked buffers starts and ends, in the whole process.
static PINNED: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// A caller's page-locked memory, whose transfers need no staging.
pub(crate) struct Listed(Box<dyn HostMemory>);

impl Listed {
    pub(crate) fn new(memory: Box<dyn HostMemory>) -> Self {
        let range = memory.bytes().as_ptr_range();
        lock(&PINNED).insert(range.start.addr(), range.end.addr());
        Self(memory)
    }
}

// SAFETY: it gives what the memory inside it does.
unsafe impl HostMemory for Listed {
    fn bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        self.0.bytes_mut()
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        lock(&PINNED).remove(&self.0.bytes().as_ptr().addr());
    }
}

/// One thread's two chunks.
type Lane = Box<dyn HostMemory>;
/// A thread's run of the data, and where it starts on the device.
type Share<D> = (usize, D);

#[derive(Default)]
pub(crate) struct Staging(Mutex<Vec<Lane>>);

impl Staging {
    pub(crate) fn trim(&self) {
        lock(&self.0).clear();
    }

    /// A lane for each thread, or none if `data` is better sent as it is. A transfer that does not fit is
    /// left to the queue, which refuses it whole.
    fn lanes(&self, queue: &Stream, memory: &Allocation, offset: usize, data: &[u8]) -> Vec<Lane> {
        let fits = offset.checked_add(data.len()).is_some_and(|end| end <= memory.bytes());
        let start = data.as_ptr().addr();
        let is_pinned = || lock(&PINNED).range(..=start).next_back().is_some_and(|(_, &end)| start < end);
        if !fits || data.len() < LEAST_BYTES || queue.info().kind == DeviceKind::Cpu || is_pinned() {
            return Vec::new();
        }
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
        let mut lanes = std::mem::take(&mut *lock(&self.0));
        // With no page-locked memory to be had, fewer threads serve, or the driver's own copy.
        lanes.extend((lanes.len()..threads).map_while(|_| queue.allocate_host(2 * CHUNK_BYTES).ok()));
        lanes
    }

    /// Runs `work` on each share in a thread of its own, and keeps the lanes for the next transfer.
    fn run<D: Send>(
        &self,
        queue: &Stream,
        mut lanes: Vec<Lane>,
        shares: impl Iterator<Item = Share<D>>,
        work: impl Fn(&mut [u8], Share<D>) -> Result<()> + Sync,
    ) -> Result<()> {
        let outcome = thread::scope(|scope| {
            let start = |(lane, share): (_, Share<D>)| {
                let (chunks, work) = (HostMemory::bytes_mut(lane), &work);
                thread::Builder::new().spawn_scoped(scope, move || work(chunks, share))
            };
            let threads: Vec<_> = lanes.iter_mut().map(|lane| &mut **lane).zip(shares).map(start).collect();
            let no_thread = |_| Error::OutOfMemory { device: "the host".into(), needed: 0 };
            threads.into_iter().try_for_each(|thread| {
                thread.map_err(no_thread)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        // After a failure a transfer may still be running, and freeing page-locked memory waits for it.
        outcome.and(queue.synchronize())?;
        *lock(&self.0) = lanes;
        Ok(())
    }

    pub(super) fn write(&self, queue: &Stream, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        let lanes = self.lanes(queue, to, offset, data);
        if lanes.is_empty() {
            return queue.write(to, offset, data);
        }
        let share = data.len().div_ceil(lanes.len()).next_multiple_of(CHUNK_BYTES);
        self.run(queue, lanes, (offset..).step_by(share).zip(data.chunks(share)), |lane, (start, data)| {
            let mut sent: [Option<Box<dyn Marker>>; 2] = [None, None];
            for (number, piece) in data.chunks(CHUNK_BYTES).enumerate() {
                sent[number % 2].take().map_or(Ok(()), |marker| marker.wait())?;
                let chunk = &mut lane[number % 2 * CHUNK_BYTES..][..piece.len()];
                chunk.copy_from_slice(piece);
                // SAFETY: the chunk is not touched again before its marker, nor freed before the queue is done.
                unsafe { queue.write_async(to, start + number * CHUNK_BYTES, chunk) }?;
                sent[number % 2] = Some(queue.marker()?);
            }
            Ok(())
        })
    }

    pub(super) fn read(
        &self,
        queue: &Stream,
        from: &Allocation,
        offset: usize,
        data: &mut [u8],
    ) -> Result<()> {
        let lanes = self.lanes(queue, from, offset, data);
        if lanes.is_empty() {
            return queue.read(from, offset, data);
        }
        let share = data.len().div_ceil(lanes.len()).next_multiple_of(CHUNK_BYTES);
        self.run(
            queue,
            lanes,
            (offset..).step_by(share).zip(data.chunks_mut(share)),
            |lane, (start, data)| {
                let (mut filling, mut filled) = lane.split_at_mut(CHUNK_BYTES);
                let mut awaited: Option<(Box<dyn Marker>, &mut [u8])> = None;
                for (number, piece) in data.chunks_mut(CHUNK_BYTES).map(Some).chain([None]).enumerate() {
                    let ask = |piece: &mut [u8]| {
                        // SAFETY: the chunk is not touched before its marker, nor freed before the queue is done.
                        unsafe {
                            queue.read_async(from, start + number * CHUNK_BYTES, &mut filling[..piece.len()])
                        }?;
                        queue.marker()
                    };
                    let asked =
                        piece.map(|piece| { ask }(piece).map(|marker| (marker, piece))).transpose()?;
                    if let Some((marker, piece)) = std::mem::replace(&mut awaited, asked) {
                        marker.wait()?;
                        piece.copy_from_slice(&filled[..piece.len()]);
                    }
                    std::mem::swap(&mut filling, &mut filled);
                }
                Ok(())
            },
        )
    }
}
