//! Short tables that travel as a kernel's arguments. Unlike an upload, that never waits, and can be replayed.

use bytemuck::{Pod, Zeroable};
use wavelane_core::Result;

use crate::kernel::{Kernels, Ptr, SliceMut, blank, kernels, shared};
use crate::program::Program;

/// With 64, rusticl crashes on the kernel.
pub(crate) const WORDS: usize = 32;

shared! {
    #[derive(Pod, Zeroable)]
    pub(crate) struct Words {
        at: [u64; WORDS],
    }
}

impl Words {
    /// `values`, which are few enough, and then zeros.
    pub(crate) fn of(values: &[u64]) -> Self {
        Self { at: std::array::from_fn(|place| values.get(place).copied().unwrap_or(0)) }
    }
}

kernels! {
    kernel store_constants: StoreConstants<()> {
        words: Words,
        count: u32,
        table: SliceMut<u64>,
    }
    source = |_, _| Ok(blank(1).define("WORDS", WORDS).include(include_str!("constants.h")));
    variants = |element, _| (element.components() == 1).then_some(());
}

/// Scratch that holds `values`.
pub(crate) fn table(program: &mut Program, kernels: &Kernels, values: &[u64]) -> Result<Ptr<u64>> {
    let (kernel, start) = (kernels.get(&())?, program.scratch(values.len() as u64));
    for (first, chunk) in (0..).step_by(WORDS).zip(values.chunks(WORDS)) {
        let words = Words::of(chunk);
        let table = start.slice(first, chunk.len() as u64);
        // SAFETY: the scratch has room for every chunk.
        unsafe { program.launch(&kernel, 1, StoreConstants { words, count: chunk.len() as u32, table }) };
    }
    Ok(start.read_only())
}
