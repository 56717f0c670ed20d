//! What a running test has: its device, its seed and a way to try a property.

use std::cell::OnceCell;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use wavelane_core::Engine;

use crate::failure::Verdict;
use crate::{Failure, Level, Options};

pub(crate) struct Context<'a> {
    pub engine: &'a Engine,
    /// The run's seed mixed with the test's name.
    pub seed: u64,
    options: &'a Options,
}

impl<'a> Context<'a> {
    pub fn new(engine: &'a Engine, options: &'a Options, test: &str) -> Self {
        // FNV-1a, because the standard library's hash may change between releases.
        let name = test.bytes().fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        Self { engine, seed: options.seed ^ name, options }
    }

    pub fn rng(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed)
    }

    /// `len`, or the run's cap if that is less.
    pub fn capped(&self, len: usize) -> usize {
        len.min(self.options.max_len.unwrap_or(len)).max(1)
    }

    /// Tries `check` on `cases` values, or more at the standard level, and shrinks the first
    /// that gives a wrong result.
    pub fn property<S: Strategy>(
        &self,
        cases: u32,
        strategy: S,
        check: impl Fn(S::Value) -> Verdict,
    ) -> Verdict {
        let mut runner = TestRunner::new(Config {
            cases: if self.options.level == Level::Quick { cases } else { 4 * cases },
            rng_seed: RngSeed::Fixed(self.seed),
            max_shrink_iters: 400,
            failure_persistence: None,
            ..Config::default()
        });
        // A failed call is not shrunk: it could be a slow compile, or a lost device.
        let error = OnceCell::new();
        let outcome = runner.run(&strategy, |value| {
            match error.get().map_or_else(|| check(value), |_| Ok(())) {
                Err(Failure::Wrong(what)) => return Err(TestCaseError::fail(what)),
                Err(failure) => drop(error.set(failure)),
                Ok(()) => {}
            }
            Ok(())
        });
        match outcome {
            Ok(()) => error.into_inner().map_or(Ok(()), Err),
            Err(TestError::Fail(what, input)) => {
                Err(Failure::Wrong(format!("{what}\nshrunk input: {input:?}")))
            }
            Err(TestError::Abort(why)) => Err(Failure::Wrong(why.to_string())),
        }
    }
}
