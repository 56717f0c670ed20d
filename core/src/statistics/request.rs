//! What a backend is asked for statistics, and what it answers.

use super::{Moments, QuantileMethod};
use crate::error::at_most;
use crate::{Checked, Element, Error, Queue, RawView, Result, ScalarType};

/// The figures that come before the quantiles in [`DescribeRequest::figures`].
pub(super) const MOMENT_ROWS: usize = 6;
const MOST_GROUPS: u128 = 1 << 24;
const MOST_QUANTILES: u128 = 1 << 17;
const MOST_GROUP_QUANTILES: u128 = 1 << 27;
const MOST_THRESHOLDS: u128 = 1 << 20;

/// Which group each value belongs to.
#[derive(Clone, Debug)]
pub struct Grouping {
    /// A `u32` for each value.
    pub ids: RawView,
    /// How many groups there are. Some may be empty.
    pub count: usize,
}

impl Grouping {
    /// Groups numbered from 0 to `count − 1`.
    pub fn new(ids: RawView, count: usize) -> Self {
        Self { ids, count }
    }

    /// Refuses the greatest id if there is no such group. Only a backend can read the ids, so it
    /// calls this.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if `greatest` is `count` or more.
    pub fn check_id(count: usize, greatest: u32) -> Result<()> {
        if greatest as usize >= count {
            return Err(Error::InvalidArgument(format!(
                "a value is in group {greatest}, but there are {count} groups"
            )));
        }
        Ok(())
    }
}

/// One call of [`Statistics::summarize`].
#[derive(Clone, Debug)]
pub struct StatisticsRequest {
    /// Integers or floats.
    pub input: RawView,
    /// `None` for one group of all.
    pub groups: Option<Grouping>,
    /// Each from 0 to 1, in any order. There may be none.
    pub quantiles: Vec<f64>,
}

impl StatisticsRequest {
    /// A request with these fields.
    pub fn new(input: RawView, groups: Option<Grouping>, quantiles: Vec<f64>) -> Self {
        Self { input, groups, quantiles }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments; also [`Error::InvalidArgument`]
    /// for a quantile outside 0 to 1, and [`Error::TooLarge`] for too many groups or quantiles.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.input.expect_numbers("the input", queue)?;
        if let Some(Grouping { ids, .. }) = &self.groups {
            ids.expect("the group ids", queue.owner(), u32::TYPE, self.input.len())?;
        }
        check_wanted(self.groups.as_ref().map_or(1, |groups| groups.count), &self.quantiles)?;
        Ok(Checked(self))
    }
}

/// One call of [`Statistics::describe`].
#[derive(Clone, Debug)]
pub struct DescribeRequest {
    /// The values, their groups and the quantiles. Values whose id is no group's are left out.
    pub statistics: StatisticsRequest,
    /// How the quantiles are interpolated.
    pub method: QuantileMethod,
    /// The variance divides by the count less this.
    pub ddof: u64,
    /// `u64`: each group's count, then each group's missing values, then the number of values left out.
    pub counts: RawView,
    /// `f64`, in rows with an element for each group: the minimum, maximum, sum, mean, variance and deviation, as
    /// [`Moments`] gives them, and then each quantile.
    pub figures: RawView,
}

impl DescribeRequest {
    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [`StatisticsRequest::check`], and an output's wrong owner, type or length, or its overlap.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Checked(StatisticsRequest { input, groups, quantiles }) =
            &self.statistics.clone().check(queue)?;
        let count = groups.as_ref().map_or(1, |groups| groups.count);
        self.counts.expect("the summaries' counts", queue.owner(), u64::TYPE, 2 * count + 1)?;
        self.figures.expect(
            "the summaries",
            queue.owner(),
            f64::TYPE,
            (MOMENT_ROWS + quantiles.len()) * count,
        )?;
        let inputs = || groups.iter().map(|groups| &groups.ids).chain([input]);
        self.counts.expect_apart("the summaries' counts", inputs())?;
        self.figures.expect_apart("the summaries", inputs().chain([&self.counts]))?;
        Ok(Checked(self))
    }
}

