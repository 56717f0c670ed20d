//! The search by a key or a condition.

use std::cmp::Ordering;

use wavelane_core::expression::{Expression, Form};
use wavelane_core::{NanPolicy, Order};

use super::evaluate::{Column, Interpreter};

/// Elements evaluated at once, whose columns stay in the cache.
const BATCH: usize = 512;

/// The indices of the least and the greatest of the elements with these bytes, on this thread.
/// `None` if there is nothing to compare, or the order is device source, which needs a compiler.
pub fn search_in_order(order: &Order, elements: &[u8], nan: NanPolicy) -> Option<[usize; 2]> {
    let (expression, len) = (order.expression()?, elements.len() / order.element().size());
    let (mut winners, mut batch) = (None::<[usize; 2]>, Vec::with_capacity(BATCH + 2));
    for start in (0..len).step_by(BATCH) {
        // The winners so far enter each batch first, so that they win its ties.
        batch.clear();
        batch.extend(winners.iter().flat_map(|&[low, high]| [low.min(high), low.max(high)]));
        batch.extend(start..len.min(start + BATCH));
        let (nans, found) = match order.form() {
            Form::Key(_) => search_by_key(order, expression, elements, &batch),
            _ => search_by_condition(order, expression, elements, &batch),
        };
        if nan == NanPolicy::Wins
            && let Some(first) = nans.iter().position(|&nan| nan)
        {
            return Some([batch[first]; 2]);
        }
        winners = found;
    }
    winners
}

fn load(order: &Order, elements: &[u8], indices: &[usize], component: usize) -> Column {
    fn gather<const BYTES: usize>(bytes: &[u8], places: impl Iterator<Item = usize>) -> Column {
        let numbers = bytes.as_chunks::<BYTES>().0;
        let widened =
            |number: [u8; BYTES]| std::array::from_fn(|byte| number.get(byte).copied().unwrap_or(0));
        places.map(|place| u64::from_le_bytes(widened(numbers[place]))).collect()
    }

    let components = order.element().components();
    let places = indices.iter().map(|index| index * components + component);
    match order.element().scalar().size() {
        1 => gather::<1>(elements, places),
        2 => gather::<2>(elements, places),
        4 => gather::<4>(elements, places),
        _ => gather::<8>(elements, places),
    }
}

/// Which of `batch` count as NaN, and the extrema of the others.
fn search_by_key(
    order: &Order,
    expression: &Expression,
    elements: &[u8],
    batch: &[usize],
) -> (Vec<bool>, Option<[usize; 2]>) {
    let columns =
        Interpreter(expression).evaluate(batch.len(), |_, component| load(order, elements, batch, component));
    let parts: Vec<Column> =
        expression.results.iter().map(|&part| Interpreter(expression).ranks(part, &columns)).collect();
    let mut nans = vec![false; batch.len()];
    for (ranks, &part) in parts.iter().zip(&expression.results) {
        let last = expression.kind(part).last_rank();
        nans.iter_mut().zip(ranks).for_each(|(nan, &rank)| *nan |= rank > last);
    }
    // The first part is searched with no branch, and the others only where it ties.
    let leading = || parts[0].iter().zip(&nans);
    let ends = leading().fold([u64::MAX, 0], |[least, greatest], (&rank, &nan)| {
        let hidden = u64::from(nan).wrapping_neg();
        [least.min(rank | hidden), greatest.max(rank & !hidden)]
    });
    let winner = |end: u64, wanted: Ordering| {
        let mut tied = leading().enumerate().filter(|&(_, found)| found == (&end, &false));
        let first = tied.next()?.0;
        let later = |place: usize| parts[1..].iter().map(move |ranks| ranks[place]);
        let better = |best, (next, _)| if later(next).cmp(later(best)) == wanted { next } else { best };
        Some(batch[if parts.len() == 1 { first } else { tied.fold(first, better) }])
    };
    let found = winner(ends[0], Ordering::Less).zip(winner(ends[1], Ordering::Greater));
    (nans, found.map(|(low, high)| [low, high]))
}

/// A knockout between neighbours, so that each round is one evaluation.
fn search_by_condition(
    order: &Order,
    expression: &Expression,
    elements: &[u8],
    batch: &[usize],
) -> (Vec<bool>, Option<[usize; 2]>) {
    let (scalar, mut nans) = (expression.scalar, vec![false; batch.len()]);
    for component in (0..order.element().components()).filter(|&component| expression.reads(component)) {
        let values = load(order, elements, batch, component);
        nans.iter_mut().zip(values).for_each(|(nan, bits)| *nan |= scalar.rank_of(bits) > scalar.last_rank());
    }
    let winner = |descending: bool| {
        let mut field: Vec<usize> =
            batch.iter().zip(&nans).filter(|(_, nan)| !**nan).map(|(&index, _)| index).collect();
        while field.len() > 1 {
            let (pairs, bye) = field.as_chunks::<2>();
            let columns = Interpreter(expression).evaluate(pairs.len(), |side, component| {
                // The later of a pair must strictly beat the earlier.
                let seat = usize::from((side == 0) != descending);
                load(order, elements, &pairs.iter().map(|pair| pair[seat]).collect::<Vec<_>>(), component)
            });
            let winners =
                pairs.iter().zip(&columns[expression.results[0]]).map(|(pair, &later)| pair[later as usize]);
            field = winners.chain(bye.iter().copied()).collect();
        }
        field.pop()
    };
    let found = winner(false).zip(winner(true)).map(|(low, high)| [low, high]);
    (nans, found)
}
