//! Declares tables of C functions.

/// A loaded function, with the name that errors give it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Function<F> {
    pub(crate) name: &'static str,
    pub(crate) call: F,
}

/// Declares a struct of function pointers. Each function has one symbol for each platform that the
/// table serves, and `load` takes the position of the platform's.
macro_rules! function_table {
    ($(#[$doc:meta])* struct $table:ident {
        $(fn $field:ident($($parameter:ident: $type:ty),*) -> $returned:ty = [$($symbol:ident),+];)*
    }) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub(crate) struct $table {
            $(pub(crate) $field: $crate::raw::table::Function<
                unsafe extern "C" fn($($parameter: $type),*) -> $returned
            >,)*
        }

        impl $table {
            /// Fills the table, or names the first symbol that is missing.
            ///
            /// # Safety
            ///
            /// `find` must give the addresses of the functions declared, in a library that stays loaded.
            pub(crate) unsafe fn load(
                platform: usize,
                find: impl Fn(&str) -> Option<*const std::ffi::c_void>,
            ) -> Result<Self, &'static str> {
                Ok(Self {$($field: {
                    let name = [$(stringify!($symbol)),+][platform];
                    let address = find(name).ok_or(name)?;
                    // SAFETY: the caller vouches for what is at the address.
                    let call = unsafe {
                        std::mem::transmute::<*const std::ffi::c_void, unsafe extern "C" fn($($type),*) -> $returned>(
                            address,
                        )
                    };
                    $crate::raw::table::Function { name, call }
                },)*})
            }
        }
    };
}
