//! Tests that a launch with a wrong argument does not compile.
//!
//! The machinery is private, so each is a crate of its own that has the same modules. The first shows that the
//! others fail by their arguments alone.

macro_rules! launches {
    ($($name:ident: $outcome:literal, $arguments:literal;)*) => {$(
        #[doc = concat!("```", $outcome)]
        #[doc = concat!("#[path = r\"", env!("CARGO_MANIFEST_DIR"), "/src/kernel/mod.rs\"] mod kernel;")]
        #[doc = concat!("#[path = r\"", env!("CARGO_MANIFEST_DIR"), "/src/lock.rs\"] mod lock;")]
        #[doc = concat!("#[path = r\"", env!("CARGO_MANIFEST_DIR"), "/src/program.rs\"] mod program;")]
        #[doc = concat!("#[path = r\"", env!("CARGO_MANIFEST_DIR"), "/src/tuning/mod.rs\"] mod tuning;")]
        /// use kernel::{Compiled, PtrMut, blank, kernels};
        /// kernels! {
        ///     kernel count: Count<()> { len: u32, counts: PtrMut<u64>, }
        ///     source = |_, _| Ok(blank(1));
        ///     variants = |_, _| [()];
        ///     kernel other: Other<()> { len: u32, counts: PtrMut<u64>, }
        ///     source = |_, _| Ok(blank(1));
        ///     variants = |_, _| [()];
        /// }
        /// fn plan(program: &mut program::Program, kernel: &Compiled<Count>, counts: PtrMut<u64>) {
        #[doc = concat!("unsafe { program.launch(kernel, 1, ", $arguments, ") }")]
        /// }
        /// fn main() {}
        /// ```
        struct $name;
    )*};
}

launches! {
    Right: "standalone_crate", "Count { len: 1, counts }";
    Missing: "compile_fail", "Count { counts }";
    WiderNumber: "compile_fail", "Count { len: 1u64, counts }";
    OtherElements: "compile_fail", "Count { len: 1, counts: counts.cast::<u32>() }";
    ReadOnlyOutput: "compile_fail", "Count { len: 1, counts: counts.read_only() }";
    OtherKernel: "compile_fail", "Other { len: 1, counts }";
}
