//! What a launch can pass.
//!
//! | kind | in the body | for |
//! |---|---|---|
//! | [`Ptr`], [`PtrMut`] | `GLOBAL T *name` | Scratch and tables, from their start |
//! | [`Slice`], [`SliceMut`] | The same, and `u64 name_offset`, since OpenCL cannot offset a buffer | Views |
//!
//! The default of each is a null pointer, for memory that a launch does not touch.

use std::marker::PhantomData;
use std::ops::Range;

use wavelane_core::ScalarType;

use super::header::{ByValue, DeviceType, Field, Header};

pub(crate) trait Parameter {
    fn declare(field: &Field, header: &mut Header);

    /// Adds one argument for each parameter that [`declare`](Self::declare) adds.
    fn bind(self, arguments: &mut Arguments);
}

/// The position of an allocation or of scratch in its program, or `None` for a null pointer.
pub(crate) type MemoryId = Option<usize>;

/// The arguments of one launch.
#[derive(Clone, Default)]
pub(crate) struct Arguments {
    pub(crate) list: Vec<Bound>,
    pub(crate) values: Vec<u8>,
}

#[derive(Clone)]
pub(crate) enum Bound {
    Memory(MemoryId),
    Value(Range<usize>),
}

impl Arguments {
    pub(crate) fn of(parameters: impl Parameter) -> Self {
        // Room for any kernel's, so that neither grows.
        let mut arguments = Self { list: Vec::with_capacity(16), values: Vec::with_capacity(384) };
        parameters.bind(&mut arguments);
        arguments
    }

    /// Adds one argument, whose bytes are those of `parts` in turn.
    pub(crate) fn push_value(&mut self, parts: &[&[u8]]) {
        let start = self.values.len().next_multiple_of(8);
        self.values.resize(start, 0);
        parts.iter().for_each(|part| self.values.extend_from_slice(part));
        self.list.push(Bound::Value(start..self.values.len()));
    }
}

impl<T: ByValue> Parameter for T {
    fn declare(field: &Field, header: &mut Header) {
        let parameter = T::declarator(field.name, header);
        header.add_parameter(parameter);
    }

    fn bind(self, arguments: &mut Arguments) {
        arguments.push_value(&[bytemuck::bytes_of(&self)]);
    }
}

/// A `real` of the kernel's precision.
#[derive(Clone, Copy)]
pub(crate) struct Real(pub(crate) ScalarType, pub(crate) f64);

impl Real {
    /// The kernel was refused unless the precision is `f32` or `f64`.
    pub(crate) fn with_bytes(self, take: impl FnOnce(&[u8])) {
        match self.0 {
            ScalarType::F64 => take(&self.1.to_ne_bytes()),
            _ => take(&(self.1 as f32).to_ne_bytes()),
        }
    }
}

impl Parameter for Real {
    fn declare(field: &Field, header: &mut Header) {
        header.add_parameter(format!("real {}", field.name));
    }

    fn bind(self, arguments: &mut Arguments) {
        self.with_bytes(|bytes| arguments.push_value(&[bytes]));
    }
}

/// Elements whose type depends on the kernel's variant. The declaration names it with `as`.
pub(crate) enum Any {}

impl DeviceType for Any {
    fn declarator(name: &str, _: &mut Header) -> String {
        format!("void {name}")
    }
}

/// The start of some memory.
pub(crate) struct Pointer<T, const WRITABLE: bool>(pub(crate) MemoryId, PhantomData<fn() -> T>);
pub(crate) type Ptr<T> = Pointer<T, false>;
pub(crate) type PtrMut<T> = Pointer<T, true>;

/// A run of elements.
pub(crate) struct Run<T, const WRITABLE: bool> {
    pub(crate) base: Pointer<T, WRITABLE>,
    pub(crate) start: u64,
    pub(crate) len: u64,
}
pub(crate) type Slice<T> = Run<T, false>;
pub(crate) type SliceMut<T> = Run<T, true>;

impl<T, const WRITABLE: bool> Pointer<T, WRITABLE> {
    pub(crate) fn new(memory: MemoryId) -> Self {
        Self(memory, PhantomData)
    }

    pub(crate) fn read_only(self) -> Ptr<T> {
        Pointer::new(self.0)
    }

    pub(crate) fn is_same<const OTHER: bool>(self, other: Pointer<T, OTHER>) -> bool {
        self.0 == other.0
    }

    pub(crate) fn cast<U>(self) -> Pointer<U, WRITABLE> {
        Pointer::new(self.0)
    }

    pub(crate) fn slice(self, start: u64, len: u64) -> Run<T, WRITABLE> {
        Run { base: self, start, len }
    }
}

impl<T, const WRITABLE: bool> Run<T, WRITABLE> {
    pub(crate) fn read_only(self) -> Slice<T> {
        self.base.read_only().slice(self.start, self.len)
    }
}

macro_rules! handles {
    ($($handle:ident = $null:expr),*) => {$(
        impl<T, const WRITABLE: bool> Copy for $handle<T, WRITABLE> {}

        impl<T, const WRITABLE: bool> Clone for $handle<T, WRITABLE> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T, const WRITABLE: bool> Default for $handle<T, WRITABLE> {
            fn default() -> Self {
                $null
            }
        }
    )*};
}

handles!(Pointer = Self::new(None), Run = Pointer::default().slice(0, 0));

impl<T: DeviceType, const WRITABLE: bool> Parameter for Pointer<T, WRITABLE> {
    fn declare(field: &Field, header: &mut Header) {
        let pointer = format!("*{}{}", field.qualifier, field.name);
        let typed = match field.pointee {
            "" => T::declarator(&pointer, header),
            pointee => format!("{pointee} {pointer}"),
        };
        header.add_parameter(format!("GLOBAL {}{typed}", if WRITABLE { "" } else { "const " }));
    }

    fn bind(self, arguments: &mut Arguments) {
        arguments.list.push(Bound::Memory(self.0));
    }
}

impl<T: DeviceType, const WRITABLE: bool> Parameter for Run<T, WRITABLE> {
    fn declare(field: &Field, header: &mut Header) {
        Pointer::<T, WRITABLE>::declare(field, header);
        header.add_parameter(format!("u64 {}_offset", field.name));
    }

    fn bind(self, arguments: &mut Arguments) {
        self.base.bind(arguments);
        self.start.bind(arguments);
    }
}
