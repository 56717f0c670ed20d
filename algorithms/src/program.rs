//! What a planner returns: launches, and the memory that they need, as plain data.

use wavelane_core::{Allocation, Argument, Command, Kernel, RawView};

use crate::kernel::arguments::{Arguments, Bound, MemoryId, Pointer};
use crate::kernel::declaration::Declaration;
use crate::kernel::{Any, Compiled, Ptr, PtrMut, Slice, SliceMut};

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub(crate) memories: Vec<Memory>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone)]
pub(crate) enum Memory {
    /// A caller's buffer, a table, or scratch that the executor has provided.
    Given(Allocation),
    /// It holds whatever earlier work left there. Once it `is_spare`, later steps may have it for something else.
    Scratch { bytes: usize, is_spare: bool },
}

#[derive(Clone)]
pub(crate) enum Step {
    Launch { kernel: Kernel, groups: u32, arguments: Arguments },
    Copy { from: (MemoryId, usize), to: (MemoryId, usize), bytes: usize },
    Clear(MemoryId),
}

impl Program {
    /// The start of `allocation`. Clones of one allocation get equal pointers.
    pub(crate) fn bind<T, const WRITABLE: bool>(&mut self, allocation: &Allocation) -> Pointer<T, WRITABLE> {
        let is_it = |memory: &Memory| matches!(memory, Memory::Given(known) if known.is_same(allocation));
        let known = self.memories.iter().position(is_it);
        Pointer::new(known.or_else(|| self.add(Memory::Given(allocation.clone()))))
    }

    pub(crate) fn input<T>(&mut self, view: &RawView) -> Slice<T> {
        self.output(view).read_only()
    }

    pub(crate) fn output<T>(&mut self, view: &RawView) -> SliceMut<T> {
        self.bind(view.allocation()).slice(view.offset() as u64, view.len() as u64)
    }

    /// Room for `count` values.
    pub(crate) fn scratch<T>(&mut self, count: u64) -> PtrMut<T> {
        self.scratch_elements(size_of::<T>(), count).base.cast()
    }

    /// Room for `count` values, all zero.
    pub(crate) fn zeros<T>(&mut self, count: u64) -> PtrMut<T> {
        // Never a spare, which could be far larger and is cleared whole.
        let memory =
            self.add(Memory::Scratch { bytes: padded(size_of::<T>() * count as usize), is_spare: false });
        self.steps.push(Step::Clear(memory));
        Pointer::new(memory)
    }

    /// Room for `len` elements of `size` bytes.
    pub(crate) fn scratch_elements(&mut self, size: usize, len: u64) -> SliceMut<Any> {
        let needed = padded(size * len as usize);
        let spares = self.memories.iter().enumerate().filter_map(|(id, memory)| match *memory {
            Memory::Scratch { bytes, is_spare: true } if bytes >= needed => Some((bytes, id)),
            _ => None,
        });
        let memory = match spares.min() {
            Some((bytes, id)) => {
                self.memories[id] = Memory::Scratch { bytes, is_spare: false };
                Some(id)
            }
            None => self.add(Memory::Scratch { bytes: needed, is_spare: false }),
        };
        Pointer::new(memory).slice(0, len)
    }

    /// Runs `plan`, whose scratch is spare afterwards.
    pub(crate) fn scope<R>(&mut self, plan: impl FnOnce(&mut Self) -> R) -> R {
        let in_use = |memory: &Memory| matches!(memory, Memory::Scratch { is_spare: false, .. });
        let outer: Vec<bool> = self.memories.iter().map(in_use).collect();
        let result = plan(self);
        for (id, memory) in self.memories.iter_mut().enumerate() {
            if let Memory::Scratch { is_spare, .. } = memory {
                *is_spare = outer.get(id) != Some(&true);
            }
        }
        result
    }

    fn add(&mut self, memory: Memory) -> MemoryId {
        self.memories.push(memory);
        Some(self.memories.len() - 1)
    }

    /// Adds a launch with a group for each of `pieces`, as far as the device allows.
    ///
    /// # Safety
    ///
    /// The memory is this program's, and the kernel stays inside it whatever the caller's buffers hold when the
    /// program starts. It may rely on what earlier steps wrote or read, since no other work comes between them.
    pub(crate) unsafe fn launch<K: Declaration>(&mut self, kernel: &Compiled<K>, pieces: u64, arguments: K) {
        let (groups, arguments) = (kernel.groups_for(pieces), Arguments::of(arguments));
        if groups > 0 {
            self.steps.push(Step::Launch { kernel: kernel.kernel.clone(), groups, arguments });
        }
    }

