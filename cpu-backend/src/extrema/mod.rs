//! Extrema of a whole view and of each row.

mod evaluate;
mod keyed;
mod natural;

use wavelane_core::{
    Checked, Extrema, ExtremaRequest, Extremum, MinMax, NanPolicy, Queue, RawValue, Result,
    RowExtremaRequest, Rows, Strategy, with_scalar,
};

pub use self::keyed::search_in_order;
use self::natural::search;
use crate::CpuBackend;
use crate::memory::{Span, borrow};
use crate::workers::{GRAIN, Workers};

/// Evaluating a key takes several times as long as reading an element.
const KEY_GRAIN: usize = GRAIN / 4;

type NaturalSearch = fn(Option<&Workers>, &[u8], NanPolicy) -> Option<[usize; 2]>;

struct Searcher<'a> {
    request: &'a ExtremaRequest,
    natural: Option<NaturalSearch>,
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
        let natural: NaturalSearch = with_scalar!(element.scalar(), T => search::<T>);
        Ok(Self {
            request,
            natural: request.order.is_natural().then_some(natural),
            workers: (request.strategy != Strategy::SingleGroup).then_some(&backend.workers),
            size: element.size(),
        })
    }

    fn element<'b>(&self, elements: &'b [u8], index: usize) -> &'b [u8] {
        &elements[index * self.size..][..self.size]
    }

    fn find(&self, elements: &[u8]) -> Option<[usize; 2]> {
        let ExtremaRequest { order, nan, .. } = self.request;
        let workers = match (self.natural, self.workers) {
            (Some(search), workers) => return search(workers, elements, *nan),
            (None, Some(workers)) if elements.len() > KEY_GRAIN * self.size => workers,
            (None, _) => return search_in_order(order, elements, *nan),
        };
        let found = workers.map(elements.chunks(KEY_GRAIN * self.size).enumerate(), |(piece, elements)| {
            let [low, high] = search_in_order(order, elements, *nan)?.map(|index| piece * KEY_GRAIN + index);
            Some([low.min(high), low.max(high)])
        });
        let winners: Vec<usize> = found.into_iter().flatten().flatten().collect();
        let finalists: Vec<u8> =
            winners.iter().flat_map(|&index| self.element(elements, index)).copied().collect();
        Some(search_in_order(order, &finalists, *nan)?.map(|place| winners[place]))
    }
}

impl Extrema for CpuBackend {
    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        let _timed = self.workers.kernel("extrema");
        let searcher = Searcher::new(self, request)?;
        Ok(borrow(&Span::of_views(self.owner, [&request.input])?, &[], |input, _| {
            let found =
                |index| Extremum::new(index as u64, RawValue::from_bytes(searcher.element(input[0], index)));
            searcher.find(input[0]).map(|[min, max]| MinMax::new(found(min), found(max)))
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
                for (place, row) in rows.chunks(len * size).enumerate() {
                    let found = searcher.find(&row[columns.start * size..columns.end * size]);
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
