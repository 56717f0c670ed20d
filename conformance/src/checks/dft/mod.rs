//! Fourier transforms.
//!
//! Each new length costs a device a compile, so the tests share a small set of shapes and vary
//! the data instead.

mod accuracy;
mod contract;
mod essential;
mod known;
mod large;
mod placement;
mod properties;
mod rig;
mod shapes;

pub use accuracy::check_dft;
use wavelane_core::Real;

use self::essential::is_essential;
use super::Test;

pub(super) fn tests() -> Vec<Test> {
    fn of<T: Real>() -> impl Iterator<Item = Test> {
        [
            known::tests::<T>(),
            shapes::tests::<T>(),
            properties::tests::<T>(),
            contract::tests::<T>(),
            large::tests::<T>(),
        ]
        .into_iter()
        .flatten()
    }
    of::<f32>()
        .chain(of::<f64>())
        .map(|test| Test { deferrable: !is_essential(&test.name), ..test })
        .collect()
}
