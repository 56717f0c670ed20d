//! Statistics by group. A stable sort by id makes each group's values a segment, in their order.
//!
//! The host never learns the segments' lengths. The device lists them by length, and each list has its kernel.

pub(crate) mod select;

use wavelane_core::{KernelSource, Result, ScalarType, SortOrder};

use super::moments::{self, BLOCK, Partial, SumBlocks, Task};
use super::quantiles::radix_select::{BRACKETS, Command, LongSegments, Reads, Selector, Source, Stage};
use super::quantiles::sorted;
use super::segmented::{Census, LongSegment, Route, Segmented, first_span, include_spans};
use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, SliceMut, kernels};
use crate::primitives::{MOST_PER_GROUP, rank, streaming_source};
use crate::program::Program;
use crate::sort::{Buckets, Column, Sorting};
use crate::tuning::Machine;

kernels! {
    kernel list_segments: ListSegments<()> {
        count: u32,
        len: u64,
        longest_short: u64,
        longest_medium: u64,
        bounds: Ptr<u64> | RESTRICT,
        spans: PtrMut<[u64; 2]> as u64x2,
        census: PtrMut<Census>,
        medium_list: PtrMut<u32>,
        long_list: PtrMut<LongSegment>,
        multi_block_list: PtrMut<u32>,
    }
    source = |_, machine| Ok(include_spans(streaming_source(64, machine)).include(include_str!("list.h")));
    variants = |element, machine| rank::number(element, machine).map(drop);

    kernel merge_blocks: MergeBlocks<ScalarType> {
        census: Ptr<Census> | RESTRICT,
        list: Ptr<u32> | RESTRICT,
        bounds: Ptr<u64> | RESTRICT,
        partials: PtrMut<Partial>,
    }
    source = merge_source;
    variants = rank::number;
}

fn merge_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = include_spans(moments::empty_source(scalar, machine)?).include(moments::UNWATCHED);
    Ok(moments::include_plain_sums(source, scalar, machine).include(include_str!("merge.h")))
}

/// The longest segment that one group of threads selects in. The few that are longer would keep the device waiting.
fn longest_medium(len: u64, machine: &Machine) -> u64 {
    let share = (2 * len / u64::from(machine.compute_units.max(4))).max(len / u64::from(machine.max_groups));
    share.clamp(machine.tuning.statistics.shortest_long_segment, MOST_PER_GROUP - 1)
}

/// A stable sort of `values` into `segments` by their `ids`.
fn gather(
    ids: Slice<Any>,
    buckets: Buckets,
    scalar: ScalarType,
    values: Slice<Any>,
    segments: SliceMut<Any>,
) -> Sorting {
    let payload = Some(Column { element_size: scalar.size(), input: Some(values), output: Some(segments) });
    Sorting {
        keys: ids,
        scalar: ScalarType::U32,
        rows: 1,
        buckets: Some(buckets),
        order: SortOrder::Ascending,
        sorted: None,
        payload,
    }
}

pub(super) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    (input, scalar): (Slice<Any>, ScalarType),
    (ids, count): (Slice<Any>, u64),
    quantiles: &[f64],
    route: Route,
) -> Result<Segmented> {
    let (len, machine) = (input.len, &kernels.machine);
    if len == 0 || count == 0 {
        let bounds = program.zeros(count + 1).read_only();
        return Segmented::new(program, kernels, (scalar, len), (bounds, count), quantiles);
    }
    let buckets = Buckets { count: count as u32, starts: program.scratch(count + 1) };
    let (values, bounds) = (program.scratch_elements(scalar.size(), len), buckets.starts.read_only());
    gather(ids, buckets, scalar, input, values).plan(program, kernels)?;
    let is_sorted = route.sorts(quantiles, machine);
    let found = plan_segments(
        program,
        kernels,
        (values.read_only(), scalar),
        (bounds, count),
        quantiles,
        !is_sorted,
    )?;
    if is_sorted {
        // In order of value first, so that the stable sort by id leaves each segment in order.
        let (by_value, their_ids) =
            (program.scratch_elements(scalar.size(), len), program.scratch_elements(4, len));
        let payload = Some(Column { element_size: 4, input: Some(ids), output: Some(their_ids) });
        Sorting {
            keys: input,
            scalar,
            rows: 1,
            buckets: None,
            order: SortOrder::Ascending,
            sorted: Some(by_value),
            payload,
        }
        .plan(program, kernels)?;
        gather(their_ids.read_only(), buckets, scalar, by_value.read_only(), values)
            .plan(program, kernels)?;
        sorted::plan(program, kernels, &found, values.read_only())?;
    }
    Ok(found)
}

/// Plans the moments of the segments that `bounds` cuts `values` into, and if it `selects`, their order statistics.
pub(super) fn plan_segments(
    program: &mut Program,
    kernels: &Kernels,
    (values, scalar): (Slice<Any>, ScalarType),
    (bounds, count): (Ptr<u64>, u64),
    quantiles: &[f64],
    selects: bool,
) -> Result<Segmented> {
    let (len, machine) = (values.len, &kernels.machine);
    let mut found = Segmented::new(program, kernels, (scalar, len), (bounds, count), quantiles)?;

    let longest_short = machine.tuning.statistics.longest_short_segment.into();
    let longest_medium = longest_medium(len, machine);
    let [medium, long, multi_block] =
        [longest_short, longest_medium, BLOCK].map(|most| count.min(len / (most + 1)));
    let (medium_list, long_list, multi_block_list) =
        (program.scratch(medium), program.scratch(long), program.scratch(multi_block));
    let blocks = first_span(count + 1, len);
    let (census, spans, partials) = (program.zeros(1), program.scratch(blocks), program.scratch(blocks));
    found.partials = partials.read_only().slice(0, blocks);
    let (list, sum, merge) = (kernels.get(&())?, kernels.get(&scalar)?, kernels.get(&scalar)?);
    // SAFETY: the bounds lie within the values, and no list can have more segments than fit in those. The listing
    // writes every span, each within the values and with a partial of its own.
    unsafe {
        let count = count as u32;
        let arguments = ListSegments {
            count,
            len,
            longest_short,
            longest_medium,
            bounds,
            spans,
            census,
            medium_list,
            long_list,
            multi_block_list,
        };
        program.launch(&list, list.tiles(u64::from(count) + 1, 1), arguments);
        let (task, input) = (Task { blocks, listed: 1, ..Task::default() }, values);
        program.launch(
            &sum,
            blocks,
            SumBlocks { task, input, spans: spans.read_only(), partials: Ptr::default(), results: partials },
        );
        let (census, list) = (census.read_only(), multi_block_list.read_only());
        program.launch(&merge, multi_block, MergeBlocks { census, list, bounds, partials });
    }

    if selects && !quantiles.is_empty() {
        let census = census.read_only();
        select::plan(program, kernels, &found, values, census, medium_list.read_only().slice(0, medium))?;
        if long > 0 {
            let long = LongSegments { census, list: long_list.read_only(), most: long };
            let mut selector = Selector::of_segments(program, kernels, &found, long)?;
            for (first_quantile, quantiles) in (0..).step_by(BRACKETS).zip(quantiles.chunks(BRACKETS)) {
                let command = Command { first_quantile, ..Command::new(Stage::Begin, quantiles, 1) };
                selector.plan(program, command, Source::Values(values), Reads::Most);
            }
        }
    }
    Ok(found)
}
