//! HIP for Wavelane, loaded at run time on the AMD and NVIDIA platforms.
