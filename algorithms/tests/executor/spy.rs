//! A device that only notes what it is asked.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use wavelane_algorithms::DeviceBackend;
use wavelane_core::{
    Allocation, Argument, Device, DeviceInfo, Engine, Kernel, KernelSource, Owner, Queue, Result,
};

pub const MEMORY_BYTES: usize = 1 << 30;

/// Keeps the tests apart, since running out of memory empties every pool in the process.
pub fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

type Watcher = Box<dyn Fn(&str) + Send + Sync>;

/// What one card has been asked, through any of its queues.
#[derive(Default)]
pub struct Card {
    calls: Mutex<Vec<String>>,
    used_bytes: AtomicUsize,
    /// It is told of each call, once that is noted.
    watcher: Option<Watcher>,
}

impl Card {
    pub fn watched_by(watcher: impl Fn(&str) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { watcher: Some(Box::new(watcher)), ..Self::default() })
    }

    pub fn open(self: &Arc<Self>) -> Engine {
        let mut info = DeviceInfo::default();
        let limits = &mut info.capabilities;
        (limits.memory_bytes, limits.max_allocation_bytes) = (MEMORY_BYTES as u64, MEMORY_BYTES as u64);
        (limits.max_group_size, limits.local_memory_bytes, limits.compute_units) = (256, 32 << 10, 4);
        Engine::new(DeviceBackend::new(Spy { info, owner: Owner::unique(), card: self.clone() }))
    }

    /// The calls since this was last asked. A launch goes by its kernel's name.
    pub fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    pub fn used_bytes(&self) -> usize {
        self.used_bytes.load(Ordering::SeqCst)
    }

    fn note(&self, call: &str) -> Result<()> {
        self.calls.lock().unwrap().push(call.into());
        self.watcher.iter().for_each(|watcher| watcher(call));
        Ok(())
    }
}

struct Memory(Arc<Card>, usize);

impl Drop for Memory {
    fn drop(&mut self) {
        self.0.used_bytes.fetch_sub(self.1, Ordering::SeqCst);
        let _ = self.0.note("free");
    }
}

struct Spy {
    info: DeviceInfo,
    owner: Owner,
    card: Arc<Card>,
}

impl Queue for Spy {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn owner(&self) -> Owner {
        self.owner
    }

    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        if self.card.used_bytes() + bytes > MEMORY_BYTES {
            return Err(self.info.out_of_memory(bytes as u64));
        }
        self.card.used_bytes.fetch_add(bytes, Ordering::SeqCst);
        if bytes > 0 {
            self.card.note("allocate")?;
        }
        Ok(Allocation::new(self.owner, bytes, Memory(self.card.clone(), bytes)))
    }

    fn clear(&self, _: &Allocation) -> Result<()> {
        self.card.note("clear")
    }

    fn write(&self, _: &Allocation, _: usize, _: &[u8]) -> Result<()> {
        self.card.note("write")
    }

    fn read(&self, _: &Allocation, _: usize, _: &mut [u8]) -> Result<()> {
        self.card.note("read")
    }

    fn copy(&self, _: &Allocation, _: usize, _: &Allocation, _: usize, _: usize) -> Result<()> {
        self.card.note("copy")
    }

    fn synchronize(&self) -> Result<()> {
        self.card.note("wait")
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        work().map(|()| Duration::ZERO)
    }
}

// SAFETY: no kernel runs, so none can be misled.
unsafe impl Device for Spy {
    fn compile(&self, source: &KernelSource) -> Result<Kernel> {
        Ok(Kernel::new(self.owner, source, ()))
    }

    unsafe fn launch(&self, kernel: &Kernel, _: u32, _: &[Argument<'_>]) -> Result<()> {
        self.card.note(kernel.name())
    }
}
