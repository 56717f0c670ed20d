//! Property tests that qualify a Wavelane backend against an independent oracle.
