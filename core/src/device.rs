//! The seam below the algorithms: a queue that also compiles and launches kernels.

use std::any::Any;
use std::fmt::{Display, Write};

use crate::queue::Owned;
use crate::{Allocation, Capabilities, Error, Owner, Queue, Result};

/// A device that runs kernels. Whoever implements it gets every algorithm.
///
/// # Safety
///
/// The algorithms launch kernels that trust what the device says. An implementation must keep
/// the contracts of [`Queue`], report [`Capabilities`] that it really has, give each name of the
/// kernel dialect its documented meaning, and keep memory and kernels alive until the work
/// queued on them is done, even if their handles are dropped first.
pub unsafe trait Device: Queue {
    /// Compiles a kernel behind the dialect's prelude, with floating-point contraction off.
    ///
    /// If the compiled kernel cannot run with the source's group size, the error is
    /// [`Error::TooLarge`], whose limit is the largest group that it can run with.
    fn compile(&self, source: &KernelSource) -> Result<Kernel>;

    /// Queues `groups` groups of the kernel's group size, in one dimension. No groups is no work.
    /// Threads that launch one kernel at the same time must not see each other's arguments.
    ///
    /// # Safety
    ///
    /// `arguments` must match the kernel's parameters in number, order and size, and with them
    /// the kernel must stay inside its allocations and its local memory.
    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()>;

    /// Opens another queue on the same device and context.
    fn new_stream(&self) -> Result<Box<dyn Device>> {
        Err(self.info().unsupported("more than one stream"))
    }
}

/// One kernel in the neutral dialect, ready to follow a prelude.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct KernelSource {
    /// The name of the `KERNEL` function.
    pub entry: String,
    /// Defines and bodies, in the order that they were added.
    pub text: String,
    /// Threads in a group, which the kernel sees as `GROUP_SIZE`.
    pub group_size: u32,
    /// How many groups should fit one compute unit at once. A hint that limits registers.
    pub resident_groups: u32,
    /// The size of the kernel's `LOCAL_POOL`, the only local array that may pass 16 KiB.
    pub pool_bytes: u32,
    /// Leaves contraction, subnormals and the rounding of division and square root as the
    /// device's compiler has them by default, in place of the dialect's rules.
    pub default_arithmetic: bool,
}

impl KernelSource {
    /// An empty source for the kernel named `entry`.
    pub fn new(entry: impl Into<String>, group_size: u32) -> Self {
        Self {
            entry: entry.into(),
            text: String::new(),
            group_size,
            resident_groups: 1,
            pool_bytes: 0,
            default_arithmetic: false,
        }
    }

    /// Appends `#define name value`.
    #[must_use]
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "#define {name} {value}");
        self
    }

    /// Appends source text.
    #[must_use]
    pub fn include(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self.text.push('\n');
        self
    }

    /// The defines that every dialect puts before its prelude.
    pub fn preamble(&self, device: &Capabilities) -> String {
        [
            ("GROUP_SIZE", self.group_size),
            ("RESIDENT_GROUPS", self.resident_groups),
            ("POOL_BYTES", self.pool_bytes),
            ("HAS_FP64", device.fp64.into()),
            ("HAS_WAVE_OPERATIONS", device.wave_operations.into()),
            ("WAVE_WIDTH", device.wave_width),
        ]
        .map(|(name, value)| format!("#define {name} {value}\n"))
        .concat()
    }

    /// Refuses a kernel that asks for more than `device` has.
    pub fn check(&self, device: &Capabilities) -> Result<()> {
        if self.group_size == 0 {
            return Err(Error::InvalidArgument(format!("kernel {} has a group size of 0", self.entry)));
        }
        at_most("the group size in threads", self.group_size.into(), device.max_group_size.into())?;
        at_most("a group's local memory in bytes", self.pool_bytes.into(), device.local_memory_bytes.into())
    }
}

/// Refuses a quantity that is past its limit.
pub(crate) fn at_most(what: &'static str, needed: u128, limit: u128) -> Result<()> {
    if needed > limit {
        return Err(Error::TooLarge { what, needed, limit });
    }
    Ok(())
}

/// A compiled kernel.
#[derive(Debug)]
pub struct Kernel {
    name: String,
    group_size: u32,
    handle: Owned,
}

impl Kernel {
    /// Wraps a device's own handle to the kernel compiled from `source`.
    pub fn new(owner: Owner, source: &KernelSource, handle: impl Any + Send + Sync) -> Self {
        Self { name: source.entry.clone(), group_size: source.group_size, handle: Owned::new(owner, handle) }
    }

    /// Its entry point.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Threads in each group.
    pub fn group_size(&self) -> u32 {
        self.group_size
    }

    /// The handle given to [`new`](Self::new), if `owner` compiled this kernel.
    pub fn handle<H: Any>(&self, owner: Owner) -> Result<&H> {
        self.handle.get(owner)
    }

    /// Refuses a launch of more groups or threads than `device` allows.
    pub fn check_launch(&self, groups: u32, device: &Capabilities) -> Result<()> {
        at_most("a launch in groups", groups.into(), device.max_groups.into())?;
        at_most(
            "a launch in threads",
            u128::from(groups) * u128::from(self.group_size),
            device.max_threads.into(),
        )
    }
}

/// One argument of a launch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// A `GLOBAL` pointer to the start of an allocation; null if the allocation is empty.
    /// OpenCL cannot offset a buffer, so offsets travel as values.
    Memory(&'a Allocation),
    /// A number, or a struct of numbers, passed by value.
    Value(&'a [u8]),
}

impl<'a> Argument<'a> {
    /// Passes `value` by value.
    pub fn value<T: bytemuck::NoUninit>(value: &'a T) -> Self {
        Self::Value(bytemuck::bytes_of(value))
    }
}
