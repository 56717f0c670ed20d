//! Every declared kernel: to compile ahead, or to try a compiler on with no card at hand.

use std::collections::HashSet;
use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use wavelane_core::{DeviceInfo, ElementType, KernelSource, Result, ScalarType};

use crate::kernel::Kernels;
use crate::kernel::cache::Listing;
use crate::lock::lock;
use crate::statistics::{self, along, quantiles, segments};
use crate::tuning::Machine;
use crate::{arrays, dft, expr, extrema, float_eq, lines, primitives, sort};

/// Each module's `KERNELS`. One that is left out is dead code, which the linter refuses.
const MODULES: &[&[Listing]] = &[
    along::count::KERNELS,
    along::quantiles::KERNELS,
    along::reduce::KERNELS,
    arrays::copy::KERNELS,
    arrays::fill::KERNELS,
    dft::chirp::KERNELS,
    dft::kernel::KERNELS,
    dft::lines::kernels::KERNELS,
    expr::evaluate::KERNELS,
    extrema::kernel::KERNELS,
    float_eq::each::KERNELS,
    float_eq::kernels::KERNELS,
    lines::cumsum::KERNELS,
    lines::gather::KERNELS,
    lines::sort::KERNELS,
    lines::top_k::KERNELS,
    primitives::constants::KERNELS,
    quantiles::brackets::KERNELS,
    quantiles::filter::KERNELS,
    quantiles::tally::KERNELS,
    quantiles::radix_select::KERNELS,
    quantiles::sorted::KERNELS,
    segments::KERNELS,
    segments::select::KERNELS,
    sort::enumeration::KERNELS,
    sort::on_chip::KERNELS,
    sort::sweeps::kernels::KERNELS,
    statistics::histogram::KERNELS,
    statistics::lone::KERNELS,
    statistics::moments::KERNELS,
    statistics::outright::KERNELS,
    statistics::summary::KERNELS,
];

fn listings() -> impl Iterator<Item = &'static Listing> {
    MODULES.iter().copied().flatten()
}

/// One or more variants of each of Wavelane's kernels, as they would be built for `device`.
///
/// With these, a compiler or a new dialect can be tried with no card at hand. They change between releases.
///
/// # Errors
///
/// [`Error::WrongType`](wavelane_core::Error::WrongType) if a kernel lists a type that it has no code for.
pub fn representative_kernels(device: &DeviceInfo) -> Result<Vec<KernelSource>> {
    use {ElementType::*, ScalarType::*};
    let machine = Machine::new(device, device.capabilities.clone());
    let mut elements = vec![Scalar(F32), Scalar(F64), Scalar(I64), Complex(F32)];
    elements.retain(|&element| device.require(element).is_ok());
    let mut sources =
        listings().flat_map(|listing| (listing.sources)(&elements, &machine)).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    sources.retain(|source| seen.insert(source.clone()));
    Ok(sources)
}

/// Compiles the variants that work on `element` can need, on all cores.
pub(crate) fn precompile(kernels: &Kernels, element: ElementType) -> Result<()> {
    let declared = listings().flat_map(|listing| (listing.jobs)(element, &kernels.machine));
    let jobs = Mutex::new(Vec::from_iter(declared.chain(expr::evaluate::jobs(element, &kernels.machine))));
    let work = || std::iter::from_fn(|| lock(&jobs).pop()).try_for_each(|job| job(kernels));
    thread::scope(|scope| {
        // This thread works too, so the jobs get done even if no other will start.
        let others = 1..thread::available_parallelism().map_or(1, NonZero::get).min(16);
        let others: Vec<_> = others.flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        work().and(joined.collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_is_represented_and_takes_its_declared_parameters() {
        let mut device = DeviceInfo::default();
        let limits = &mut device.capabilities;
        (limits.max_group_size, limits.local_memory_bytes) = (256, 64 << 10);
        (limits.wave_operations, limits.wave_width, limits.fp64) = (true, 32, true);
        let machine = Machine::new(&device, device.capabilities.clone());
        for listing in listings() {
            let sources = (listing.sources)(&[ElementType::Scalar(ScalarType::F32)], &machine);
            assert!(!sources.is_empty());
            for source in sources.into_iter().map(Result::unwrap) {
                // A body that kernels share takes its name from a define.
                let text = &source.text;
                let name = if text.contains(&format!("#define ENTRY {}\n", source.entry)) {
                    "ENTRY"
                } else {
                    &source.entry
                };
                assert!(text.contains(&format!("KERNEL void {name}(PARAMETERS)")), "{}", source.entry);
            }
        }
    }
}
