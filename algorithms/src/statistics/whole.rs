//! The moments and quantiles of all the values, with the whole device.
//!
//! How many reads a selection takes depends on the data. A host that is waiting anyway queues the usual number
//! and then looks. With no host to look, the most that could be needed are queued, and the idle ones end at once.

use wavelane_core::{Error, Moments, Queue, RawSummaries, RawView, Result, ScalarType, SortOrder};

use super::moments::{self, BLOCK, FEW_PARTIALS, Partial};
use super::quantiles::floyd_rivest::Filter;
use super::quantiles::radix_select::{BRACKETS, Command, Reads, Search, Selector, Source, Stage, WHOLE_BINS};
use super::quantiles::sorted;
use super::segmented::{Route, Segmented};
use super::{lone, outright};
use crate::executor::Executor;
use crate::kernel::{Any, Kernels, Slice};
use crate::primitives::constants;
use crate::program::Program;
use crate::sort::Sorting;

/// Values that are not empty, and what is needed to select among them.
struct Whole<'a> {
    kernels: &'a Kernels,
    input: Slice<Any>,
    scalar: ScalarType,
    selector: Selector,
    filter: Option<Filter>,
    /// The most partial moments to leave in the selector's state, and how many are there.
    few: u64,
    partials: Option<u32>,
}

impl<'a> Whole<'a> {
    fn new(
        program: &mut Program,
        kernels: &'a Kernels,
        (input, scalar): (Slice<Any>, ScalarType),
        route: Route,
        few: u64,
    ) -> Result<Self> {
        let is_sampled = route == Route::Fast && Filter::suits(input.len, &kernels.machine);
        let filter = is_sampled.then(|| Filter::new(program, kernels, input, scalar)).transpose()?;
        let bins = filter.as_ref().map_or_else(|| program.zeros(WHOLE_BINS), Filter::bins);
        let selector = Selector::of_whole(program, kernels, scalar, bins)?;
        Ok(Self { kernels, input, scalar, selector, filter, few, partials: None })
    }

    /// Plans the moments if need be, and the selection of these quantiles. It says how and where that goes on.
    fn begin(
        &mut self,
        program: &mut Program,
        (quantiles, first_quantile): (&[f64], u64),
        reads: Reads,
    ) -> Result<(Command, Source)> {
        if let Some(filter) = &self.filter {
            return Ok(filter.plan(
                program,
                &mut self.selector,
                (quantiles, first_quantile),
                self.few,
                reads,
            ));
        }
        let partials = match self.partials {
            Some(partials) => partials,
            None => moments::plan(
                program,
                self.kernels,
                self.input,
                self.scalar,
                self.selector.partials(),
                self.few,
            )?,
        };
        self.partials = Some(partials);
        let command = Command { first_quantile, ..Command::new(Stage::Begin, quantiles, partials) };
        self.selector.plan(program, command, Source::Values(self.input), reads);
        Ok((command, Source::Values(self.input)))
    }

    /// Selects until each target has one rank, or turns out to lie outside its range.
    fn settle(
        &mut self,
        executor: &Executor,
        program: &mut Program,
        command: Command,
        source: Source,
    ) -> Result<(Search, [Partial; FEW_PARTIALS])> {
        // Each read settles a bit at the least, so only a failing device gets to the end.
        for _ in 0..u64::BITS {
            let progress = executor.fetch(program, self.selector.progress())?[0];
            let search = self.selector.search_in(&progress);
            if search.is_settled() {
                return Ok((search, progress.partials));
            }
            self.selector.plan_read(program, command, source);
        }
        let (device, cause) =
            (executor.info().name.clone(), "its counts of the same values kept changing".into());
        Err(Error::DeviceLost { device, cause })
    }
}

