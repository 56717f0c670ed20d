//! Wavelane's workloads on the host's cores.
