//! What a declared kernel is to the rest of the crate.

use std::hash::Hash;
use std::marker::PhantomData;

use wavelane_core::{ElementType, Kernel, KernelSource, Result};

use super::arguments::Parameter;
use super::header::{Field, Header};
use super::source::with_prefix;
use crate::tuning::Machine;

/// The arguments of one kernel, and all else that `kernels!` was told of it.
pub(crate) trait Declaration: Parameter + 'static {
    /// All that its source depends on, besides the machine. The hash must tell every two sources apart.
    type Variant: Hash + Send + 'static;
    const ENTRY: &str;

    /// Its source, less the parameters and their types.
    fn body(variant: &Self::Variant, machine: &Machine) -> Result<KernelSource>;

    /// The variants that work on this element can need.
    fn variants(element: ElementType, machine: &Machine) -> Vec<Self::Variant>;

    /// Further variants that a compiler should be tried on.
    fn samples(_machine: &Machine) -> Vec<Self::Variant> {
        Vec::new()
    }

    fn source(variant: &Self::Variant, machine: &Machine) -> Result<KernelSource> {
        let (mut source, mut header) = (Self::body(variant, machine)?, Header::default());
        Self::declare(&Field::default(), &mut header);
        if source.entry.is_empty() {
            source.entry = Self::ENTRY.into();
        }
        with_prefix(source, &header.text())
    }
}

/// A variant of the kernel `K`, ready to launch.
pub(crate) struct Compiled<K> {
    pub(crate) kernel: Kernel,
    most_groups: u64,
    arguments: PhantomData<fn(K)>,
}

impl<K> Clone for Compiled<K> {
    fn clone(&self) -> Self {
        Self { kernel: self.kernel.clone(), ..*self }
    }
}

impl<K> Compiled<K> {
    pub(super) fn new(kernel: Kernel, machine: &Machine) -> Self {
        let most_groups =
            (machine.max_threads / u64::from(kernel.group_size())).min(machine.max_groups.into());
        Self { kernel, most_groups, arguments: PhantomData }
    }

    pub(crate) fn group_size(&self) -> u32 {
        self.kernel.group_size()
    }

    /// A group for each of `pieces`, as far as the device allows. The kernel must stride over the rest.
    pub(crate) fn groups_for(&self, pieces: u64) -> u32 {
        pieces.min(self.most_groups) as u32
    }

    /// The groups that give each thread `depth` of `len` items.
    pub(crate) fn tiles(&self, len: u64, depth: u32) -> u64 {
        len.div_ceil((depth * self.group_size()).into())
    }
}
