//! One device's compiled kernels, and the list from which they are compiled ahead.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use wavelane_core::{ElementType, Error, Kernel, KernelSource, Result};

use super::declaration::{Compiled, Declaration};
use crate::lock::lock;
use crate::tuning::Machine;

/// Past this many, a map is emptied. Plans and graphs keep the kernels that they use.
const KEPT_KERNELS: usize = 512;

/// Marks the one refusal that planning again can mend.
const GROUP_SIZE: &str = "a compiled kernel's group size in threads";

/// Filled once, so that threads that want one kernel wait for a single compilation.
type Slot = Arc<Mutex<Option<Kernel>>>;
type Compiler = dyn Fn(&KernelSource) -> Result<Kernel> + Send + Sync;

/// All the bytes that a value hashes, which tell it from every other of its type.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint(Vec<u8>);

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("it only collects")
    }
}

/// All that a planner has of a device: its limits and tuning, and its kernels. It cannot queue work.
pub(crate) struct Kernels {
    pub(crate) machine: Machine,
    compiler: Box<Compiler>,
    by_source: Mutex<HashMap<KernelSource, Slot>>,
    /// Spares a warm call the assembling and hashing of its source.
    by_variant: Mutex<HashMap<(TypeId, Fingerprint), Kernel>>,
}

impl Kernels {
    pub(crate) fn new(machine: Machine, compiler: Box<Compiler>) -> Self {
        Self { machine, compiler, by_source: Mutex::default(), by_variant: Mutex::default() }
    }

    /// This variant, with the largest groups that its registers allow.
    pub(crate) fn get<K: Declaration>(&self, variant: &K::Variant) -> Result<Compiled<K>> {
        let mut name = (TypeId::of::<K>(), Fingerprint(Vec::with_capacity(128)));
        variant.hash(&mut name.1);
        if let Some(kernel) = lock(&self.by_variant).get(&name) {
            return Ok(Compiled::new(kernel.clone(), &self.machine));
        }
        let compiled = self.fitting(|machine| self.compile::<K>(variant, machine))?;
        let mut by_variant = lock(&self.by_variant);
        let unloaded = (by_variant.len() >= KEPT_KERNELS).then(|| std::mem::take(&mut *by_variant));
        by_variant.insert(name, compiled.kernel.clone());
        // Unloading waits for the device, so the lock goes first.
        drop((by_variant, unloaded));
        Ok(compiled)
    }

    /// This variant, for a `machine` that [`fitting`](Self::fitting) has given.
    pub(crate) fn compile<K: Declaration>(
        &self,
        variant: &K::Variant,
        machine: &Machine,
    ) -> Result<Compiled<K>> {
        let source = K::source(variant, machine)?;
        let mut slots = lock(&self.by_source);
        let unloaded = (slots.len() >= KEPT_KERNELS).then(|| std::mem::take(&mut *slots));
        let slot = slots.entry(source.clone()).or_default().clone();
        drop((slots, unloaded));

        let mut slot = lock(&slot);
        let kernel =
            slot.take().map_or_else(|| (self.compiler)(&source), Ok).map_err(|error| match error {
                Error::TooLarge { needed, limit, .. } if needed == source.group_size.into() => {
                    Error::TooLarge { what: GROUP_SIZE, needed, limit }
                }
                other => other,
            })?;
        Ok(Compiled::new(slot.insert(kernel).clone(), machine))
    }

    /// Calls `build` with the machine, and again with smaller groups for as long as the compiler finds
    /// that a kernel's registers do not allow the size chosen.
    pub(crate) fn fitting<T>(&self, build: impl Fn(&Machine) -> Result<T>) -> Result<T> {
        let mut machine = self.machine.clone();
        loop {
            match build(&machine) {
                Err(Error::TooLarge { what: GROUP_SIZE, limit, .. })
                    if (1..machine.max_group_size.into()).contains(&limit) =>
                {
                    machine.capabilities.max_group_size = limit as u32;
                }
                outcome => return outcome,
            }
        }
    }
}

/// Compiles one variant.
pub(crate) type Job = Box<dyn FnOnce(&Kernels) -> Result<()> + Send>;

/// One kernel's entry in the catalogue.
pub(crate) struct Listing {
    pub(crate) jobs: fn(ElementType, &Machine) -> Vec<Job>,
    /// The variants for these elements, and the samples.
    pub(crate) sources: fn(&[ElementType], &Machine) -> Vec<Result<KernelSource>>,
}

impl Listing {
    pub(crate) const fn of<K: Declaration>() -> Self {
        Self {
            jobs: |element, machine| {
                let job =
                    |variant| Box::new(move |kernels: &Kernels| kernels.get::<K>(&variant).map(drop)) as Job;
                K::variants(element, machine).into_iter().map(job).collect()
            },
            sources: |elements, machine| {
                let variants = elements.iter().flat_map(|&element| K::variants(element, machine));
                variants.chain(K::samples(machine)).map(|variant| K::source(&variant, machine)).collect()
            },
        }
    }
}