/// One call of [`Statistics::summarize_on_host`]. Only an engine makes one, and has checked it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HostStatisticsRequest<'a> {
    /// The type of the values.
    pub scalar: ScalarType,
    /// The values, aligned for their type.
    pub bytes: &'a [u8],
    /// Each value's group and the number of groups, as in [`Grouping`]. `None` for one group of all.
    pub groups: Option<(&'a [u32], usize)>,
    /// Each from 0 to 1, in any order.
    pub quantiles: &'a [f64],
}

pub(crate) fn check_wanted(groups: usize, quantiles: &[f64]) -> Result<()> {
    let (groups, count) = (groups as u128, quantiles.len() as u128);
    at_most("the number of groups", groups, MOST_GROUPS)?;
    at_most("the number of quantiles", count, MOST_QUANTILES)?;
    at_most("the number of quantiles over all groups", groups * count, MOST_GROUP_QUANTILES)?;
    match quantiles.iter().find(|quantile| !(0.0..=1.0).contains(*quantile)) {
        Some(quantile) => {
            Err(Error::InvalidArgument(format!("the quantile {quantile} does not lie from 0 to 1")))
        }
        None => Ok(()),
    }
}

/// What [`Statistics::summarize`] finds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RawSummaries {
    /// For each group, what [`Moments::of`] gives for its values in their order.
    pub moments: Vec<Moments>,
    /// For each group and within it each quantile, the [ranks](crate::ScalarType::rank_of) at the
    /// two [positions](crate::QuantilePosition) among its sorted values. For an empty group, zeros.
    pub neighbours: Vec<[u64; 2]>,
}

impl RawSummaries {
    /// The two together.
    pub fn new(moments: Vec<Moments>, neighbours: Vec<[u64; 2]>) -> Self {
        Self { moments, neighbours }
    }
}

/// One call of [`Statistics::count_ranks`].
#[derive(Clone, Debug)]
pub struct CountRequest {
    /// Integers or floats.
    pub input: RawView,
    /// [Ranks](crate::ScalarType::rank_of) that never fall, and fit the input's width.
    pub thresholds: Vec<u64>,
}

impl CountRequest {
    /// A request to count the values between `thresholds`.
    pub fn new(input: RawView, thresholds: Vec<u64>) -> Self {
        Self { input, thresholds }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments; also [`Error::InvalidArgument`]
    /// for thresholds that fall or do not fit the type, and [`Error::TooLarge`] for too many.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.input.expect_numbers("the input", queue)?;
        at_most("the number of thresholds", self.thresholds.len() as u128, MOST_THRESHOLDS)?;
        if !self.thresholds.iter().chain([&self.input.element().scalar().all_bits()]).is_sorted() {
            return Err(Error::InvalidArgument("thresholds must rise, and fit the input's type".into()));
        }
        Ok(Checked(self))
    }
}

/// Statistics of a backend's buffers. No method changes its input.
pub trait Statistics {
    /// The moments and the order statistics of each group.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for an id that is no group's, [`Error::OutOfMemory`] for scratch, and the failure
    /// of the compiler or the driver.
    fn summarize(&self, request: &Checked<StatisticsRequest>) -> Result<RawSummaries>;

    /// Queues the whole summaries, into the backend's own buffers. With `None`, the default, the engine
    /// finishes what [`summarize`](Self::summarize) finds, and writes that there.
    fn describe(&self, _request: &Checked<DescribeRequest>) -> Option<Result<()>> {
        None
    }

    /// [`summarize`](Self::summarize) of host data, if the backend can read that where it is. With `None`, the engine uploads it.
    fn summarize_on_host(&self, _request: HostStatisticsRequest) -> Option<Result<RawSummaries>> {
        None
    }

    /// The same for data that is too much for the device, which may hold `chunk_len` values at a time: a power of two,
    /// from [`Moments::BLOCK`]. There are no groups. The default reads the data where it is, if the backend can.
    /// With `None`, the engine sorts a copy on the host.
    fn summarize_in_chunks(
        &self,
        request: HostStatisticsRequest,
        chunk_len: usize,
    ) -> Option<Result<RawSummaries>> {
        let _ = chunk_len;
        self.summarize_on_host(request)
    }

    /// One more count than there are thresholds. Count `k` is of the values whose rank has exactly
    /// `k` thresholds at or below it.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the driver.
    fn count_ranks(&self, request: &Checked<CountRequest>) -> Result<Vec<u64>>;
}
