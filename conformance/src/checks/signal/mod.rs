//! Transforms of expressions, convolution and spectrograms.
//!
//! Each case costs a device a compile, so each family has a list of cases that between them take every path, and a few
//! random ones. The CPU backend compiles nothing, and gets many.

mod contract;
mod convolution;
mod frames;
mod rig;
mod transforms;

use std::fmt::Debug;

use fastrand::Rng;
use wavelane_core::ScalarType::{self, F32, F64};

use super::Test;
use crate::context::Context;
use crate::failure::Verdict;
use crate::generate::seed;

/// A piece of work, and how its arrays lie.
trait Case: Debug + Clone + Send + Sync + 'static {
    const FAMILY: &str;

    /// Each with its name. A device that compiles slowly gets those that end in `!` even at the quick level.
    fn listed(precision: ScalarType) -> Vec<(&'static str, Self)>;

    /// Of up to about `most` elements.
    fn random(precision: ScalarType, most: usize, rng: &mut Rng) -> Self;

    /// The elements of its largest array, about.
    fn size(&self) -> usize;

    fn check(&self, context: &Context, rng: &mut Rng) -> Verdict;
}

fn tests_of<C: Case>(precision: ScalarType) -> Vec<Test> {
    let check = |case: &C, context: &Context, rng: &mut Rng| {
        case.check(context, rng).map_err(|failure| failure.within(format!("{case:?}")))
    };
    let listed = C::listed(precision).into_iter().map(|(name, case)| {
        let (size, is_essential) = (case.size(), precision == F32 && name.ends_with('!'));
        let name = format!("signal/{}/{}", C::FAMILY, name.trim_end_matches('!'));
        let test = Test::on(precision, &name, move |context| check(&case, context, &mut context.rng()));
        if size > 1 << 19 {
            test.large::<[f64; 2]>(4, size)
        } else {
            test.needs_len(size).essential(is_essential)
        }
    });
    let random = Test::on(precision, &format!("signal/{}/random", C::FAMILY), move |context| {
        let cases = if context.engine.backend().device().is_some() { 3 } else { 60 };
        context.property(cases, seed(), |seed| {
            let rng = &mut Rng::with_seed(seed);
            check(&C::random(precision, context.longest(3000), rng), context, rng)
        })
    });
    listed.chain([random.essential(false)]).collect()
}

pub(super) fn tests() -> Vec<Test> {
    let families = [tests_of::<transforms::Case>, tests_of::<convolution::Case>, tests_of::<frames::Case>];
    let cases = families.into_iter().flat_map(|family| [F32, F64].map(family)).flatten();
    let if_offered =
        |test: Test| test.if_offered("signal processing", |backend| backend.signal_ops().is_some());
    cases.chain(contract::tests()).map(if_offered).collect()
}

fn one_of<T: Clone>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// From 1 to `most`, with short ones as likely as long ones.
fn some_length(most: usize, rng: &mut Rng) -> usize {
    let length = (most.max(1) as f64).powf(rng.f64()).round() as usize;
    if rng.u8(..4) == 0 { 1 << length.ilog2() } else { length }
}
