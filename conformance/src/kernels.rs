//! The suite's own kernels, each compiled once for a device.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wavelane_core::{Argument, Device, Engine, Error, Kernel, KernelSource};

use crate::Failure;
use crate::array::Array;
use crate::context::Context;
use crate::failure::Verdict;

type Slot = Arc<OnceLock<Result<Arc<Kernel>, Error>>>;

#[derive(Default)]
pub(crate) struct Kernels(Mutex<HashMap<KernelSource, Slot>>);

impl Kernels {
    pub fn compile(&self, engine: &Engine, source: &KernelSource) -> Verdict<Arc<Kernel>> {
        let device = device(engine)?;
        let slot =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(source.clone()).or_default().clone();
        Ok(slot.get_or_init(|| device.compile(source).map(Arc::new)).clone()?)
    }
}

pub(crate) fn device(engine: &Engine) -> Verdict<&dyn Device> {
    engine
        .backend()
        .device()
        .ok_or_else(|| Failure::Skipped("the backend offers no device to run kernels on".into()))
}

/// An empty source, with groups that any device can run.
pub(crate) fn source(context: &Context, entry: &str) -> KernelSource {
    KernelSource::new(entry, 1 << context.engine.info().capabilities.max_group_size.clamp(1, 64).ilog2())
}

/// Runs a thread for each of `count` items, and returns the output.
///
/// # Safety
///
/// The kernel's parameters must be a pointer and a `u64` offset for the input, the same for the
/// output, and then `count` and `choice` as `u32`. The arrays must hold that many of its items.
pub(crate) unsafe fn map(
    context: &Context,
    source: &KernelSource,
    [input, output]: [&Array; 2],
    count: usize,
    choice: u32,
) -> Verdict<Vec<u64>> {
    let (kernel, count) = (context.kernels.compile(context.engine, source)?, count as u32);
    let views = [input.view(), output.view()];
    let offsets = views.each_ref().map(|view| view.offset() as u64);
    let arguments = [
        Argument::Memory(views[0].allocation()),
        Argument::value(&offsets[0]),
        Argument::Memory(views[1].allocation()),
        Argument::value(&offsets[1]),
        Argument::value(&count),
        Argument::value(&choice),
    ];
    // SAFETY: the caller vouches for the parameters and the lengths.
    unsafe { device(context.engine)?.launch(&kernel, count.div_ceil(source.group_size), &arguments) }?;
    input.expect_unchanged()?;
    output.read()
}
