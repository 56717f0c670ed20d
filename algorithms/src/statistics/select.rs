//! Exact quartiles by radix selection: one read of the data for each digit, and no sort.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Capabilities, KernelSource, RawView, Result, ScalarType};

use crate::runtime::Runtime;
use crate::scan::{SCAN, Tiling, rank};

const TARGETS: u32 = 3;
/// Three digits then cover an f32, in 24 KiB of bins.
const WIDEST_DIGIT: u32 = 11;

/// `Target` in `selection.h`, once all its bits are known.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Target {
    /// The rank of the value at the quartile's lower position.
    pub(super) rank: u64,
    before: u64,
    among: u64,
}

impl Target {
    /// Whether the next value in sorted order is the same.
    pub(super) fn repeats(self) -> bool {
        self.before + 1 < self.among
    }
}

/// The start of `Selection` in `selection.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Selection {
    /// Values that are not NaN. With none, the targets mean nothing.
    pub(super) count: u64,
    pub(super) targets: [Target; TARGETS as usize],
}

/// `Digit` in `selection.h`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Digit {
    below: u32,
    bits: u32,
}

fn digit_bits(device: &Capabilities) -> u32 {
    (device.local_memory_bytes / (4 * TARGETS)).max(2).ilog2().min(WIDEST_DIGIT)
}

/// Large groups, because each adds all its bins to the global ones.
fn tiling(scalar: ScalarType) -> Tiling {
    Tiling { group_size: 512, ..Tiling::wide(scalar.size()) }
}

fn include_selection(source: KernelSource, scalar: ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(source, scalar)
        .define("DIGIT_BITS", digit_bits(device))
        .include(include_str!("selection.h"))
}

pub(crate) fn count_source<const FIRST_DIGIT: bool>(
    scalar: ScalarType,
    device: &Capabilities,
) -> KernelSource {
    let mut source = include_selection(tiling(scalar).source("count_digits", device), scalar, device);
    source.pool_bytes = (4 * if FIRST_DIGIT { 1 } else { TARGETS }) << digit_bits(device);
    source
        .define("FIRST_DIGIT", u8::from(FIRST_DIGIT))
        .include(include_str!("count_visitor.h"))
        .include(SCAN)
        .include(include_str!("count_kernel.h"))
}

pub(crate) fn choose_source(scalar: ScalarType, device: &Capabilities) -> KernelSource {
    let group_size = 1 << device.max_group_size.clamp(1, 128).ilog2().min(digit_bits(device));
    include_selection(KernelSource::new("choose_digits", group_size), scalar, device)
        .include(include_str!("choose_kernel.h"))
}

/// Selects the quartiles of a view that is not empty, and waits for them.
pub(super) fn quartiles(runtime: &Runtime, input: &RawView) -> Result<Selection> {
    let (scalar, device) = (input.element().scalar(), &runtime.capabilities);
    let count_first = runtime.kernel("count first digits", scalar, count_source::<true>)?;
    let count_later = runtime.kernel("count later digits", scalar, count_source::<false>)?;
    let choose = runtime.kernel("choose digits", scalar, choose_source)?;
    let selection =
        runtime.scratch(size_of::<Selection>() + ((8 * TARGETS as usize) << digit_bits(device)))?;
    let choose_digits = |digit: Digit| {
        // SAFETY: the arguments are those of `choose_kernel.h`, and the scratch holds a `Selection`.
        unsafe { runtime.device.launch(&choose, 1, &[Argument::Memory(&selection), Argument::value(&digit)]) }
    };

    choose_digits(Digit::default())?;
    let (mut unknown, mut count) = (8 * scalar.size() as u32, &count_first);
    let offset = input.offset() as u64;
    while unknown > 0 {
        let bits = digit_bits(device).min(unknown);
        unknown -= bits;
        let digit = Digit { below: unknown, bits };
        let sweep = tiling(scalar).fold(count, &[input], device);
        let arguments = [
            Argument::Memory(&selection),
            Argument::value(&digit),
            Argument::value(&sweep.extent),
            Argument::Memory(input.allocation()),
            Argument::value(&offset),
        ];
        // SAFETY: the arguments are those of `count_kernel.h`, the extent is the view's, and no
        // digit is wider than the bins allow.
        unsafe { runtime.device.launch(count, sweep.groups, &arguments) }?;
        choose_digits(digit)?;
        count = &count_later;
    }
    runtime.read(&selection)
}
