//! Running the suite's own kernels.

use wavelane_core::{Argument, KernelSource};

use crate::array::Array;
use crate::context::Context;
use crate::failure::Verdict;
use crate::kernels::device;

/// An empty source, with work-groups that any device can run.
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
