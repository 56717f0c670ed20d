//! Wavelane's kernel dialect in HIP C++: the prelude and the compiler's options.

use wavelane_core::{Capabilities, KernelSource};

/// The kernel `vendor_complex`, which calls the platform's own complex functions. Its first lines
/// say what it needs defined.
pub const VENDOR_COMPLEX: &str = include_str!("vendor_complex.h");

/// The dialect's wave operations for AMD's compiler, which is also that of its OpenCL. They need `amd_ballot`.
pub const AMD_WAVES: &str = include_str!("amd_waves.h");

/// What a kernel is compiled to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A code object for an AMD instruction set, such as `gfx942:sramecc+:xnack-`.
    Amd(String),
    /// Machine code for one NVIDIA compute capability: 90 is 9.0.
    Cubin(u32),
    /// PTX for this compute capability or any later one, which the driver finishes compiling.
    Ptx(u32),
}

impl Target {
    /// The whole program for `source`. The compiler's messages count lines from the source's first.
    pub fn program(&self, source: &KernelSource, device: &Capabilities) -> String {
        let platform = match self {
            Self::Amd(_) => concat!(include_str!("amd.h"), include_str!("amd_waves.h")),
            Self::Cubin(_) | Self::Ptx(_) => include_str!("nvidia.h"),
        };
        let (prelude, vectors) =
            (concat!(include_str!("prelude.h"), include_str!("math.h")), include_str!("vectors.h"));
        [&source.preamble(device), prelude, platform, vectors, "#line 1\n", &source.text].concat()
    }

    /// The options to compile that program with.
    pub fn options(&self, source: &KernelSource) -> Vec<String> {
        // Before gfx9 the compiler flushes f32 subnormals unless it is told not to.
        const AMD: &[&str] = &["-O3", "-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero"];
        const NVIDIA: &[&str] = &["--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"];
        let (architecture, rest) = match self {
            Self::Amd(name) => (format!("--offload-arch={name}"), AMD),
            Self::Cubin(capability) => (format!("--gpu-architecture=sm_{capability}"), NVIDIA),
            Self::Ptx(capability) => (format!("--gpu-architecture=compute_{capability}"), NVIDIA),
        };
        let wanted = rest.iter().filter(|&&option| option == "-O3" || !source.default_arithmetic);
        // On RDNA a work-group may spread over two compute units. ROCm 5.2's hipRTC keeps it to one, and so to half
        // the registers, unless it is told not to.
        let mode = matches!(self, Self::Amd(name) if name.starts_with("gfx1")).then_some(&"-mno-cumode");
        [architecture].into_iter().chain(wanted.chain(mode).map(|&option| option.into())).collect()
    }

    /// The shared memory that each launch of `source` must ask for.
    pub fn dynamic_local_bytes(&self, source: &KernelSource) -> u32 {
        match self {
            Self::Amd(_) => 0,
            // The other dialects round the pool up to whole elements.
            Self::Cubin(_) | Self::Ptx(_) => source.pool_bytes.saturating_add(15) & !15,
        }
    }
}
