//! What Wavelane's benchmarks time: each operation's input, call, check and bytes.
//!
//! `wavelane bench`, criterion and the race against peers take their [`Benchmark`]s from here, and
//! differ only in how they repeat a [`Job`]. Every check is the conformance suite's oracle with the
//! documented bound, over the whole result.

#![forbid(unsafe_code)]

pub mod along;
mod benchmark;
pub mod chain;
mod check;
pub mod data;
pub mod elementwise;
pub mod expr;
pub mod extrema;
pub mod fft;
pub mod float_eq;
mod job;
pub mod kind;
pub mod lines;
mod matrix;
pub mod memory;
pub mod signal;
pub mod sort;
pub mod statistics;

pub use benchmark::Benchmark;
pub use check::{same, same_elements};
pub use data::Data;
pub use job::{Clock, Job, Rig};
pub use matrix::Matrix;
use wavelane_core::Real;

/// Every operation of the API, each on about `len` elements: a power of two from 4,096.
pub fn all(len: usize) -> Vec<Benchmark> {
    fn of_floats<T: Real>(len: usize) -> Vec<Benchmark> {
        let values = data::uniform::<T>(len);
        let families = [
            elementwise::complex::<T>(len),
            elementwise::arrays(&values),
            fft::all::<T>(len),
            extrema::all(&values),
            float_eq::all(&[values.clone(), data::nudged(&values)]),
            statistics::all(&values),
            sort::all(&values),
            lines::all(&values),
            along::all(&values),
            signal::all::<T>(len),
        ];
        families.into_iter().flatten().collect()
    }
    let whole = |index: usize| data::random(index as u64);
    let shorts = Data::of(len, move |index| whole(index) as i16);
    let others = vec![
        extrema::min_max(&Data::of(len, move |index| whole(index) as u8)),
        extrema::min_max(&Data::of(len, move |index| whole(index) as i64)),
        extrema::min_max(&Data::of(len, data::draw_complex::<f32>)),
        statistics::moments(&shorts),
        statistics::describe(&shorts),
        chain::called(),
        chain::replayed(),
    ];
    let keys = Data::of(len, move |index| whole(index) as u16);
    let memory = memory::all(&data::uniform(len));
    [
        memory,
        of_floats::<f32>(len),
        of_floats::<f64>(len),
        expr::all(len),
        others,
        sort::all(&keys),
        float_eq::tensors(len),
    ]
    .into_iter()
    .flatten()
    .collect()
}