/// Waits for the moments of `input`, and for the ranks on both sides of each quantile.
pub(super) fn summarize(
    executor: &Executor,
    input: &RawView,
    quantiles: &[f64],
    route: Route,
) -> Result<RawSummaries> {
    let (scalar, mut program, few) = (input.element().scalar(), Program::default(), FEW_PARTIALS as u64);
    let (input, kernels) = (program.input(input), &executor.kernels);
    if input.len == 0 {
        return Ok(RawSummaries::new(vec![Moments::empty(scalar)], vec![[0; 2]; quantiles.len()]));
    }
    if route.sorts(quantiles, &kernels.machine)
        || outright::suits((input, scalar), quantiles, &kernels.machine)
    {
        let found = plan(&mut program, kernels, (input, scalar), quantiles, route)?;
        return Ok(found.fetch(executor, &mut program)?.0);
    }
    let (mut partials, mut neighbours) = (Vec::new(), Vec::with_capacity(quantiles.len()));
    if quantiles.is_empty() {
        let results = program.scratch(few);
        let count = moments::plan(&mut program, kernels, input, scalar, results, few)?;
        partials = executor.fetch(&mut program, results.read_only().slice(0, count.into()))?;
    } else if input.len <= BLOCK {
        // The partial and the neighbours lie together, to come back in one transfer.
        let (words, wanted) = ((size_of::<Partial>() / 8) as u64, 2 * quantiles.len() as u64);
        let results = program.scratch::<u64>(words + wanted);
        let places = (results.cast(), results.slice(words, wanted));
        lone::plan(&mut program, kernels, (input, scalar), quantiles, places)?;
        let results = executor.fetch(&mut program, results.read_only().slice(0, words + wanted))?;
        let (partial, ranks) = results.split_at(words as usize);
        (partials, neighbours) = (bytemuck::cast_slice(partial).to_vec(), ranks.as_chunks().0.to_vec());
    } else {
        let mut whole = Whole::new(&mut program, kernels, (input, scalar), route, few)?;
        for quantiles in quantiles.chunks(BRACKETS) {
            let (command, source) = whole.begin(&mut program, (quantiles, 0), Reads::Usual)?;
            let (mut search, found) = whole.settle(executor, &mut program, command, source)?;
            if search.has_lost_any() {
                let restart = Command { stage: Stage::Restart, ..command };
                whole.selector.plan(&mut program, restart, Source::Values(input), Reads::Usual);
                (search, _) = whole.settle(executor, &mut program, restart, Source::Values(input))?;
            }
            partials = found.to_vec();
            neighbours.extend(&search.ranks()[..quantiles.len()]);
        }
    }
    Ok(RawSummaries::new(vec![moments::merged(scalar, &partials, input.len)?], neighbours))
}

/// Plans the same with no wait.
pub(super) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    (input, scalar): (Slice<Any>, ScalarType),
    quantiles: &[f64],
    route: Route,
) -> Result<Segmented> {
    let bounds = constants::table(program, kernels, &[0, input.len])?;
    let mut found = Segmented::new(program, kernels, (scalar, input.len), (bounds, 1), quantiles)?;
    let is_countable = outright::suits((input, scalar), quantiles, &kernels.machine);
    if input.len == 0 || is_countable && outright::plan(program, kernels, &mut found, input)? {
        return Ok(found);
    }
    let is_sorted = route.sorts(quantiles, &kernels.machine);
    if quantiles.is_empty() || is_sorted || input.len <= BLOCK {
        let partial = program.scratch(1);
        found.partials = partial.read_only().slice(0, 1);
        if quantiles.is_empty() || is_sorted {
            moments::plan(program, kernels, input, scalar, partial, 1)?;
        } else {
            let neighbours = found.neighbours.cast().slice(0, 2 * found.quantiles.len);
            lone::plan(program, kernels, (input, scalar), quantiles, (partial, neighbours))?;
        }
        if is_sorted {
            let copy = program.scratch_elements(scalar.size(), input.len);
            Sorting {
                keys: input,
                scalar,
                rows: 1,
                buckets: None,
                order: SortOrder::Ascending,
                sorted: Some(copy),
                payload: None,
            }
            .plan(program, kernels)?;
            sorted::plan(program, kernels, &found, copy.read_only())?;
        }
        return Ok(found);
    }
    let mut whole = Whole::new(program, kernels, (input, scalar), route, 1)?;
    whole.selector.report_to(&found);
    found.partials = whole.selector.partials().read_only().slice(0, 1);
    for (first_quantile, quantiles) in (0..).step_by(BRACKETS).zip(quantiles.chunks(BRACKETS)) {
        let (command, _) = whole.begin(program, (quantiles, first_quantile), Reads::Most)?;
        if command.stage == Stage::Resume {
            whole.selector.plan(
                program,
                Command { stage: Stage::Restart, ..command },
                Source::Values(input),
                Reads::Most,
            );
        }
    }
    Ok(found)
}
