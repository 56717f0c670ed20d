//! Statistics by group. A stable sort by id puts each group's values together, in their order.

pub(crate) mod select;

use wavelane_core::{
    Argument, Capabilities, ExtremaRequest, Grouping, KernelSource, Moments, RawSummaries, Result,
    ScalarType, Search, SortOrder, StatisticsRequest,
};

use self::select::{Job, TARGETS};
use super::{moments, quantiles};
use crate::extrema;
use crate::runtime::Runtime;
use crate::scan::{MOST_PER_GROUP, Run, streaming_source};
use crate::sort::{Column, Sorting};

/// One group of threads reads a stretch this long in about the time that the whole device takes to
/// be launched and waited for.
const LEAST_FOR_THE_DEVICE: u64 = 1 << 18;

pub(crate) fn bounds_source((): &(), device: &Capabilities) -> KernelSource {
    streaming_source("group_bounds", 64, device).include(include_str!("bounds.h"))
}

pub(super) fn summarize(
    runtime: &Runtime,
    request: &StatisticsRequest,
    groups: &Grouping,
) -> Result<RawSummaries> {
    let (input, scalar) = (Run::from(&request.input), request.input.element().scalar());
    if input.len == 0 {
        let neighbours = vec![[0; 2]; groups.count * request.quantiles.len()];
        return Ok(RawSummaries::new(vec![Moments::empty(scalar); groups.count], neighbours));
    }
    let gathered = runtime.scratch(request.input.byte_range().len())?;
    let values = Run::first(input.len, &gathered);
    let bounds = if groups.count > 0 { gather(runtime, (input, scalar), groups, values)? } else { vec![0] };
    if bounds[groups.count] != input.len {
        let ids = extrema::min_max(runtime, &ExtremaRequest::new(groups.ids.clone(), Search::default())?)?;
        Grouping::check_id(groups.count, ids.map_or(u32::MAX, |ids| ids.max.value.get()))?;
    }
    let moments = moments::of_parts(runtime, values, scalar, &bounds)?;
    let neighbours = neighbours(runtime, (values, scalar), &bounds, &moments, &request.quantiles)?;
    Ok(RawSummaries::new(moments, neighbours))
}

/// Sorts `input` by id into `output`, and waits for where each group starts. The values of no
/// group come last, and so does their start.
fn gather(
    runtime: &Runtime,
    (input, scalar): (Run<'_>, ScalarType),
    groups: &Grouping,
    output: Run<'_>,
) -> Result<Vec<u64>> {
    let ids = runtime.scratch(groups.ids.byte_range().len())?;
    let sorting = Sorting {
        keys: (&groups.ids).into(),
        scalar: ScalarType::U32,
        bound: Some(groups.count as u32),
        order: SortOrder::Ascending,
        sorted: Some(Run::first(input.len, &ids)),
        payload: Some(Column { element_size: scalar.size(), input: Some(input), output: Some(output) }),
    };
    sorting.run(runtime)?;

    let count = groups.count as u32 + 1;
    let (kernel, bounds) = (runtime.kernel(&(), bounds_source)?, runtime.scratch(count as usize * 8)?);
    let arguments = [
        Argument::value(&count),
        Argument::value(&input.len),
        Argument::Memory(&ids),
        Argument::Memory(&bounds),
    ];
    // SAFETY: the arguments are those of `bounds.h`, with that many ids and room for that many bounds.
    unsafe {
        runtime.launch(
            &kernel,
            runtime.groups_for(&kernel, count.div_ceil(kernel.group_size()).into()),
            &arguments,
        )
    }?;
    runtime.download(&bounds, 0, count as usize)
}

/// The longest stretch that is left to one group of threads. The few longer ones take the whole
/// device in turn, and would otherwise keep the rest of it waiting.
fn longest_job(len: u64, device: &Capabilities) -> u64 {
    (len / u64::from(device.compute_units.max(1)) * 2).clamp(LEAST_FOR_THE_DEVICE, MOST_PER_GROUP - 1)
}

fn neighbours(
    runtime: &Runtime,
    (values, scalar): (Run<'_>, ScalarType),
    bounds: &[u64],
    moments: &[Moments],
    quantiles: &[f64],
) -> Result<Vec<[u64; 2]>> {
    let mut neighbours = vec![[0; 2]; moments.len() * quantiles.len()];
    let (longest, mut jobs, mut waiting) =
        (longest_job(values.len, &runtime.capabilities), Vec::new(), Vec::new());
    for ((own, part), moments) in
        neighbours.chunks_mut(quantiles.len().max(1)).zip(bounds.windows(2)).zip(moments)
    {
        let (ends, len) = (moments.ranks().unwrap_or_default(), part[1] - part[0]);
        if ends[0] == ends[1] {
            own.fill(ends);
        } else if len > longest {
            let run = Run { start: values.start + part[0], len, ..values };
            own.copy_from_slice(&quantiles::neighbours(runtime, (run, scalar), moments, quantiles)?);
        } else {
            // Each pair holds its two positions until their ranks are known.
            own.iter_mut()
                .zip(quantiles::positions(moments, quantiles))
                .for_each(|(pair, positions)| *pair = positions);
            for pairs in own.chunks_mut(TARGETS) {
                let positions = std::array::from_fn(|target| pairs[target.min(pairs.len() - 1)][0] as u32);
                jobs.push(Job { start: part[0], ends, len: len as u32, positions });
                waiting.push(pairs);
            }
        }
    }
    // SAFETY: each job lies between two bounds, has values, and is no longer than the longest.
    let found = unsafe { select::run(runtime, values, scalar, &jobs) }?;
    for (pair, [rank, next]) in
        waiting.into_iter().zip(found).flat_map(|(pairs, found)| pairs.iter_mut().zip(found))
    {
        *pair = [rank, if pair[0] == pair[1] { rank } else { next }];
    }
    Ok(neighbours)
}
