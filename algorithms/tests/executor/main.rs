//! What the executor asks of a device, seen by one that runs nothing.

mod pool;
mod programs;
mod spy;
mod traces;
