//! Why a check did not pass.

use std::fmt;

use wavelane_core::{Error, ScalarType};

use crate::bits::Bits;

/// Why a check did not pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Failure {
    /// A result is wrong. The text gives the input and what was expected and obtained.
    Wrong(String),
    /// A call that should have worked returned this.
    Error(Error),
    /// The check cannot be made, because of what the device says that it lacks.
    Skipped(String),
}

pub(crate) type Verdict<T = ()> = Result<T, Failure>;

impl Failure {
    /// Says where a wrong result was found.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        match self {
            Self::Wrong(what) => Self::Wrong(format!("{place}: {what}")),
            error => error,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrong(what) | Self::Skipped(what) => f.write_str(what),
            Self::Error(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Failure {}

/// Returns a [`Failure::Wrong`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Failure::Wrong(format!($($message)+)));
        }
    };
}

/// Returns a [`Failure::Wrong`] unless the call fails with an error of this pattern.
macro_rules! ensure_refused {
    ($call:expr, $error:pat) => {
        match $call {
            Err($error) => {}
            Err(error) if error.is_device_failure() => return Err(error.into()),
            other => {
                let (call, error, other) = (stringify!($call), stringify!($error), other.map(drop));
                return Err($crate::Failure::Wrong(format!("{call}: expected {error}, obtained {other:?}")));
            }
        }
    };
}

pub(crate) use {ensure, ensure_refused};

pub(crate) fn expect_eq<T: PartialEq + fmt::Debug>(what: &str, obtained: T, expected: T) -> Verdict {
    ensure!(obtained == expected, "{what}: expected {expected:?}, obtained {obtained:?}");
    Ok(())
}

/// Requires the same bits.
pub(crate) fn expect_bits(ty: ScalarType, what: impl fmt::Display, obtained: u64, expected: u64) -> Verdict {
    ensure!(obtained == expected, "{what}: {}", difference(ty, obtained, expected));
    Ok(())
}

/// Two numbers with their bits and, if they are floats, how far apart they are.
pub(crate) fn difference(ty: ScalarType, obtained: u64, expected: u64) -> String {
    let show = |bits| format!("{} ({bits:#x})", ty.show(bits));
    let distance = match ty.steps(obtained, expected) {
        Some(steps) if ty.is_float() => format!(", ULP distance {steps}"),
        _ => String::new(),
    };
    format!("expected {}, obtained {}{distance}", show(expected), show(obtained))
}
