//! The strided copy, as a backend is asked for it.

use super::Array;
use crate::{Checked, RawView};

/// One axis of a strided copy, with its strides in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CopyAxis {
    /// Two or more, unless it is the only axis.
    pub len: usize,
    /// In the input.
    pub from: isize,
    /// In the output. It is positive.
    pub to: isize,
}

/// One call of [`ArrayOps::copy_strided`](crate::ArrayOps::copy_strided). Only [`Arrays::copy`](crate::Arrays::copy) makes a checked one.
#[derive(Clone, Debug)]
pub struct CopyRequest {
    /// Holds every element that is read.
    pub input: RawView,
    /// The place in it of the element that goes to the output's start.
    pub first: usize,
    /// Of the input's type. Each element that is written has a place of its own in it.
    pub output: RawView,
    /// From one to [`MAX_AXES`](Self::MAX_AXES), by rising stride in the output. None continues the one before.
    pub axes: Vec<CopyAxis>,
}

impl CopyRequest {
    /// The most axes in one request.
    pub const MAX_AXES: usize = 8;

    /// The request for arrays of one shape and type, if they have few enough axes.
    pub(super) fn of(input: &Array, output: &Array) -> Option<Checked<Self>> {
        let (mut first, mut axes) = (input.first(), Vec::new());
        for ((len, from), (_, to)) in input.axes().zip(output.axes()).filter(|&((len, _), _)| len > 1) {
            if to < 0 {
                first = first.wrapping_add_signed(from * (len as isize - 1));
            }
            axes.push(CopyAxis { len, from: from * to.signum(), to: to.abs() });
        }
        axes.sort_unstable_by_key(|axis| axis.to);
        axes.dedup_by(|outer, inner| {
            let continued = [inner.from, inner.to].map(|stride| stride.checked_mul(inner.len as isize));
            (continued == [Some(outer.from), Some(outer.to)]).then(|| inner.len *= outer.len).is_some()
        });
        axes.resize(axes.len().max(1), CopyAxis { len: 1, from: 1, to: 1 });
        let (input, output) = (input.span.clone(), output.span.clone());
        (axes.len() <= Self::MAX_AXES).then_some(Checked(Self { input, first, output, axes }))
    }
}
