//! A stand-in for AMD's HIP runtime, for tests on machines with no AMD card.
//!
//! Wavelane's real loader loads it as `libamdhip64`. It compiles the real HIP source with the host's
//! C++ compiler and runs each thread as a fiber. It says nothing of AMD's code generation, memory
//! model or speed. `docs/testing.md` lists its settings.

/// The runtime with hipRTC inside, as in HIP 6.
pub const LIBRARY: &str = concat!(env!("OUT_DIR"), "/libamdhip64.so");
/// The same with only the older layout of device properties, as in HIP 5.
pub const HIP5_LIBRARY: &str = concat!(env!("OUT_DIR"), "/hip5.so");
/// The runtime without hipRTC, as in HIP 7.
pub const RUNTIME_ALONE: &str = concat!(env!("OUT_DIR"), "/runtime-alone.so");
/// hipRTC without the runtime.
pub const COMPILER_ALONE: &str = concat!(env!("OUT_DIR"), "/compiler-alone.so");
/// A runtime that lacks `hipModuleLaunchKernel`.
pub const WITHOUT_LAUNCH: &str = concat!(env!("OUT_DIR"), "/without-launch.so");