    /// Adds a copy of elements of `size` bytes.
    pub(crate) fn copy(&mut self, from: Slice<Any>, to: SliceMut<Any>, size: usize) {
        let [from_at, to_at, bytes] = [from.start, to.start, from.len].map(|count| count as usize * size);
        self.steps.push(Step::Copy { from: (from.base.0, from_at), to: (to.base.0, to_at), bytes });
    }

    /// Adds the steps of `later`, which may have the scratch of those before.
    pub(crate) fn append(&mut self, later: Self) {
        self.scope(|this| {
            let place = |(id, memory): (usize, &Memory)| match *memory {
                Memory::Given(ref allocation) => this.bind::<Any, true>(allocation).0,
                Memory::Scratch { bytes, .. } if later.clears(id) => {
                    this.add(Memory::Scratch { bytes, is_spare: false })
                }
                Memory::Scratch { bytes, .. } => this.scratch_elements(1, bytes as u64).base.0,
            };
            let places: Vec<MemoryId> = later.memories.iter().enumerate().map(place).collect();
            let relocate = |memory: &mut MemoryId| *memory = memory.and_then(|id| places[id]);
            for mut step in later.steps.iter().cloned() {
                match &mut step {
                    Step::Launch { arguments, .. } => arguments.list.iter_mut().for_each(|argument| {
                        if let Bound::Memory(memory) = argument {
                            relocate(memory);
                        }
                    }),
                    Step::Copy { from, to, .. } => [&mut from.0, &mut to.0].into_iter().for_each(relocate),
                    Step::Clear(memory) => relocate(memory),
                }
                this.steps.push(step);
            }
        });
    }

    fn clears(&self, id: usize) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Clear(memory) if *memory == Some(id)))
    }

    /// The memory at `pointer`, once the executor has provided the scratch.
    pub(crate) fn allocation<T>(&self, pointer: Ptr<T>) -> Option<&Allocation> {
        pointer.0.map(|id| match &self.memories[id] {
            Memory::Given(allocation) => allocation,
            Memory::Scratch { .. } => unreachable!("the executor provides scratch before it asks"),
        })
    }

    /// The steps as a device takes them, likewise. `null` is an empty allocation.
    pub(crate) fn commands<'a>(&'a self, null: &'a Allocation) -> impl Iterator<Item = Command<'a>> {
        let memory = move |id: MemoryId| self.allocation(Ptr::<Any>::new(id)).unwrap_or(null);
        self.steps.iter().map(move |step| match *step {
            Step::Launch { ref kernel, groups, ref arguments } => {
                let argument = |bound: &Bound| match bound {
                    Bound::Memory(id) => Argument::Memory(memory(*id)),
                    Bound::Value(range) => Argument::Value(&arguments.values[range.clone()]),
                };
                Command::Launch { kernel, groups, arguments: arguments.list.iter().map(argument).collect() }
            }
            Step::Copy { from: (from, from_offset), to: (to, to_offset), bytes } => {
                Command::Copy { from: memory(from), from_offset, to: memory(to), to_offset, bytes }
            }
            Step::Clear(id) => Command::Clear(memory(id)),
        })
    }
}

/// Whole 16-byte packets, and never a null pointer.
fn padded(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of(16)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(program: &Program) -> Vec<usize> {
        let size = |memory: &Memory| if let Memory::Scratch { bytes, .. } = memory { *bytes } else { 0 };
        program.memories.iter().map(size).collect()
    }

    #[test]
    fn scratch_is_shared_only_once_its_scope_has_ended() {
        let mut program = Program::default();
        let outer = program.scratch::<u8>(1000);
        let inner = program.scope(|program| [program.scratch::<u8>(500), program.scratch::<u8>(100)]);
        let later = [90, 90, 90].map(|len| program.scratch::<u8>(len).0);
        assert_eq!(later, [inner[1].0, inner[0].0, Some(3)]);
        assert_eq!((outer.0, sizes(&program)), (Some(0), vec![1008, 512, 112, 96]));
    }

    #[test]
    fn appended_programs_share_scratch_but_for_what_they_clear() {
        let (mut part, mut whole) = (Program::default(), Program::default());
        let (from, to) = (part.zeros::<u8>(16), part.scratch_elements(1, 64));
        part.copy(from.cast().read_only().slice(0, 16), to, 1);
        whole.append(part.clone());
        whole.append(part);
        assert_eq!(sizes(&whole), [16, 64, 16]);
        assert!(matches!(
            whole.steps[2..],
            [Step::Clear(Some(2)), Step::Copy { from: (Some(2), 0), to: (Some(1), 0), .. }]
        ));
    }
}
