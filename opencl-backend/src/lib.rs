//! OpenCL for Wavelane, loaded at run time.
