//! The OpenCL C dialect of Wavelane's kernel language.
