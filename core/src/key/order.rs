//! A key or condition that has met its element type: what a backend gets.

use std::cmp::Ordering;

use super::evaluate::Column;
use super::program::{Kind, Operation, Program};
use super::render::{self, Renderer};
use super::{Criterion, typing};
use crate::rank::bits_from;
use crate::{DeviceInfo, ElementType, NanPolicy, Result, ScalarType, Search};

/// Elements evaluated at once, whose columns stay in the cache.
const BATCH: usize = 512;

/// How elements of one type compare. It searches on the host, and renders to device code.
#[derive(Clone, Debug)]
pub struct Order {
    element: ElementType,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Key(Program),
    Condition(Program),
    Source(String),
}

impl Order {
    /// How many constants reach a kernel as an argument. Any others are part of its source.
    #[doc(hidden)]
    pub const CONSTANTS: usize = 8;

    /// How `search` compares elements of this type, or an error if its key does not suit them.
    pub fn new(search: &Search, element: ElementType) -> Result<Self> {
        let form = match &search.by {
            Criterion::Key(key) => Form::Key(typing::settle(&key.0, element, false)?),
            Criterion::Condition(condition) => Form::Condition(typing::settle(&condition.0, element, true)?),
            Criterion::Source(body) => Form::Source(body.clone()),
        };
        Ok(Self { element, form })
    }

    pub(crate) fn element(&self) -> ElementType {
        self.element
    }

    fn program(&self) -> Option<&Program> {
        match &self.form {
            Form::Key(program) | Form::Condition(program) => Some(program),
            Form::Source(_) => None,
        }
    }

    pub(crate) fn require(&self, device: &DeviceInfo) -> Result<()> {
        let double = Kind::Float(ScalarType::F64);
        if self.program().is_some_and(|program| program.steps.iter().any(|step| step.kind == double)) {
            device.require(ElementType::Scalar(ScalarType::F64))?;
        }
        device.require(self.element)
    }

    /// Whether plain numbers compare by their own value.
    pub fn is_natural(&self) -> bool {
        matches!(&self.form, Form::Key(program) if program.steps.len() == 1 && program.reads(0))
            && self.element.components() == 1
    }

    /// Whether this is a caller's device source, which the host cannot evaluate.
    #[doc(hidden)]
    pub fn needs_compiler(&self) -> bool {
        self.program().is_none()
    }

    /// The order in the kernel dialect, as `wavelane-algorithms` includes it. It defines either
    /// `KEY_RANK` and `key_rank`, or `precedes` and `counts_as_nan`.
    #[doc(hidden)]
    pub fn device_source(&self) -> String {
        let components = self.element.components();
        match &self.form {
            Form::Key(program) => Renderer::new(program, components).key(),
            Form::Condition(program) => Renderer::new(program, components).condition(),
            Form::Source(body) => render::source(body, self.element.scalar(), components),
        }
    }

    /// The `Constants` argument of that source, so that a new constant needs no new kernel.
    #[doc(hidden)]
    pub fn device_constants(&self) -> [u64; Self::CONSTANTS] {
        let steps = self.program().into_iter().flat_map(|program| &program.steps);
        let mut floats = steps.filter_map(|step| match (step.operation, step.kind) {
            (Operation::Constant(bits), Kind::Float(_)) => Some(bits),
            _ => None,
        });
        std::array::from_fn(|_| floats.next().unwrap_or(0))
    }

    /// The indices of the least and the greatest of the elements with these bytes, on this thread.
    /// `None` if there is nothing to compare, or the order is device source, which needs a compiler.
    pub fn search(&self, elements: &[u8], nan: NanPolicy) -> Option<[usize; 2]> {
        let (program, len) = (self.program()?, elements.len() / self.element.size());
        let (mut winners, mut batch) = (None::<[usize; 2]>, Vec::with_capacity(BATCH + 2));
        for start in (0..len).step_by(BATCH) {
            // The winners so far enter each batch first, so that they win its ties.
            batch.clear();
            batch.extend(winners.iter().flat_map(|&[low, high]| [low.min(high), low.max(high)]));
            batch.extend(start..len.min(start + BATCH));
            let (nans, found) = match self.form {
                Form::Key(_) => self.search_by_key(program, elements, &batch),
                _ => self.search_by_condition(program, elements, &batch),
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

    fn load(&self, elements: &[u8], indices: &[usize], component: usize) -> Column {
        fn gather<const BYTES: usize>(bytes: &[u8], places: impl Iterator<Item = usize>) -> Column {
            let numbers = bytes.as_chunks::<BYTES>().0;
            places.map(|place| bits_from(&numbers[place])).collect()
        }

        let components = self.element.components();
        let places = indices.iter().map(|index| index * components + component);
        match self.element.scalar().size() {
            1 => gather::<1>(elements, places),
            2 => gather::<2>(elements, places),
            4 => gather::<4>(elements, places),
            _ => gather::<8>(elements, places),
        }
    }

    /// Which of `batch` count as NaN, and the extrema of the others.
    fn search_by_key(
        &self,
        program: &Program,
        elements: &[u8],
        batch: &[usize],
    ) -> (Vec<bool>, Option<[usize; 2]>) {
        let columns = program.evaluate(batch.len(), |_, component| self.load(elements, batch, component));
        let parts: Vec<Column> = program.results.iter().map(|&part| program.ranks(part, &columns)).collect();
        let mut nans = vec![false; batch.len()];
        for (ranks, &part) in parts.iter().zip(&program.results) {
            let last = program.kind(part).last_rank();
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
        &self,
        program: &Program,
        elements: &[u8],
        batch: &[usize],
    ) -> (Vec<bool>, Option<[usize; 2]>) {
        let (scalar, mut nans) = (program.scalar, vec![false; batch.len()]);
        for component in (0..self.element.components()).filter(|&component| program.reads(component)) {
            let values = self.load(elements, batch, component);
            nans.iter_mut()
                .zip(values)
                .for_each(|(nan, bits)| *nan |= scalar.rank_of(bits) > scalar.last_rank());
        }
        let winner = |descending: bool| {
            let mut field: Vec<usize> =
                batch.iter().zip(&nans).filter(|(_, nan)| !**nan).map(|(&index, _)| index).collect();
            while field.len() > 1 {
                let (pairs, bye) = field.as_chunks::<2>();
                let columns = program.evaluate(pairs.len(), |side, component| {
                    // The later of a pair must strictly beat the earlier.
                    let seat = usize::from((side == 0) != descending);
                    self.load(elements, &pairs.iter().map(|pair| pair[seat]).collect::<Vec<_>>(), component)
                });
                let winners =
                    pairs.iter().zip(&columns[program.results[0]]).map(|(pair, &later)| pair[later as usize]);
                field = winners.chain(bye.iter().copied()).collect();
            }
            field.pop()
        };
        let found = winner(false).zip(winner(true)).map(|(low, high)| [low, high]);
        (nans, found)
    }
}
