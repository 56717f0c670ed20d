//! The wavelane command.
