//! What a host program relies on, on the device that `WAVELANE_DEVICE` names, or else the CPU.

mod native;
mod service;
mod spans;
mod transfers;

fn open() -> wavelane::Engine {
    wavelane::open(&std::env::var("WAVELANE_DEVICE").unwrap_or("cpu".into()))
        .expect("the device does not open")
}
