//! Statistics by group. A stable sort by id puts each group's values together, in their order.

pub(crate) mod select;

use wavelane_core::{
    Argument, Capabilities, ExtremaRequest, Grouping, KernelSource, Moments, Queue, RawSummaries, Result,
    ScalarType, Search, SortOrder, StatisticsRequest,
};

use super::moments::{self, BLOCK, Partial};
use super::quantiles;
use crate::extrema;
use crate::runtime::{Runtime, Scratch, lock};
use crate::scan::{MOST_PER_GROUP, Run, streaming_source};
use crate::sort::{Buckets, Column, Sorting};

/// One group of threads reads this many values in about the time that the whole device takes to be
/// launched and waited for.
const LEAST_FOR_THE_DEVICE: u64 = 1 << 18;

/// The most host memory that stays with the device between calls, in words.
const KEPT_HOST_WORDS: usize = 1 << 20;

fn include_spans(source: KernelSource) -> KernelSource {
    source.define("BLOCK", BLOCK).include(include_str!("spans.h"))
}

/// `first_span` in `spans.h`.
fn first_span(group: usize, start: u64) -> usize {
    group + (start / BLOCK) as usize
}

pub(crate) fn list_source((): &(), device: &Capabilities) -> KernelSource {
    include_spans(streaming_source("list_spans", 64, device)).include(include_str!("list.h"))
}

/// The values in their groups, on the device.
struct Gathered<'a> {
    scalar: ScalarType,
    groups: usize,
    values: Scratch<'a>,
    /// Where each group starts, and then where the values of no group do.
    bounds: Scratch<'a>,
    /// The moments of each block of each group, from its `first_span`.
    partials: Scratch<'a>,
}

impl<'a> Gathered<'a> {
    /// Queues the work. There are values, and groups.
    fn new(runtime: &'a Runtime, request: &StatisticsRequest, grouping: &Grouping) -> Result<Self> {
        let (input, scalar, groups) =
            (Run::from(&request.input), request.input.element().scalar(), grouping.count);
        let (bounds, values) =
            (runtime.scratch((groups + 1) * 8)?, runtime.scratch(request.input.byte_range().len())?);
        let (gathered, count) = (Run::first(input.len, &values), groups as u32);
        let sorting = Sorting {
            keys: (&grouping.ids).into(),
            scalar: ScalarType::U32,
            buckets: Some(Buckets { count, starts: &bounds }),
            order: SortOrder::Ascending,
            sorted: None,
            payload: Some(Column { element_size: scalar.size(), input: Some(input), output: Some(gathered) }),
        };
        sorting.run(runtime)?;

        let (kernel, blocks) = (runtime.kernel(&(), list_source)?, first_span(groups + 1, input.len));
        let (spans, partials) =
            (runtime.scratch(blocks * 16)?, runtime.scratch(blocks * size_of::<Partial>())?);
        let arguments = [
            Argument::value(&count),
            Argument::value(&input.len),
            Argument::Memory(&bounds),
            Argument::Memory(&spans),
        ];
        // SAFETY: the arguments are those of `list.h`, which writes every one of the spans, each within the values.
        unsafe {
            runtime.launch(
                &kernel,
                runtime.groups_for(&kernel, (count / kernel.group_size() + 1).into()),
                &arguments,
            )?;
            moments::of_spans(runtime, gathered, scalar, blocks as u64, [&spans, &partials])?;
        }
        Ok(Self { scalar, groups, values, bounds, partials })
    }
}

pub(super) fn summarize(
    runtime: &Runtime,
    request: &StatisticsRequest,
    grouping: &Grouping,
) -> Result<RawSummaries> {
    let (scalar, len, wanted) =
        (request.input.element().scalar(), request.input.len() as u64, &request.quantiles);
    let listed = runtime.upload(wanted)?;
    let gathered =
        (len > 0 && grouping.count > 0).then(|| Gathered::new(runtime, request, grouping)).transpose()?;

    // The host's memory is touched while the device works, because its page faults can take as long.
    let mut moments = vec![Moments::empty(scalar); grouping.count];
    // Zeros would not be written. With no values they are the answer.
    let mut neighbours = vec![[u64::from(len > 0); 2]; grouping.count * wanted.len()];
    let mut bounds = vec![0; grouping.count + 1];
    let mut partials = std::mem::take(&mut *lock(&runtime.host_scratch));
    partials.resize(first_span(grouping.count, len) * size_of::<Partial>() / 8, 1);
    if let Some(gathered) = &gathered {
        runtime.read(&gathered.bounds, 0, bytemuck::cast_slice_mut(&mut bounds))?;
        runtime.read(&gathered.partials, 0, bytemuck::cast_slice_mut(&mut partials))?;
    }
    if bounds[grouping.count] != len {
        let ids = extrema::min_max(runtime, &ExtremaRequest::new(grouping.ids.clone(), Search::default())?)?;
        Grouping::check_id(grouping.count, ids.map_or(u32::MAX, |ids| ids.max.value.get()))?;
    }

    // The few groups that are longer take the whole device in turn, and would otherwise keep it waiting.
    let longest = (2 * len / u64::from(runtime.capabilities.compute_units.max(4)))
        .clamp(LEAST_FOR_THE_DEVICE, MOST_PER_GROUP - 1);
    let select = |gathered| select::queue(runtime, gathered, &listed, wanted.len(), longest);
    let selected = gathered.as_ref().filter(|_| !wanted.is_empty()).map(select).transpose()?;
    // The device selects meanwhile.
    merge_blocks(scalar, &bounds, bytemuck::cast_slice(&partials), &mut moments)?;
    if partials.capacity() <= KEPT_HOST_WORDS {
        *lock(&runtime.host_scratch) = partials;
    }

    if let (Some(gathered), Some(selected)) = (&gathered, selected) {
        runtime.read(&selected, 0, bytemuck::cast_slice_mut(&mut neighbours))?;
        for (group, part) in bounds.windows(2).enumerate().filter(|(_, part)| part[1] - part[0] > longest) {
            let run = Run { memory: &gathered.values, start: part[0], len: part[1] - part[0] };
            let (_, found) = quantiles::summarize(runtime, (run, scalar), Some(moments[group]), wanted)?;
            neighbours[group * wanted.len()..][..wanted.len()].copy_from_slice(&found);
        }
    }
    Ok(RawSummaries::new(moments, neighbours))
}

/// Sets the moments of each group that has values from its blocks' partials.
fn merge_blocks(
    scalar: ScalarType,
    bounds: &[u64],
    partials: &[Partial],
    moments: &mut [Moments],
) -> Result<()> {
    for (group, part) in bounds.windows(2).enumerate().filter(|(_, part)| part[0] < part[1]) {
        moments[group] =
            moments::merged_runs(scalar, &partials[first_span(group, part[0])..], part[1] - part[0], BLOCK)?;
    }
    Ok(())
}
