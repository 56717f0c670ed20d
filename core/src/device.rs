//! The seam below the algorithms: a queue that also compiles and launches kernels.

use std::any::Any;
use std::fmt::{Display, Write};
use std::sync::Arc;

use crate::allocation::Owned;
use crate::error::at_most;
use crate::{Allocation, Capabilities, Error, Owner, Queue, Result, ScalarType};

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
    ///
    /// # Errors
    ///
    /// [`Error::Compile`] with the log, [`Error::InvalidArgument`] for a source that is no kernel, and
    /// [`Error::TooLarge`] if it does not fit the device.
    fn compile(&self, source: &KernelSource) -> Result<Kernel>;

    /// Queues `groups` groups of the kernel's group size, in one dimension. No groups is no work.
    /// Threads that launch one kernel at the same time must not see each other's arguments.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignResource`] for another device's kernel or memory, [`Error::TooLarge`] for too many groups,
    /// and the driver's failure.
    ///
    /// # Safety
    ///
    /// `arguments` must match the kernel's parameters in number, order and size, and with them
    /// the kernel must stay inside its allocations and its local memory.
    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()>;

    /// Opens another queue on the same device and context.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] by default, and otherwise the driver's failure.
    fn new_stream(&self) -> Result<Box<dyn Device>> {
        Err(self.info().unsupported("more than one stream"))
    }

    /// The driver's graph of `commands`, which runs them in order at each replay and not before.
    /// With `None`, the default, they are queued one by one.
    ///
    /// # Errors
    ///
    /// That of a command, or the driver's failure to make the graph.
    ///
    /// # Safety
    ///
    /// Each launch is as for [`launch`](Self::launch). The kernels and allocations must outlive the graph.
    unsafe fn build_graph(&self, commands: &[Command<'_>]) -> Result<Option<Box<dyn Replay>>> {
        let _ = commands;
        Ok(None)
    }

    /// Whether a host program is capturing this queue's work into a graph of its own, so that
    /// nothing may wait, allocate or free.
    ///
    /// # Errors
    ///
    /// The driver's failure.
    fn is_being_captured(&self) -> Result<bool> {
        Ok(false)
    }
}

/// Work that was prepared once, and can be queued any number of times.
pub trait Replay: Send + Sync {
    /// Queues all of it.
    ///
    /// # Errors
    ///
    /// The driver's failure.
    fn replay(&self) -> Result<()>;
}

/// One step of a graph: the call of the same name on [`Device`] or [`Queue`].
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each field is the parameter of its name")]
pub enum Command<'a> {
    Launch { kernel: &'a Kernel, groups: u32, arguments: Vec<Argument<'a>> },
    Copy { from: &'a Allocation, from_offset: usize, to: &'a Allocation, to_offset: usize, bytes: usize },
    Clear(&'a Allocation),
}

impl Command<'_> {
    /// Makes the call.
    ///
    /// # Errors
    ///
    /// Those of the call.
    ///
    /// # Safety
    ///
    /// A launch is as for [`Device::launch`].
    pub unsafe fn queue_on(&self, device: &dyn Device) -> Result<()> {
        match *self {
            // SAFETY: the caller vouches for the arguments.
            Self::Launch { kernel, groups, ref arguments } => unsafe {
                device.launch(kernel, groups, arguments)
            },
            Self::Copy { from, from_offset, to, to_offset, bytes } => {
                device.copy(from, from_offset, to, to_offset, bytes)
            }
            Self::Clear(allocation) => device.clear(allocation),
        }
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
    /// The precision that [`complex`](Self::complex) asked for. A backend has turned it into text by the
    /// time that its [`Device`] sees the source.
    pub complex: Option<ScalarType>,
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
            complex: None,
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

    /// Gives the kernel the types `real` and `cplx` in this precision, with the `complex_` functions, which
    /// give the bits that [`Complex`](crate::Complex) does. Compiling refuses any but `f32` and `f64`.
    #[must_use]
    pub fn complex(self, precision: ScalarType) -> Self {
        Self { complex: Some(precision), ..self }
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
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a group size of 0, and [`Error::TooLarge`] for a group or a pool past the
    /// limit.
    pub fn check(&self, device: &Capabilities) -> Result<()> {
        if self.group_size == 0 {
            return Err(Error::InvalidArgument(format!("kernel {} has a group size of 0", self.entry)));
        }
        at_most("the group size in threads", self.group_size.into(), device.max_group_size.into())?;
        at_most("a group's local memory in bytes", self.pool_bytes.into(), device.local_memory_bytes.into())
    }
}

/// A compiled kernel. Clones share it.
#[derive(Clone, Debug)]
pub struct Kernel(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    name: String,
    group_size: u32,
    handle: Owned,
}

impl Kernel {
    /// Wraps a device's own handle to the kernel compiled from `source`.
    pub fn new(owner: Owner, source: &KernelSource, handle: impl Any + Send + Sync) -> Self {
        let handle = Owned::new(owner, handle);
        Self(Arc::new(Compiled { name: source.entry.clone(), group_size: source.group_size, handle }))
    }

    /// Its entry point.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Threads in each group.
    pub fn group_size(&self) -> u32 {
        self.0.group_size
    }

    /// Whether the two are clones of one kernel.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The handle given to [`new`](Self::new), if `owner` compiled this kernel.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignResource`] if another did, or the handle is of another type.
    pub fn handle<H: Any>(&self, owner: Owner) -> Result<&H> {
        self.0.handle.get(owner)
    }

    /// Refuses a launch of more groups or threads than `device` allows.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`], with the limit.
    pub fn check_launch(&self, groups: u32, device: &Capabilities) -> Result<()> {
        at_most("a launch in groups", groups.into(), device.max_groups.into())?;
        at_most(
            "a launch in threads",
            u128::from(groups) * u128::from(self.group_size()),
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
