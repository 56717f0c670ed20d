//! Makes threads take turns at the driver, once a driver that needs it is open.
//!
//! OpenCL requires drivers to be thread-safe, but Oclgrind is not.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use wavelane_driver_support::lock;

static REQUIRED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static HOLDS_TURN: Cell<bool> = const { Cell::new(false) };
}

/// From now on, every [`Turn`] excludes other threads.
pub(crate) fn require() {
    REQUIRED.store(true, Ordering::SeqCst);
}

/// This thread's turn. One may be taken during another.
pub(crate) struct Turn(Option<MutexGuard<'static, ()>>);

impl Turn {
    pub(crate) fn take() -> Self {
        static DRIVER: Mutex<()> = Mutex::new(());
        Self((REQUIRED.load(Ordering::SeqCst) && !HOLDS_TURN.replace(true)).then(|| lock(&DRIVER)))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.0.is_some() {
            HOLDS_TURN.set(false);
        }
    }
}
