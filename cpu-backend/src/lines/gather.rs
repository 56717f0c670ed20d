//! Gathering by indices, between any layouts.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wavelane_core::GatherRequest;

use crate::sort::word_at;
use crate::workers::{GRAIN, Workers};

/// Returns the first index that is out of range, if there is one.
pub(super) fn gather(
    workers: &Workers,
    request: &GatherRequest,
    inputs: [&[u8]; 2],
    output: &mut [u8],
) -> Option<i128> {
    let size = request.input.element().size();
    let gather = match size {
        1 => gather_part::<1>,
        2 => gather_part::<2>,
        4 => gather_part::<4>,
        8 => gather_part::<8>,
        _ => gather_part::<16>,
    };
    let pieces = output.chunks_mut(GRAIN * size).enumerate();
    workers
        .map(pieces, |(piece, output)| gather(request, inputs, piece * GRAIN, output))
        .into_iter()
        .flatten()
        .next()
}

/// Fills `output`, which starts at element `start` of the whole.
fn gather_part<const SIZE: usize>(
    request: &GatherRequest,
    [input, indices]: [&[u8]; 2],
    mut start: usize,
    output: &mut [u8],
) -> Option<i128>
where
    [u8; SIZE]: Pod,
{
    let (input, mut output) = (cast_slice::<_, [u8; SIZE]>(input), cast_slice_mut::<_, [u8; SIZE]>(output));
    let (scalar, inner, len) = (request.indices.element().scalar(), request.axes[0], request.len as u64);
    let (index_bytes, sign) = (scalar.size(), u64::from(scalar.is_signed()) << (8 * scalar.size() - 1));
    while let Some(run) =
        output.split_off_mut(..output.len().min(inner.len - start % inner.len)).filter(|run| !run.is_empty())
    {
        let ([mut line, mut at], mut rest) = (request.firsts.map(|first| first as isize), start);
        for axis in &request.axes {
            let position = (rest % axis.len) as isize;
            (line, at, rest) = (line + position * axis.input, at + position * axis.indices, rest / axis.len);
        }
        start += run.len();
        for (step, element) in (0..).zip(run) {
            let bits = word_at(indices, index_bytes, (at + step * inner.indices) as usize);
            let index = (bits ^ sign).wrapping_sub(sign);
            let position = if bits & sign == 0 { index } else { index.wrapping_add(len) };
            if position >= len {
                return Some(scalar.integer_of_rank(scalar.rank_of(bits)));
            }
            *element = input[(line + step * inner.input + position as isize * request.stride) as usize];
        }
    }
    None
}
