//! The search by a key or a condition.

use std::cmp::Ordering;

use bytemuck::cast_slice_mut;
use wavelane_core::formula::Expression;
use wavelane_core::{Form, NanPolicy, Order, ScalarType};

use super::natural;
use crate::expr::{Block, Evaluator};
use crate::number::bits_at;
use crate::simd::prefetch_after;

/// Elements whose keys stay in the cache while they are searched.
const BATCH: usize = 2048;

/// The indices of the least and the greatest of the elements with these bytes, on this thread.
/// `None` if there is nothing to compare, or the order is device source, which needs a compiler.
pub fn search_in_order(order: &Order, elements: &[u8], nan: NanPolicy) -> Option<[usize; 2]> {
    Keyed::new(order, elements.len() / order.element().size())?.search(elements, nan)
}

/// One result of an expression, for each of a batch of elements.
struct Column {
    evaluator: Evaluator,
    scalar: ScalarType,
    room: Block,
}

impl Column {
    /// `inputs` each have the same number of elements of `size` bytes.
    fn of(&mut self, inputs: &[&[u8]], size: usize) -> &[u8] {
        let (block, own_size) = (self.evaluator.block_len(), self.scalar.size());
        let all = self.room.first_mut(inputs[0].len() / size * own_size);
        for (start, results) in (0..).step_by(block * size).zip(all.chunks_mut(block * own_size)) {
            let len = results.len() / own_size;
            // This is the first half. The search of the keys asks for the second, so that memory is never idle.
            prefetch_after(&inputs[0][start / 2..][..len * size / 2]);
            self.evaluator.run(len, &|side| &inputs[side][start..][..len * size], results);
        }
        all
    }
}

pub(super) struct Keyed<'a> {
    order: &'a Order,
    expression: &'a Expression,
    columns: Vec<Column>,
    size: usize,
}

impl<'a> Keyed<'a> {
    /// For searches of at most `most` elements.
    pub(super) fn new(order: &'a Order, most: usize) -> Option<Self> {
        let (expression, most) = (order.expression()?, most.min(BATCH) + 2);
        let column = |&result: &usize| Column {
            evaluator: Evaluator::new(expression, &[result], most),
            scalar: expression.formula.scalar(result),
            room: Block::default(),
        };
        let columns = expression.formula.results.iter().map(column).collect();
        Some(Self { order, expression, columns, size: order.element().size() })
    }

    pub(super) fn search(&mut self, elements: &[u8], nan: NanPolicy) -> Option<[usize; 2]> {
        let (size, is_key) = (self.size, matches!(self.order.form(), Form::Key(..)));
        if let ([key], true) = (&mut self.columns[..], is_key) {
            let (scalar, batches) = (key.scalar, elements.len().div_ceil(BATCH * size));
            return natural::for_keys(scalar)(batches, BATCH, nan, &mut |batch, visit| {
                let own = &elements[batch * BATCH * size..elements.len().min((batch + 1) * BATCH * size)];
                visit(key.of(&[own], size), &own[own.len() / 2..]);
            });
        }
        let (mut winners, mut field) = (None::<[usize; 2]>, Vec::new());
        for (start, batch) in (0..).step_by(BATCH).zip(elements.chunks(BATCH * size)) {
            // The winners so far enter each batch first, so that they win its ties.
            let held = Vec::from_iter(winners.iter().flat_map(|&[low, high]| [low.min(high), low.max(high)]));
            field.resize(held.len() + batch.len() / size, [0u64; 2]);
            let field = &mut cast_slice_mut(&mut field)[..held.len() * size + batch.len()];
            let (front, back) = field.split_at_mut(held.len() * size);
            front
                .chunks_mut(size)
                .zip(&held)
                .for_each(|(to, index)| to.copy_from_slice(&elements[index * size..][..size]));
            back.copy_from_slice(batch);
            let (nans, found) = if is_key { self.by_parts(field) } else { self.by_condition(field) };
            let index = |place: usize| held.get(place).copied().unwrap_or_else(|| start + place - held.len());
            if nan == NanPolicy::Wins
                && let Some(first) = nans.iter().position(|&nan| nan)
            {
                return Some([index(first); 2]);
            }
            winners = found.map(|found| found.map(index));
        }
        winners
    }

    /// Which of the elements count as NaN, and the extrema of the others.
    fn by_parts(&mut self, elements: &[u8]) -> (Vec<bool>, Option<[usize; 2]>) {
        let mut nans = vec![false; elements.len() / self.size];
        let ranks = |column: &mut Column| {
            let (scalar, numbers) = (column.scalar, column.of(&[elements], self.size));
            let ranks = Vec::from_iter(
                (0..nans.len()).map(|place| scalar.rank_of(bits_at(numbers, scalar.size(), place))),
            );
            nans.iter_mut().zip(&ranks).for_each(|(nan, &rank)| *nan |= rank > scalar.last_rank());
            ranks
        };
        let parts = Vec::from_iter(self.columns.iter_mut().map(ranks));
        let winner = |wanted: Ordering| {
            let key = |place: usize| parts.iter().map(move |ranks| ranks[place]);
            let better = |best, next| if key(next).cmp(key(best)) == wanted { next } else { best };
            (0..nans.len()).filter(|&place| !nans[place]).reduce(better)
        };
        let found = winner(Ordering::Less).zip(winner(Ordering::Greater)).map(<[usize; 2]>::from);
        (nans, found)
    }

    /// The same by a knockout between neighbours, so that each round is one evaluation.
    fn by_condition(&mut self, elements: &[u8]) -> (Vec<bool>, Option<[usize; 2]>) {
        let (scalar, size, parts) =
            (self.order.element().scalar(), self.size, self.order.element().components());
        let mut nans = vec![false; elements.len() / size];
        for part in (0..parts).filter(|&part| self.expression.formula.reads(part)) {
            let rank = |place: usize| scalar.rank_of(bits_at(elements, scalar.size(), place * parts + part));
            nans.iter_mut().enumerate().for_each(|(place, nan)| *nan |= rank(place) > scalar.last_rank());
        }
        let mut winner = |descending: bool| {
            let mut field = Vec::from_iter((0..nans.len()).filter(|&place| !nans[place]));
            while field.len() > 1 {
                let (pairs, bye) = field.as_chunks::<2>();
                // The later of a pair must strictly beat the earlier.
                let sides = [!descending, descending].map(|is_later| {
                    let mut side = vec![0u64; (pairs.len() * size).div_ceil(8)];
                    for (to, pair) in cast_slice_mut::<u64, u8>(&mut side).chunks_mut(size).zip(pairs) {
                        to.copy_from_slice(&elements[pair[usize::from(is_later)] * size..][..size]);
                    }
                    side
                });
                let sides = sides.each_ref().map(|side| &bytemuck::cast_slice(side)[..pairs.len() * size]);
                let winners = pairs
                    .iter()
                    .zip(self.columns[0].of(&sides, size))
                    .map(|(pair, &later)| pair[usize::from(later)]);
                field = winners.chain(bye.iter().copied()).collect();
            }
            field.pop()
        };
        let found = winner(false).zip(winner(true)).map(<[usize; 2]>::from);
        (nans, found)
    }
}
