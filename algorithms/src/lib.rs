//! Wavelane's algorithms, written once for any device.
