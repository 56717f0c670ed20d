//! Summaries that stay on the device, so that more work can follow with no wait.

use super::finish::describe;
use super::request::MOMENT_ROWS;
use super::summary::QUARTILES;
use super::{DescribeOptions, DescribeRequest, Summary};
use crate::{Array, Arrays, Buffer, Element, Engine, Input, Result, Scalar, View};

/// The [`Summary`] of each group, on the device, with a view for each figure that has an element for each group.
///
/// ```
/// # use wavelane_core::{DescribeOptions, Engine, Result};
/// # fn driest(gpu: &Engine) -> Result<()> {
/// let (rain, stations) = (gpu.upload(&[4.0f32, 0.5, 6.0, 1.5])?, gpu.upload(&[0u32, 1, 0, 1])?);
/// let mut by_station = gpu.summaries(2, DescribeOptions::default())?;
/// gpu.describe_groups_into(&rain, &stations, &mut by_station)?; // nothing waits
/// assert_eq!(gpu.min(&by_station.median())?.map(|found| found.index), Some(1));
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Summaries {
    groups: usize,
    options: DescribeOptions,
    counts: Buffer<u64>,
    figures: Buffer<f64>,
}

macro_rules! rows {
    ($($(#[$doc:meta])* $name:ident: $table:ident[$row:expr] as $type:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> View<'_, $type> {
            self.row(&self.$table, $row)
        }
    )*};
}

impl Summaries {
    /// How many groups there are.
    pub fn groups(&self) -> usize {
        self.groups
    }

    rows! {
        /// Values that are not NaN.
        count: counts[0] as u64;
        /// Values that are NaN.
        missing: counts[1] as u64;
        /// The least values.
        min: figures[0] as f64;
        /// The greatest values.
        max: figures[1] as f64;
        /// The sums.
        sum: figures[2] as f64;
        /// The arithmetic means.
        mean: figures[3] as f64;
        /// The variances.
        variance: figures[4] as f64;
        /// The standard deviations.
        std: figures[5] as f64;
        /// The lower quartiles.
        q1: figures[MOMENT_ROWS] as f64;
        /// The medians.
        median: figures[MOMENT_ROWS + 1] as f64;
        /// The upper quartiles.
        q3: figures[MOMENT_ROWS + 2] as f64;
    }

    /// The quantile at this position in the options' list, if there is one.
    pub fn quantile(&self, position: usize) -> Option<View<'_, f64>> {
        let row = || self.row(&self.figures, MOMENT_ROWS + QUARTILES.len() + position);
        (position < self.options.quantiles.len()).then(row)
    }

    /// One element: how many values had an id that is no group's. They are in no summary.
    pub fn ungrouped(&self) -> View<'_, u64> {
        self.counts.slice(2 * self.groups..).expect("the counts end with it")
    }

    fn row<'a, T: Element>(&self, table: &'a Buffer<T>, row: usize) -> View<'a, T> {
        table.slice(row * self.groups..(row + 1) * self.groups).expect("the table has every row")
    }
}

impl Engine {
    /// Room for the summaries of `groups` groups, which will be computed by these options.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`](crate::Error::TooLarge) past 2²⁴ groups or the limits on quantiles, [`Error::InvalidArgument`](crate::Error::InvalidArgument) for a quantile
    /// outside 0 to 1, and [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    pub fn summaries(&self, groups: usize, options: DescribeOptions) -> Result<Summaries> {
        let quantiles = options.all_quantiles();
        super::request::check_wanted(groups, &quantiles)?;
        let (counts, figures) =
            (self.zeros(2 * groups + 1)?, self.zeros((MOMENT_ROWS + quantiles.len()) * groups)?);
        Ok(Summaries { groups, options, counts, figures })
    }

    /// Queues what [`describe_with`](Self::describe_with) computes, with the same bits, into summaries of one group.
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`](crate::Error::LengthMismatch) if they are for more groups or none, [`Error::ForeignResource`](crate::Error::ForeignResource) for another
    /// engine's, [`Error::Unsupported`](crate::Error::Unsupported) for `f64` input on a device without it, and [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    pub fn describe_into<T: Scalar>(&self, input: &impl Input<T>, summaries: &mut Summaries) -> Result<()> {
        self.arrays().describe_into(input.array(), None, summaries)
    }

    /// Queues what [`describe_groups`](Self::describe_groups) computes, with the same bits. Nothing waits, so an id
    /// that is no group's cannot be refused: its value is left out, and [counted](Summaries::ungrouped).
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`](crate::Error::LengthMismatch) unless each value has an id; the others are as for [`describe_into`](Self::describe_into).
    pub fn describe_groups_into<T: Scalar>(
        &self,
        input: &impl Input<T>,
        ids: &impl Input<u32>,
        summaries: &mut Summaries,
    ) -> Result<()> {
        self.arrays().describe_into(input.array(), Some(ids.array()), summaries)
    }

    /// Waits for queued work, and returns each group's summary.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignResource`](crate::Error::ForeignResource) for another engine's summaries, and the failure of any queued work.
    pub fn download_summaries(&self, summaries: &Summaries) -> Result<Vec<Summary>> {
        self.read_summaries(summaries).map(|(all, _)| all)
    }

    /// The summaries, and how many values are in none.
    pub(super) fn read_summaries(&self, summaries: &Summaries) -> Result<(Vec<Summary>, u64)> {
        // Unlike zeros, ones are written, so the page faults happen while the device still works.
        let (mut counts, mut figures) =
            (vec![1u64; summaries.counts.len()], vec![1f64; summaries.figures.len()]);
        self.read(&summaries.counts, &mut counts)?;
        self.read(&summaries.figures, &mut figures)?;
        let groups = summaries.groups;
        let summary = |group: usize| {
            Summary::from_figures(
                [counts[group], counts[groups + group]],
                figures[group..].iter().step_by(groups).copied(),
            )
        };
        Ok(((0..groups).map(summary).collect(), counts[2 * groups]))
    }
}

impl Arrays<'_> {
    /// [`Engine::describe_into`], or with `ids` [`Engine::describe_groups_into`].
    ///
    /// # Errors
    ///
    /// As for those.
    pub fn describe_into(self, input: &Array, ids: Option<&Array>, to: &mut Summaries) -> Result<()> {
        span!("describe_into", self.0, input);
        let request = DescribeRequest {
            statistics: self.statistics_request(
                input,
                ids.map(|ids| (ids, to.groups)),
                to.options.all_quantiles(),
            )?,
            method: to.options.method,
            ddof: to.options.ddof,
            counts: to.counts.raw().clone(),
            figures: to.figures.raw().clone(),
        };
        describe(self.0.backend(), &request.check(self.0.queue())?)
    }
}
