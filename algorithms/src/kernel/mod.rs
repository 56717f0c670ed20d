//! Kernels, each declared once: its name, its parameters and its variants.
//!
//! [`kernels!`] turns a declaration into a struct of typed arguments, which a launch takes, and into the
//! `PARAMETERS` of the body. [`shared!`] declares a struct or enum for both sides. So the two cannot disagree,
//! and a wrong argument does not compile.

pub(crate) mod arguments;
pub(crate) mod cache;
pub(crate) mod declaration;
pub(crate) mod header;
pub(crate) mod source;

pub(crate) use self::arguments::{Any, Ptr, PtrMut, Real, Slice, SliceMut};
pub(crate) use self::cache::Kernels;
pub(crate) use self::declaration::Compiled;
pub(crate) use self::header::shared;
pub(crate) use self::source::{blank, unknown_type, word};

/// Declares a module's kernels, and lists them in its `KERNELS`.
///
/// A parameter is a number, a [`shared!`] type, one of the four kinds of [memory](arguments), or another
/// kernel's arguments. `as` names a pointer's type in the body, and `| RESTRICT` qualifies it.
macro_rules! kernels {
    ($(
        $(#[$doc:meta])*
        $visibility:vis kernel $entry:ident: $name:ident<$variant:ty> {
            $($(#[$field_doc:meta])* $field:ident: $type:ty $(as $pointee:ident)? $(| $qualifier:ident)?,)*
        }
        source = $source:expr;
        variants = $variants:expr $(, samples = $samples:expr)?;
    )*) => {
        pub(crate) const KERNELS: &[$crate::kernel::cache::Listing] =
            &[$($crate::kernel::cache::Listing::of::<$name>()),*];
        $(
            $(#[$doc])*
            $visibility struct $name {
                $($(#[$field_doc])* $visibility $field: $type,)*
            }

            const _: () = {
                use wavelane_core::{ElementType, KernelSource, Result};
                use $crate::kernel::arguments::{Arguments, Parameter};
                use $crate::kernel::header::{Field, Header};
                use $crate::tuning::Machine;

                impl Parameter for $name {
                    fn declare(_: &Field, header: &mut Header) {$(
                        let field = Field {
                            name: stringify!($field),
                            pointee: concat!($(stringify!($pointee))?),
                            qualifier: concat!($(stringify!($qualifier), " ")?),
                        };
                        <$type as Parameter>::declare(&field, header);
                    )*}

                    fn bind(self, arguments: &mut Arguments) {
                        $(self.$field.bind(arguments);)*
                    }
                }

                impl $crate::kernel::declaration::Declaration for $name {
                    type Variant = $variant;
                    const ENTRY: &str = stringify!($entry);

                    fn body(variant: &$variant, machine: &Machine) -> Result<KernelSource> {
                        $source(variant, machine)
                    }

                    fn variants(element: ElementType, machine: &Machine) -> Vec<$variant> {
                        let variants: fn(ElementType, &Machine) -> _ = $variants;
                        Vec::from_iter(variants(element, machine))
                    }

                    $(fn samples(machine: &Machine) -> Vec<$variant> {
                        let samples: fn(&Machine) -> _ = $samples;
                        Vec::from_iter(samples(machine))
                    })?
                }
            };
        )*
    };
}
pub(crate) use kernels;
