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
use crate::sort::{Column, Sorting};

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

pub(crate) fn bounds_source((): &(), device: &Capabilities) -> KernelSource {
    include_spans(streaming_source("group_bounds", 64, device)).include(include_str!("bounds.h"))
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
        let (values, ids) = (
            runtime.scratch(request.input.byte_range().len())?,
            runtime.scratch(grouping.ids.byte_range().len())?,
        );
        let (gathered, count) = (Run::first(input.len, &values), groups as u32);
        let sorting = Sorting {
            keys: (&grouping.ids).into(),
            scalar: ScalarType::U32,
            bound: Some(count),
            order: SortOrder::Ascending,
            sorted: Some(Run::first(input.len, &ids)),
            payload: Some(Column { element_size: scalar.size(), input: Some(input), output: Some(gathered) }),
        };
        sorting.run(runtime)?;

        let (kernel, blocks) = (runtime.kernel(&(), bounds_source)?, first_span(groups + 1, input.len));
        let (bounds, spans) = (runtime.scratch((groups + 1) * 8)?, runtime.scratch(blocks * 16)?);
        let partials = runtime.scratch(blocks * size_of::<Partial>())?;
        let arguments = [
            Argument::value(&count),
            Argument::value(&input.len),
            Argument::Memory(&ids),
            Argument::Memory(&bounds),
            Argument::Memory(&spans),
        ];
        // SAFETY: the arguments are those of `bounds.h`, which writes one more bound than there are
        // groups, and every one of the spans, each within the values.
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

    // The few groups that are longer take the whole device in turn, and would otherwise keep it waiting.
    let longest = (2 * len / u64::from(runtime.capabilities.compute_units.max(4)))
        .clamp(LEAST_FOR_THE_DEVICE, MOST_PER_GROUP - 1);
    let select = |gathered| select::queue(runtime, gathered, &listed, wanted.len(), longest);
    let selected = gathered.as_ref().filter(|_| !wanted.is_empty()).map(select).transpose()?;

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
    selected
        .map_or(Ok(()), |selected| runtime.read(&selected, 0, bytemuck::cast_slice_mut(&mut neighbours)))?;
    if bounds[grouping.count] != len {
        let ids = extrema::min_max(runtime, &ExtremaRequest::new(grouping.ids.clone(), Search::default())?)?;
        Grouping::check_id(grouping.count, ids.map_or(u32::MAX, |ids| ids.max.value.get()))?;
    }
    merge_blocks(scalar, &bounds, bytemuck::cast_slice(&partials), &mut moments)?;
    if partials.capacity() <= KEPT_HOST_WORDS {
        *lock(&runtime.host_scratch) = partials;
    }

    let Some(gathered) = gathered else { return Ok(RawSummaries::new(moments, neighbours)) };
    for ((own, part), moments) in
        neighbours.chunks_mut(wanted.len().max(1)).zip(bounds.windows(2)).zip(&moments)
    {
        let (ends, len) = (moments.ranks().unwrap_or_default(), part[1] - part[0]);
        if ends[0] == ends[1] {
            own.fill(ends);
        } else if len > longest {
            let run = Run { memory: &gathered.values, start: part[0], len };
            own.copy_from_slice(&quantiles::summarize(runtime, (run, scalar), Some(*moments), wanted)?.1);
        } else {
            let exact = own
                .iter_mut()
                .zip(quantiles::positions(moments, wanted))
                .filter(|(_, [lower, upper])| lower == upper);
            exact.for_each(|(pair, _)| pair[1] = pair[0]);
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
