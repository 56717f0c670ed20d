//! Positions that are linear in a pass's counters, and the ranges that they are kept to.

use std::ops::{Add, Mul, Neg, Range, Sub};

/// `first + Σ steps[counter]·counter`. Counter 0 is the element of a line.
///
/// Its arithmetic wraps, which only a place that is never touched can need.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Index {
    pub(super) first: isize,
    steps: Vec<isize>,
}

impl Index {
    pub(super) fn element() -> Self {
        Self::counter(0)
    }

    pub(super) fn counter(number: usize) -> Self {
        Self { first: 0, steps: (0..=number).map(|own| (own == number).into()).collect() }
    }

    pub(super) fn step(&self, counter: usize) -> isize {
        self.steps.get(counter).copied().unwrap_or(0)
    }

    pub(super) fn times(mut self, factor: isize) -> Self {
        self.steps.iter_mut().chain([&mut self.first]).for_each(|own| *own = own.wrapping_mul(factor));
        self
    }

    pub(super) fn within(self, range: Range<usize>) -> Guard {
        Guard { index: self, range: range.start as i128..range.end as i128 }
    }
}

impl From<usize> for Index {
    fn from(first: usize) -> Self {
        Self { first: first as isize, steps: Vec::new() }
    }
}

impl From<&Index> for Index {
    fn from(index: &Index) -> Self {
        index.clone()
    }
}

impl<Other: Into<Index>> Add<Other> for Index {
    type Output = Self;

    fn add(mut self, other: Other) -> Self {
        let other = other.into();
        self.steps.resize(self.steps.len().max(other.steps.len()), 0);
        self.steps.iter_mut().zip(other.steps).for_each(|(own, step)| *own = own.wrapping_add(step));
        Self { first: self.first.wrapping_add(other.first), ..self }
    }
}

impl<Other: Into<Index>> Sub<Other> for Index {
    type Output = Self;

    fn sub(self, other: Other) -> Self {
        self.add(other.into().neg())
    }
}

impl Neg for Index {
    type Output = Self;

    fn neg(self) -> Self {
        self.times(-1)
    }
}

impl Mul<usize> for Index {
    type Output = Self;

    fn mul(self, factor: usize) -> Self {
        self.times(factor as isize)
    }
}

/// Holds where the index is in the range.
#[derive(Clone, Debug)]
pub(super) struct Guard {
    pub(super) index: Index,
    pub(super) range: Range<i128>,
}

impl Guard {
    /// The same condition on an index that starts at 0, and rises with the first counter that moves it.
    fn normalized(self) -> Self {
        let (mut index, Range { start, end }) = (self.index, self.range);
        let first = std::mem::take(&mut index.first) as i128;
        let steps = index.steps.iter().rposition(|&step| step != 0).map_or(0, |last| last + 1);
        index.steps.truncate(steps);
        match index.steps.iter().find(|&&step| step != 0) {
            Some(..0) => Self { index: -index, range: first - end + 1..first - start + 1 },
            _ => Self { index, range: start - first..end - first },
        }
    }

    /// What the index can be, with these elements and with `counts` values of each later counter.
    fn reach(&self, elements: &Range<usize>, counts: &[usize]) -> Range<i128> {
        let lasts =
            [elements.start, elements.end - 1].map(|element| element as i128 * self.index.step(0) as i128);
        let (mut least, mut greatest) = (lasts[0].min(lasts[1]), lasts[0].max(lasts[1]));
        for (&step, &count) in self.index.steps.iter().zip(counts).skip(1) {
            let extent = step as i128 * (count as i128 - 1);
            (least, greatest) = (least + extent.min(0), greatest + extent.max(0));
        }
        least..greatest + 1
    }
}

/// The elements that can pass all of `guards`, and those guards that are still needed then; `None` if none can pass.
pub(super) fn narrowed(
    guards: impl Iterator<Item = Guard>,
    mut elements: Range<usize>,
    counts: &[usize],
) -> Option<(Range<usize>, Vec<Guard>)> {
    let mut kept: Vec<Guard> = Vec::new();
    for Guard { index, range } in guards.map(Guard::normalized) {
        if let [step] = index.steps[..] {
            let reaching =
                |end: i128| (end + step as i128 - 1).div_euclid(step as i128).clamp(0, 1 << 40) as usize;
            elements = elements.start.max(reaching(range.start))..elements.end.min(reaching(range.end));
        } else if let Some(known) = kept.iter_mut().find(|known| known.index == index) {
            known.range = known.range.start.max(range.start)..known.range.end.min(range.end);
        } else {
            kept.push(Guard { index, range });
        }
    }
    if elements.is_empty() {
        return None;
    }
    let mut needed = Vec::new();
    for guard in kept {
        let reach = guard.reach(&elements, counts);
        if guard.range.start.max(reach.start) >= guard.range.end.min(reach.end) {
            return None;
        } else if guard.range.start > reach.start || guard.range.end < reach.end {
            needed.push(guard);
        }
    }
    Some((elements, needed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_keeps_exactly_the_places_that_pass() {
        let counts = [9, 4];
        for case in 0..5 * 3 * 7 * 4 * 4 {
            let [along, across, first, start, len] =
                [(1, 5), (5, 3), (15, 7), (105, 4), (420, 4)].map(|(weight, count)| case / weight % count);
            let index = Index::element().times(along - 2) + Index::counter(1).times(3 * (across - 1));
            let guard = (index + 2 * first as usize - 6).within(start as usize..(start + 3 * len) as usize);
            let holds = |guard: &Guard, element: usize, line: usize| {
                let Guard { index, range } = guard;
                range.contains(
                    &((index.first + index.step(0) * element as isize + index.step(1) * line as isize)
                        as i128),
                )
            };
            let (elements, needed) = narrowed([guard.clone()].into_iter(), 0..9, &counts).unwrap_or_default();
            for (element, line) in (0..36).map(|place| (place % 9, place / 9)) {
                let is_kept =
                    elements.contains(&element) && needed.iter().all(|own| holds(own, element, line));
                assert_eq!(is_kept, holds(&guard, element, line), "{guard:?} at {element} of line {line}");
            }
        }
    }
}
