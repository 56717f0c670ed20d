//! The HIP dialect of Wavelane's kernel language.
