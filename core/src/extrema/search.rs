//! The choices that a search for extrema offers.

use crate::key::Criterion;
use crate::{Condition, Expr, Key};

/// What a NaN does to a search for extrema.
///
/// An element counts as NaN if a part of its [`Key`] is NaN. Under a [`Condition`] it does if a
/// component that the condition reads is NaN, and under device source if any component is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NanPolicy {
    /// NaN is passed over.
    #[default]
    Skip,
    /// The first NaN is both the minimum and the maximum.
    Wins,
}

/// How a search is divided among a device's threads. Every strategy gives the same answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Whichever suits the device and the size.
    #[default]
    Automatic,
    /// One group of threads and one launch, for small inputs.
    SingleGroup,
    /// Many groups, whose results a second launch combines.
    Tree,
    /// Many groups, which compete for the result with an atomic compare-and-swap.
    Atomic,
    /// A contiguous chunk for each thread, for CPU devices.
    Chunks,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: &[Self] = &[Self::Automatic, Self::SingleGroup, Self::Tree, Self::Atomic, Self::Chunks];
}

/// How to search for extrema. A [`Key`], [`Condition`], [`NanPolicy`] or [`Strategy`] converts
/// into one that is otherwise the default: by value, skipping NaN.
///
/// ```
/// use wavelane_core::{Key, NanPolicy, Search};
///
/// let loudest = Search::from(Key::value().abs()).nan(NanPolicy::Wins);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub(crate) by: Criterion,
    pub(crate) nan: NanPolicy,
    pub(super) strategy: Strategy,
}

impl Search {
    /// Compares with `body`, the statements of `bool precedes(element a, element b)` in the kernel
    /// dialect: `return a.y < b.y;`. An `element` is a number, or has the fields `x` and `y`.
    ///
    /// The CPU backend has no compiler, and answers [`Error::Unsupported`](crate::Error::Unsupported).
    ///
    /// # Safety
    ///
    /// `body` is compiled into a kernel as it stands. It must be one function's statements, return
    /// for every input, have no undefined behaviour, and touch no memory but its own variables.
    pub unsafe fn from_device_source(body: impl Into<String>) -> Self {
        Self { by: Criterion::Source(body.into()), ..Self::default() }
    }

    /// Sets what a NaN does.
    #[must_use]
    pub fn nan(self, nan: NanPolicy) -> Self {
        Self { nan, ..self }
    }

    /// Forces a strategy.
    #[must_use]
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }
}

impl From<Key> for Search {
    fn from(key: Key) -> Self {
        Self { by: Criterion::Key(key), ..Self::default() }
    }
}

impl From<Expr> for Search {
    fn from(key: Expr) -> Self {
        Key::from(key).into()
    }
}

impl From<Condition> for Search {
    fn from(precedes: Condition) -> Self {
        Self { by: Criterion::Condition(precedes), ..Self::default() }
    }
}

impl From<NanPolicy> for Search {
    fn from(nan: NanPolicy) -> Self {
        Self::default().nan(nan)
    }
}

impl From<Strategy> for Search {
    fn from(strategy: Strategy) -> Self {
        Self::default().strategy(strategy)
    }
}
