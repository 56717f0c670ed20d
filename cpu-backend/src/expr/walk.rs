//! The places of one operand's elements.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wavelane_core::Operand;

/// An operand's axes from the innermost, joined wherever one continues the last. There are two at the least.
#[derive(Clone)]
pub(crate) struct Walk {
    first: usize,
    axes: Vec<(usize, isize)>,
}

/// Calls a method that is generic in an element's bytes.
macro_rules! by_size {
    ($size:expr, $walk:ident.$method:ident($($argument:expr),*)) => {
        match $size {
            1 => $walk.$method::<u8>($($argument),*),
            2 => $walk.$method::<u16>($($argument),*),
            4 => $walk.$method::<u32>($($argument),*),
            8 => $walk.$method::<u64>($($argument),*),
            _ => $walk.$method::<[u64; 2]>($($argument),*),
        }
    };
}

impl Walk {
    pub fn new(first: usize, all: impl IntoIterator<Item = (usize, isize)>) -> Self {
        let mut axes = Vec::from_iter(all.into_iter().filter(|&(len, _)| len > 1));
        axes.dedup_by(|outer, inner| {
            (inner.1.checked_mul(inner.0 as isize) == Some(outer.1)).then(|| inner.0 *= outer.0).is_some()
        });
        axes.resize(axes.len().max(2), (1, 1));
        Self { first, axes }
    }

    pub fn of(operand: &Operand, lengths: &[usize]) -> Self {
        Self::new(operand.first, lengths.iter().copied().zip(operand.strides.iter().copied()))
    }

    /// With every place this much further, modulo the range.
    pub fn moved(&self, by: usize) -> Self {
        Self { first: self.first.wrapping_add(by), axes: self.axes.clone() }
    }

    pub fn place_of(&self, index: usize) -> usize {
        let step = |(place, rest): (usize, usize), &(len, stride): &(usize, isize)| {
            let (position, rest) = if rest < len { (rest, 0) } else { (rest % len, rest / len) };
            (place.wrapping_add_signed(position as isize * stride), rest)
        };
        self.axes.iter().fold((self.first, index), step).0
    }

    /// The place of element `start`, if the `count` from there lie side by side.
    pub fn stretch(&self, start: usize, count: usize) -> Option<usize> {
        let (len, stride) = self.axes[0];
        (stride == 1 && (start + count <= len || start % len + count <= len)).then(|| self.place_of(start))
    }

    /// Shows `visit` each run along the innermost axis: its place, and its part of the `count` elements from `start`.
    #[inline(always)]
    fn runs(&self, start: usize, count: usize, mut visit: impl FnMut(usize, std::ops::Range<usize>)) {
        let ((len, stride), (rows, row_stride), mut done) = (self.axes[0], self.axes[1], 0);
        while done < count {
            let (mut column, row) = ((start + done) % len, (start + done) / len % rows);
            let mut row_start = self.place_of(start + done - column);
            for _ in row..rows {
                let end = count.min(done + len - column);
                visit(row_start.wrapping_add_signed(column as isize * stride), done..end);
                (column, done, row_start) = (0, end, row_start.wrapping_add_signed(row_stride));
                if done == count {
                    break;
                }
            }
        }
    }

    /// Fills `to` with the elements from `start` on, which have `size` bytes.
    pub fn gather(&self, size: usize, memory: &[u8], start: usize, to: &mut [u8]) {
        by_size!(size, self.gather_as(memory, start, to));
    }

    fn gather_as<T: Pod>(&self, memory: &[u8], start: usize, to: &mut [u8]) {
        let (memory, to, (len, stride)): (&[T], &mut [T], _) =
            (cast_slice(memory), cast_slice_mut(to), self.axes[0]);
        // A short row that is broadcast is gathered once, and then doubled.
        let mut done = if self.axes[1..] == [(self.axes[1].0, 0)] { len.min(to.len()) } else { to.len() };
        self.runs(start, done, |place, run| match stride {
            0 => to[run].fill(memory[place]),
            1 if run.len() > 8 => to[run.clone()].copy_from_slice(&memory[place..][..run.len()]),
            _ => (0..)
                .zip(&mut to[run])
                .for_each(|(step, to)| *to = memory[place.wrapping_add_signed(step * stride)]),
        });
        while done < to.len() {
            let more = done.min(to.len() - done);
            to.copy_within(..more, done);
            done += more;
        }
    }

    /// Stores `from` as the elements from `start` on.
    pub fn scatter(&self, size: usize, memory: &mut [u8], start: usize, from: &[u8]) {
        by_size!(size, self.scatter_as(memory, start, from));
    }

    fn scatter_as<T: Pod>(&self, memory: &mut [u8], start: usize, from: &[u8]) {
        let (memory, from, stride): (&mut [T], &[T], _) =
            (cast_slice_mut(memory), cast_slice(from), self.axes[0].1);
        self.runs(start, from.len(), |place, run| {
            memory[place..]
                .iter_mut()
                .step_by(stride as usize)
                .zip(&from[run])
                .for_each(|(to, from)| *to = *from);
        });
    }

    /// Fills `to` with the places themselves.
    pub fn positions(&self, start: usize, to: &mut [u8]) {
        let (to, stride): (&mut [i64], _) = (cast_slice_mut(to), self.axes[0].1 as i64);
        self.runs(start, to.len(), |place, run| {
            (0..).zip(&mut to[run]).for_each(|(step, to)| *to = place as i64 + step * stride);
        });
    }
}
