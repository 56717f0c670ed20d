//! The statistics of many 8- or 16-bit integers, from one read that counts each value.

use wavelane_core::{ElementType, KernelSource, Result, ScalarType};

use super::moments::{self, Partial};
use super::quantiles::radix_select::{BRACKETS, POSITION};
use super::segmented::Segmented;
use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, kernels};
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::primitives::{COUNTERS, Counter, MOST_PER_GROUP, REDUCE, include_wide_group, rank};
use crate::program::Program;
use crate::tuning::Machine;

/// Each part of a type's range takes another read, though from the cache. With more, selecting is quicker.
const MOST_PARTS: u32 = 2;
/// Of local memory.
const BANKS: u32 = 32;
/// With fewer elements for each of the type's values, adding up the groups' counts outweighs the read.
const LEAST_FOR_EACH_VALUE: u64 = 512;

kernels! {
    kernel count_values: CountValues<ScalarType> {
        extent: Extent,
        input: Slice<Any> as stored | RESTRICT,
        counts: PtrMut<Counter>,
    }
    source = count_source;
    variants = countable,
    samples = samples;

    kernel sum_counts: SumCounts<ScalarType> {
        len: u64,
        /// 0 in the first launch.
        merged_spans: u32,
        wanted: u32,
        counts: Ptr<Counter> | RESTRICT,
        spans: Ptr<Partial>,
        quantiles: Ptr<u64> | RESTRICT,
        results: PtrMut<Partial>,
        neighbours: PtrMut<[u64; 2]> as u64,
    }
    source = sum_source;
    variants = countable,
    samples = samples;
}

fn values_of(scalar: ScalarType) -> u32 {
    1 << (8 * scalar.size())
}

fn parts(scalar: ScalarType, machine: &Machine) -> u32 {
    (4 * values_of(scalar))
        .div_ceil(machine.local_memory_bytes.saturating_sub(4 * BANKS).max(1))
        .next_power_of_two()
}

fn countable(element: ElementType, machine: &Machine) -> Option<ScalarType> {
    rank::number(element, machine)
        .filter(|&scalar| !scalar.is_float() && scalar.size() <= 2 && parts(scalar, machine) <= MOST_PARTS)
}

fn samples(machine: &Machine) -> Vec<ScalarType> {
    [ScalarType::U8, ScalarType::I16]
        .into_iter()
        .filter_map(|scalar| countable(scalar.into(), machine))
        .collect()
}

pub(super) fn suits((input, scalar): (Slice<Any>, ScalarType), quantiles: &[f64], machine: &Machine) -> bool {
    // A read for each part is slower than one that is sampled, but it serves any number of quantiles.
    countable(scalar.into(), machine).is_some()
        && (parts(scalar, machine) == 1 || quantiles.len() > BRACKETS)
        && input.len >= LEAST_FOR_EACH_VALUE * u64::from(values_of(scalar))
}

/// One group has a compute unit's local memory.
fn tiling(scalar: ScalarType, machine: &Machine) -> Tiling {
    Tiling::wide(scalar.size(), machine).in_one_group(machine)
}

fn count_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let (mut source, parts) = (tiling(scalar, machine).source(machine), parts(scalar, machine));
    let bin_bytes = 4 * (values_of(scalar) / parts + if parts > 1 { BANKS } else { 0 });
    let copies = 1 << (machine.local_memory_bytes / bin_bytes).clamp(1, BANKS).ilog2();
    source.pool_bytes = bin_bytes * copies;
    Ok(rank::include(
        source.define("PARTS", parts).define("COPIES", copies).define("SPARE_BINS", BANKS),
        scalar,
    )?
    .include(COUNTERS)
    .include(include_str!("count.h"))
    .include(GRID_STRIDE)
    .include(include_str!("kernel.h")))
}

fn sum_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = include_wide_group(moments::empty_source(scalar, machine)?).include(moments::UNWATCHED);
    Ok(moments::include_plain_sums(source, scalar, machine)
        .include(COUNTERS)
        .include(REDUCE)
        .include(POSITION)
        .include(include_str!("sum.h")))
}

/// Plans the moments and the neighbours of `found`, and says so, unless the device's groups are too small or too few.
pub(super) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    found: &mut Segmented,
    input: Slice<Any>,
) -> Result<bool> {
    let (scalar, machine) = (found.scalar, &kernels.machine);
    let (count, sum) = (kernels.get::<CountValues>(&scalar)?, kernels.get::<SumCounts>(&scalar)?);
    let (parts, span_count) = (parts(scalar, machine), values_of(scalar) / sum.group_size());
    let (extent, groups) = tiling(scalar, machine).reduce(&count, &[input.start], input.len);
    // Neighbouring groups read the same share, which must still fit their counts.
    let groups = groups.div_ceil(parts.into()).max(input.len.div_ceil(MOST_PER_GROUP)) * u64::from(parts);
    if span_count > sum.group_size().min(sum.groups_for(u64::MAX)) || groups > count.groups_for(groups).into()
    {
        return Ok(false);
    }
    let (counts, spans, whole) =
        (program.zeros(values_of(scalar).into()), program.scratch(span_count.into()), program.scratch(1));
    found.partials = whole.read_only().slice(0, 1);
    let summing = |merged_spans, wanted, results| SumCounts {
        len: input.len,
        merged_spans,
        wanted,
        counts: counts.read_only(),
        spans: spans.read_only(),
        quantiles: found.quantiles.base,
        results,
        neighbours: found.neighbours,
    };
    // SAFETY: there is a count for each value and a partial for each span. The counts add up to the length, so each
    // position lies in a span.
    unsafe {
        program.launch(&count, groups, CountValues { extent, input, counts });
        program.launch(&sum, span_count.into(), summing(0, 0, spans));
        program.launch(
            &sum,
            (2 * found.quantiles.len).max(1),
            summing(span_count, found.quantiles.len as u32, whole),
        );
    }
    Ok(true)
}
