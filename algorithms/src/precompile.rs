//! Compiles the kernels for an element type before they are needed.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use wavelane_core::{ElementType, NanPolicy, Order, Result, Search};

use crate::runtime::{Runtime, lock};
use crate::statistics::quantiles::{narrow, sieve};
use crate::statistics::{groups, histogram, moments};
use crate::{arrays, complex, extrema, float_eq, scan, sort};

pub(crate) fn precompile(runtime: &Runtime, element: ElementType) -> Result<()> {
    let mut jobs: Vec<Box<dyn FnOnce() -> Result<()> + Send + '_>> = Vec::new();
    macro_rules! add {
        ($($recipe:path: $variant:expr),* $(,)?) => {{$(
            let variant = $variant;
            jobs.push(Box::new(move || runtime.kernel(&variant, $recipe).map(drop)));
        )*}};
    }
    let (scalar, order) = (element.scalar(), Order::new(&Search::default(), element)?);
    add! {
        scan::counters::clear_source: (),
        arrays::convert_source: (),
        arrays::fill_source: (element.size(), false),
        extrema::source::source: extrema::source::Variant::new(element, &order, NanPolicy::Skip),
        extrema::source::source: extrema::source::Variant::new(element, &order, NanPolicy::Wins),
    }
    if matches!(element, ElementType::Scalar(_) | ElementType::Complex(_)) && scalar.is_float() {
        add! {
            complex::source: scalar,
            arrays::multiply_source: [element, element],
            arrays::multiply_source: [element, ElementType::Scalar(scalar)],
            float_eq::each_source: (element, false),
            float_eq::each_source: (element, true),
            float_eq::summary_source: element,
        }
    }
    if element.components() == 1 {
        add! {
            arrays::fill_source: (element.size(), scalar.is_float()),
            moments::source: scalar,
            narrow::count_source: scalar,
            narrow::steer_source: (),
            sieve::sample_source: scalar,
            sieve::sieve_source: scalar,
            groups::list_source: (),
            groups::select::source: scalar,
            histogram::source: (scalar, false),
            histogram::source: (scalar, true),
        }
        let sorter = |key, payload| sort::Kernels::new(runtime, sort::source::Widths { key, payload });
        // Keys alone, keys with indices, and group ids with values.
        for payload in [0, size_of::<u32>()] {
            jobs.push(Box::new(move || sorter(scalar.size(), payload).map(drop)));
        }
        jobs.push(Box::new(move || {
            let tile = sorter(size_of::<u32>(), scalar.size())?.tile;
            runtime.kernel(&tile, sort::source::starts_source).map(drop)
        }));
    }

    let jobs = Mutex::new(jobs);
    let work = || std::iter::from_fn(|| lock(&jobs).pop()).try_for_each(|job| job());
    thread::scope(|scope| {
        // This thread works too, so the jobs get done even if no other will start.
        let helpers = 1..thread::available_parallelism().map_or(1, NonZero::get).min(16);
        let helpers: Vec<_> =
            helpers.flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
        let joined = helpers
            .into_iter()
            .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        work().and(joined.collect())
    })
}
