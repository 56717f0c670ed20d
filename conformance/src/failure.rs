//! Why a check did not pass.

use std::fmt;

use wavelane_core::Error;

/// Why a check did not pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Failure {
    /// A result is wrong. The text gives the input and what was expected and obtained.
    Wrong(String),
    /// A call that should have worked returned this.
    Error(Error),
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
            Self::Wrong(what) => f.write_str(what),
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
