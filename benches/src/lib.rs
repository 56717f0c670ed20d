//! Wavelane's benchmarks, alone and beside the vendors' libraries.
