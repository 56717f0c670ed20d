//! The text that a declaration puts before a kernel's body: its types and its parameters.

#[derive(Default)]
pub(crate) struct Header {
    definitions: Vec<String>,
    parameters: Vec<String>,
}

impl Header {
    /// Adds a type's definition, once.
    pub(crate) fn define(&mut self, definition: String) {
        if !self.definitions.contains(&definition) {
            self.definitions.push(definition);
        }
    }

    pub(crate) fn add_parameter(&mut self, parameter: String) {
        self.parameters.push(parameter);
    }

    pub(super) fn text(&self) -> String {
        format!("{}#define PARAMETERS {}\n", self.definitions.concat(), self.parameters.join(", "))
    }
}

/// What a declaration says of a parameter, besides its type. What it leaves out is empty.
#[derive(Default)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) pointee: &'static str,
    pub(crate) qualifier: &'static str,
}

/// A type that kernels have too, with the same layout.
pub(crate) trait DeviceType {
    /// Declares `name` as one of these, and defines what that needs.
    fn declarator(name: &str, header: &mut Header) -> String;
}

macro_rules! numbers {
    ($($number:ident),*) => {$(
        impl DeviceType for $number {
            fn declarator(name: &str, _: &mut Header) -> String {
                format!("{} {name}", stringify!($number))
            }
        }
    )*};
}

numbers!(u8, u32, u64, i64, f32);

impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    fn declarator(name: &str, header: &mut Header) -> String {
        T::declarator(&format!("{name}[{N}]"), header)
    }
}

/// Declares structs and enums for the host and for kernels. A struct derives `Pod`, or with an enum inside
/// `NoUninit`. Either refuses padding, so the layouts agree.
///
/// In a kernel, an enum is a `u32`, and its variants are named as `Stage_Publish`.
macro_rules! shared {
    () => {};
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }
        $($rest:tt)*
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$doc])* $visibility $field: $type,)*
        }

        $crate::kernel::header::shared!(@type $name, |header| {
            let fields = [$(<$type as $crate::kernel::header::DeviceType>::declarator(stringify!($field), header)),*];
            format!("typedef struct {{ {}; }} {};\n", fields.join("; "), stringify!($name))
        });
        $crate::kernel::header::shared!($($rest)*);
    };
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }
        $($rest:tt)*
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::Zeroable)]
        #[repr(u32)]
        $visibility enum $name {
            $($(#[$doc])* $variant,)*
        }

        $crate::kernel::header::shared!(@type $name, |_header| {
            let defines = [$(format!("#define {}_{} {}\n", stringify!($name), stringify!($variant), $name::$variant as u32)),*];
            format!("typedef u32 {};\n{}", stringify!($name), defines.concat())
        });
        $crate::kernel::header::shared!($($rest)*);
    };
    (@type $name:ident, |$header:ident| $definition:block) => {
        impl $crate::kernel::header::DeviceType for $name {
            fn declarator(name: &str, $header: &mut $crate::kernel::header::Header) -> String {
                let definition = $definition;
                $header.define(definition);
                format!("{} {name}", stringify!($name))
            }
        }

        impl $crate::kernel::header::ByValue for $name {}
    };
}
pub(crate) use shared;

/// A type that a kernel can take by value. An array is not: C would take a pointer.
pub(crate) trait ByValue: DeviceType + bytemuck::NoUninit {}

impl ByValue for u32 {}
impl ByValue for u64 {}
