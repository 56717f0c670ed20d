//! The file formats of Wavelane's command line.
