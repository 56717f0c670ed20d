//! A sample of every family's kernels, for trying a compiler with no card at hand.

use wavelane_core::{Capabilities, ElementType, KernelSource, Key, NanPolicy, Order, ScalarType, Search};

use crate::sort::source::{Tile, Widths, count_source, scatter_source, starts_source, sum_source};
use crate::statistics::quantiles::{narrow, sieve};
use crate::statistics::{groups, histogram, moments};
use crate::{arrays, complex, dft, extrema, float_eq, scan};

/// One or more kernels of every family, as they would be built for `device`.
///
/// With these, a compiler can be tried on Wavelane's kernels with no card at hand.
pub fn representative_kernels(device: &Capabilities) -> Vec<KernelSource> {
    let search = |element: ElementType, search: Search, nan| {
        let order = Order::new(&search, element).expect("each key suits its type");
        extrema::source::source(&extrema::source::Variant::new(element, &order, nan), device)
    };
    let tile = Tile::new(Widths { key: 4, payload: 0 }, device.max_group_size, device);
    let mut kernels = vec![
        scan::counters::clear_source(&(), device),
        arrays::convert_source(&(), device),
        arrays::fill_source(&(4, true), device),
        narrow::steer_source(&(), device),
        groups::list_source(&(), device),
        sum_source(&(), device),
        count_source(&(4, tile), device),
        starts_source(&tile, device),
        search(ElementType::Scalar(ScalarType::U8), Search::default(), NanPolicy::Skip),
        search(
            ElementType::Vector2(ScalarType::I32),
            Key::left().y().less_than(Key::right().y()).into(),
            NanPolicy::Skip,
        ),
        moments::source(&ScalarType::I64, device),
    ];
    kernels.extend(
        [(4, 0), (4, 4), (8, 16)].map(|(key, payload)| scatter_source(&Widths { key, payload }, device)),
    );
    for float in &[ScalarType::F32, ScalarType::F64][..1 + usize::from(device.fp64)] {
        let (real, pair, is_double) =
            (ElementType::Scalar(*float), ElementType::Complex(*float), *float == ScalarType::F64);
        kernels.extend([
            complex::source(float, device),
            arrays::multiply_source(&[pair, if is_double { pair } else { real }], device),
            search(real, Search::default(), NanPolicy::Skip),
            search(pair, Key::value().length().into(), NanPolicy::Wins),
            float_eq::each_source(&(real, is_double), device),
            float_eq::summary_source(&real, device),
            moments::source(float, device),
            narrow::count_source(float, device),
            sieve::sieve_source(float, device),
            groups::select::source(float, device),
            histogram::source(&(*float, !is_double), device),
        ]);
        kernels.extend(dft::representative_kernels(*float, device));
    }
    kernels.push(sieve::sample_source(&ScalarType::F32, device));
    kernels
}
