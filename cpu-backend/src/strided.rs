//! The copy between two strided layouts.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wavelane_core::{CopyAxis, CopyRequest};

use crate::workers::Workers;

/// A square of this side stays in the first cache while it is transposed.
const SIDE: usize = 32;

pub(crate) fn copy(workers: &Workers, request: &CopyRequest, input: &[u8], output: &mut [u8]) {
    let size = request.input.element().size();
    let copy = copier(size);
    // Along the outermost axis, parts of the output do not interleave.
    let Some((&outer, inner)) = request.axes.split_last() else { return };
    let pieces = workers.pieces(request.axes.iter().map(|axis| axis.len).product());
    let share = outer.len.div_ceil(pieces.max(1));
    workers.each_piece(output, (share * outer.to as usize).saturating_mul(size), &|piece, output| {
        let own = CopyAxis { len: share.min(outer.len - piece * share), ..outer };
        let first = request.first.wrapping_add_signed((piece * share) as isize * outer.from);
        copy(input, first, output, [inner, &[own]].concat());
    });
}

/// Writes the columns of a matrix of this shape as rows.
pub(crate) fn transpose(size: usize, [rows, columns]: [usize; 2], input: &[u8], output: &mut [u8]) {
    let along = CopyAxis { len: rows, from: columns as isize, to: 1 };
    copier(size)(input, 0, output, vec![along, CopyAxis { len: columns, from: 1, to: rows as isize }]);
}

fn copier(size: usize) -> fn(&[u8], usize, &mut [u8], Vec<CopyAxis>) {
    match size {
        1 => copy_part::<1>,
        2 => copy_part::<2>,
        4 => copy_part::<4>,
        8 => copy_part::<8>,
        _ => copy_part::<16>,
    }
}

fn copy_part<const SIZE: usize>(input: &[u8], first: usize, output: &mut [u8], mut axes: Vec<CopyAxis>)
where
    [u8; SIZE]: Pod,
{
    // The axis along which the input runs comes second.
    axes.resize(axes.len().max(2), CopyAxis { len: 1, from: 0, to: 0 });
    let read =
        (1..axes.len()).min_by_key(|&axis| axes[axis].from.unsigned_abs().wrapping_sub(1)).unwrap_or(1);
    axes.swap(1, read);
    planes::<[u8; SIZE]>(cast_slice(input), first, cast_slice_mut(output), &axes);
}

fn planes<T: Copy>(input: &[T], first: usize, output: &mut [T], axes: &[CopyAxis]) {
    let at =
        |place: usize, index: usize, axis: CopyAxis| place.wrapping_add_signed(index as isize * axis.from);
    match *axes {
        [x, y] => {
            let width = if x.from.abs() <= y.from.abs() || y.len == 1 { x.len } else { SIDE };
            for (top, left) in (0..y.len)
                .step_by(SIDE)
                .flat_map(|top| (0..x.len).step_by(width).map(move |left| (top, left)))
            {
                for row in top..y.len.min(top + SIDE) {
                    let (from, len) = (at(at(first, row, y), left, x), width.min(x.len - left));
                    let output = &mut output[row * y.to as usize + left * x.to as usize..];
                    if (x.from, x.to) == (1, 1) {
                        output[..len].copy_from_slice(&input[from..from + len]);
                    } else {
                        (0..len)
                            .for_each(|column| output[column * x.to as usize] = input[at(from, column, x)]);
                    }
                }
            }
        }
        [ref inner @ .., outer] => (0..outer.len).for_each(|index| {
            planes(input, at(first, index, outer), &mut output[index * outer.to as usize..], inner);
        }),
        [] => {}
    }
}
