//! The finishing of summaries for a backend that leaves it to the host.

use super::summary;
use crate::{Backend, Checked, DescribeRequest, Element, Error, Grouping, RawView, Result};

/// Has `backend` finish the summaries, or else finishes its sums here and writes them.
pub(crate) fn describe(backend: &dyn Backend, request: &Checked<DescribeRequest>) -> Result<()> {
    if let Some(outcome) = backend.statistics().describe(request) {
        return outcome;
    }
    let (queue, mut asked, mut ungrouped) = (backend.queue(), request.statistics.clone(), 0);
    let groups = asked.groups.as_ref().map_or(1, |groups| groups.count);
    let write = |to: &RawView, bytes: &[u8]| queue.write(to.allocation(), to.byte_range().start, bytes);
    let found = match (backend.statistics().summarize(&Checked(asked.clone())), &mut asked.groups) {
        // One more group takes the ids that have none.
        (Err(Error::InvalidArgument(_)), Some(Grouping { ids, count })) => {
            let mut clamped = vec![0u32; ids.len()];
            queue.read(ids.allocation(), ids.byte_range().start, bytemuck::cast_slice_mut(&mut clamped))?;
            clamped.iter_mut().for_each(|id| *id = (*id).min(groups as u32));
            ungrouped = clamped.iter().filter(|&&id| id as usize == groups).count() as u64;
            (*ids, *count) = (RawView::allocate(queue, u32::TYPE, clamped.len())?, groups + 1);
            write(ids, bytemuck::cast_slice(&clamped))?;
            backend.statistics().summarize(&Checked(asked))
        }
        (found, _) => found,
    }?;

    let quantiles = &request.statistics.quantiles;
    let (mut counts, mut figures) = (vec![ungrouped; request.counts.len()], vec![0.0; request.figures.len()]);
    for (group, moments) in found.moments.iter().take(groups).enumerate() {
        (counts[group], counts[groups + group]) = (moments.count(), moments.missing());
        let neighbours = found.neighbours.iter().skip(group * quantiles.len());
        let own = summary::figures(moments, request.ddof, request.method, quantiles.iter().zip(neighbours));
        figures[group..].iter_mut().step_by(groups).zip(own).for_each(|(place, figure)| *place = figure);
    }
    write(&request.counts, bytemuck::cast_slice(&counts))?;
    write(&request.figures, bytemuck::cast_slice(&figures))
}
