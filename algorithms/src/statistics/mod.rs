//! Statistics: moments, quantiles and histograms, of all the values, by group or along axes.
//!
//! In this crate a *group* is of threads. The values that share an id are a *segment*, once they lie together.

pub(crate) mod along;
pub(crate) mod histogram;
pub(crate) mod lone;
pub(crate) mod moments;
pub(crate) mod outright;
pub(crate) mod quantiles;
mod segmented;
pub(crate) mod segments;
mod streaming;
pub(crate) mod summary;
mod whole;

use wavelane_core::{
    AxisReductions, Checked, CountRequest, DescribeRequest, Error, ExtremaRequest, Grouping,
    HostStatisticsRequest, LineCountRequest, LineExtremaRequest, LineMomentsRequest, RawSummaries, Result,
    RowQuantilesRequest, Search, Statistics, StatisticsRequest,
};

use self::segmented::{Route, Segmented};
use crate::executor::Executor;
use crate::extrema;
use crate::kernel::Kernels;
use crate::program::Program;

/// Plans the moments and the order statistics of each segment, with no wait.
fn plan(
    program: &mut Program,
    kernels: &Kernels,
    request: &StatisticsRequest,
    route: Route,
) -> Result<Segmented> {
    let StatisticsRequest { input, groups, quantiles } = request;
    let (values, scalar) = (program.input(input), input.element().scalar());
    match groups {
        Some(Grouping { ids, count }) => {
            let ids = program.input(ids);
            segments::plan(program, kernels, (values, scalar), (ids, *count as u64), quantiles, route)
        }
        None => whole::plan(program, kernels, (values, scalar), quantiles, route),
    }
}

/// Tries the fast route, and the frugal one if memory is short for that.
fn by_either_route<T>(attempt: impl Fn(Route) -> Result<T>) -> Result<T> {
    match attempt(Route::Fast) {
        Err(Error::OutOfMemory { .. }) => attempt(Route::Frugal),
        outcome => outcome,
    }
}

impl Statistics for Executor {
    fn summarize(&self, request: &Checked<StatisticsRequest>) -> Result<RawSummaries> {
        by_either_route(|route| {
            if request.groups.is_none() {
                return whole::summarize(self, &request.input, &request.quantiles, route);
            }
            let mut program = Program::default();
            let (summaries, ungrouped) =
                plan(&mut program, &self.kernels, request, route)?.fetch(self, &mut program)?;
            if let Some(Grouping { ids, count }) = request.groups.as_ref().filter(|_| ungrouped > 0) {
                let ids = extrema::min_max(self, &ExtremaRequest::new(ids.clone(), Search::default())?)?;
                Grouping::check_id(*count, ids.map_or(u32::MAX, |ids| ids.max.value.get()))?;
            }
            Ok(summaries)
        })
    }

    fn describe(&self, request: &Checked<DescribeRequest>) -> Option<Result<()>> {
        Some(by_either_route(|route| {
            let mut program = Program::default();
            let segmented = plan(&mut program, &self.kernels, &request.statistics, route)?;
            summary::plan(&mut program, &self.kernels, &segmented, request)?;
            self.submit(program)
        }))
    }

    fn summarize_in_chunks(
        &self,
        request: HostStatisticsRequest,
        chunk_len: usize,
    ) -> Option<Result<RawSummaries>> {
        Some(streaming::summarize(self, request, chunk_len))
    }

    fn count_ranks(&self, request: &Checked<CountRequest>) -> Result<Vec<u64>> {
        histogram::count(self, request)
    }
}

impl AxisReductions for Executor {
    fn line_moments(&self, request: &Checked<LineMomentsRequest>) -> Result<()> {
        self.submit(along::reduce::plan_moments(&self.kernels, request)?)
    }

    fn line_extrema(&self, request: &Checked<LineExtremaRequest>) -> Result<()> {
        self.submit(along::reduce::plan_extrema(&self.kernels, request)?)
    }

    fn line_counts(&self, request: &Checked<LineCountRequest>) -> Result<()> {
        self.submit(along::count::plan(self, request)?)
    }

    fn row_quantiles(&self, request: &Checked<RowQuantilesRequest>) -> Result<()> {
        by_either_route(|route| self.submit(along::quantiles::plan(&self.kernels, request, route)?))
    }
}
