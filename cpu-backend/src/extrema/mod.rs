//! Extrema of a whole view and of each row.

mod keyed;
pub(crate) mod natural;

use wavelane_core::{
    Checked, Extrema, ExtremaRequest, Extremum, MinMax, Queue, RawValue, Result, RowExtremaRequest, Rows,
    Strategy,
};

use self::keyed::Keyed;
pub use self::keyed::search_in_order;
use crate::CpuBackend;
use crate::memory::{Span, borrow};
use crate::workers::{GRAIN, Workers};

/// A task evaluates the keys of its winners again, which must be little beside its whole.
const KEY_GRAIN: usize = 8 * GRAIN;

struct Searcher<'a> {
    request: &'a ExtremaRequest,
    natural: Option<natural::Search>,
    /// `None` to stay on one thread.
    workers: Option<&'a Workers>,
    size: usize,
}

impl<'a> Searcher<'a> {
    fn new(backend: &'a CpuBackend, request: &'a ExtremaRequest) -> Result<Self> {
        if request.order.expression().is_none() {
            return Err(backend.info().unsupported("a comparison in device source"));
        }
        let element = request.input.element();
        // Halves are quicker as a key, which widens them a vector at a time.
        let is_natural = request.order.is_natural() && !element.scalar().is_half();
        Ok(Self {
            request,
            natural: is_natural.then(|| natural::for_numbers(element.scalar())),
            workers: (request.strategy != Strategy::SingleGroup).then_some(&backend.workers),
            size: element.size(),
        })
    }

    fn element<'b>(&self, elements: &'b [u8], index: usize) -> &'b [u8] {
        &elements[index * self.size..][..self.size]
    }

    /// `keyed` serves the searches of one length on one thread.
    fn find(&self, elements: &[u8], keyed: &mut Option<Keyed<'a>>) -> Option<[usize; 2]> {
        let ExtremaRequest { order, nan, .. }: &'a _ = self.request;
        let workers = match (self.natural, self.workers) {
            (Some(search), workers) => return search(workers, elements, *nan),
            (None, Some(workers)) if elements.len() > KEY_GRAIN * self.size => workers,
            (None, _) => {
                *keyed = keyed.take().or_else(|| Keyed::new(order, elements.len() / self.size));
                return keyed.as_mut()?.search(elements, *nan);
            }
        };
        let found = workers.map(elements.chunks(KEY_GRAIN * self.size).enumerate(), |(piece, elements)| {
            let [low, high] = search_in_order(order, elements, *nan)?.map(|index| piece * KEY_GRAIN + index);
            Some([low.min(high), low.max(high)])
        });
        let winners: Vec<usize> = found.into_iter().flatten().flatten().collect();
        let mut room = vec![[0u64; 2]; winners.len()];
        let finalists = &mut bytemuck::cast_slice_mut(&mut room)[..winners.len() * self.size];
        finalists
            .chunks_mut(self.size)
            .zip(&winners)
            .for_each(|(to, &index)| to.copy_from_slice(self.element(elements, index)));
        Some(search_in_order(order, finalists, *nan)?.map(|place| winners[place]))
    }
}

impl Extrema for CpuBackend {
    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        let _timed = self.workers.kernel("extrema");
        let searcher = Searcher::new(self, request)?;
        Ok(borrow(&Span::of_views(self.owner, [&request.input])?, &[], |input, _| {
            let found =
                |index| Extremum::new(index as u64, RawValue::from_bytes(searcher.element(input[0], index)));
            searcher.find(input[0], &mut None).map(|[min, max]| MinMax::new(found(min), found(max)))
        }))
    }

    fn min_max_of_rows(&self, request: &Checked<RowExtremaRequest>) -> Result<()> {
        let _timed = self.workers.kernel("extrema of rows");
        let searcher = Searcher::new(self, &request.search)?;
        let (Rows { len, columns, .. }, size) = (&request.rows, searcher.size);
        let wanted: Vec<_> = [&request.min, &request.max]
            .into_iter()
            .enumerate()
            .filter_map(|(end, to)| Some((to.as_ref()?, end)))
            .collect();
        let outputs =
            Span::of_views(self.owner, wanted.iter().flat_map(|(to, _)| [&to.values, &to.indices]))?;
        borrow(&Span::of_views(self.owner, [&request.search.input])?, &outputs, |input, outputs| {
            // Each task has some rows, and their part of each output.
            let task_rows = (GRAIN / len).max(1);
            let mut parts: Vec<_> = (outputs.as_chunks_mut::<2>().0.iter_mut())
                .map(|[values, indices]| {
                    values.chunks_mut(task_rows * size).zip(indices.chunks_mut(task_rows * 8))
                })
                .collect();
            let tasks = input[0].chunks((task_rows * len).saturating_mul(size));
            let tasks =
                tasks.map(|rows| (rows, parts.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>()));
            self.workers.map(tasks, |(rows, mut parts)| {
                let mut keyed = None;
                for (place, row) in rows.chunks(len * size).enumerate() {
                    let found = searcher.find(&row[columns.start * size..columns.end * size], &mut keyed);
                    for ((values, indices), &(_, end)) in parts.iter_mut().zip(&wanted) {
                        let column = found.map(|both: [usize; 2]| columns.start + both[end]);
                        let index = column.map_or(Rows::NO_INDEX, |column| column as u64);
                        values[place * size..][..size]
                            .copy_from_slice(searcher.element(row, column.unwrap_or(columns.start)));
                        indices[place * 8..][..8].copy_from_slice(&index.to_ne_bytes());
                    }
                }
            });
        });
        Ok(())
    }
}
