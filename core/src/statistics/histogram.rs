//! Counts of values by range.

use super::CountRequest;
use crate::error::at_most;
use crate::{Array, Arrays, Engine, Error, Input, Result, Scalar, ScalarType};

/// The bins of a histogram: at most 1,000,000. Each holds its lower edge, and the last its upper too.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins(pub(super) Vec<f64>);

const MOST_BINS: usize = 1_000_000;

impl Bins {
    /// `count` bins of equal width from `first` to `last`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] unless there are two or more finite edges in rising order, and
    /// [`Error::TooLarge`] past a million bins.
    pub fn uniform(count: usize, first: f64, last: f64) -> Result<Self> {
        at_most("a histogram in bins", count as u128, MOST_BINS as u128)?;
        let edge = |place: usize| match (last - first) / count as f64 {
            _ if place == count => last,
            width if width.is_finite() => first + place as f64 * width,
            _ => 2.0 * (first / 2.0 + place as f64 * ((last / 2.0 - first / 2.0) / count as f64)),
        };
        Self::from_edges((0..=count).map(edge))
    }

    /// The bins between these edges, which are finite and never fall.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] unless there are two or more finite edges in rising order, and
    /// [`Error::TooLarge`] past a million bins.
    pub fn from_edges(edges: impl IntoIterator<Item = f64>) -> Result<Self> {
        let edges: Vec<f64> = edges.into_iter().take(MOST_BINS + 2).collect();
        at_most("a histogram in bins", edges.len().saturating_sub(1) as u128, MOST_BINS as u128)?;
        if edges.len() < 2 || !edges.iter().all(|edge| edge.is_finite()) || !edges.is_sorted() {
            return Err(Error::InvalidArgument(
                "a histogram needs two or more finite edges in rising order".into(),
            ));
        }
        Ok(Self(edges))
    }

    /// The edges, one more than there are bins.
    pub fn edges(&self) -> &[f64] {
        &self.0
    }

    /// The ranks at which each bin starts, then those above, then NaN; as far as the type has them.
    pub(crate) fn thresholds(&self, scalar: ScalarType) -> Vec<u64> {
        let starts = self
            .0
            .iter()
            .enumerate()
            .map(|(place, &edge)| scalar.first_rank_from(edge, place + 1 == self.0.len()));
        starts
            .chain([u128::from(scalar.last_rank()) + 1])
            .filter(|&rank| rank <= u128::from(scalar.all_bits()))
            .map(|rank| rank as u64)
            .collect()
    }

    /// The histogram, from the counts between its thresholds.
    pub(super) fn filled(&self, mut counts: Vec<u64>) -> Histogram {
        let edges = self.0.len();
        counts.resize(edges + 2, 0);
        let (below, above, missing) = (counts[0], counts[edges], counts[edges + 1]);
        Histogram { edges: self.0.clone(), counts: counts[1..edges].to_vec(), below, above, missing }
    }
}

/// How many values lie in each bin. Values are compared with the edges exactly, whatever their type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Histogram {
    /// The bins' edges, one more than there are bins.
    pub edges: Vec<f64>,
    /// Values in each bin.
    pub counts: Vec<u64>,
    /// Values below the first edge.
    pub below: u64,
    /// Values above the last edge.
    pub above: u64,
    /// Values that are NaN.
    pub missing: u64,
}

impl Histogram {
    /// The histogram of these values and those of `other`, which must have the same edges.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if the edges differ, or a count would pass 64 bits.
    pub fn merge(&self, other: &Self) -> Result<Self> {
        if self.edges != other.edges {
            return Err(Error::InvalidArgument("histograms with different edges cannot merge".into()));
        }
        let add = |a: u64, b: u64| {
            a.checked_add(b)
                .ok_or_else(|| Error::InvalidArgument("a histogram's count would pass 64 bits".into()))
        };
        Ok(Self {
            edges: self.edges.clone(),
            counts: self.counts.iter().zip(&other.counts).map(|(&a, &b)| add(a, b)).collect::<Result<_>>()?,
            below: add(self.below, other.below)?,
            above: add(self.above, other.above)?,
            missing: add(self.missing, other.missing)?,
        })
    }
}

impl Engine {
    /// Counts the values in each of `bins`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn histogram<T: Scalar>(&self, input: &impl Input<T>, bins: &Bins) -> Result<Histogram> {
        self.arrays().histogram(input.array(), bins)
    }
}

impl Arrays<'_> {
    /// [`Engine::histogram`].
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn histogram(self, input: &Array, bins: &Bins) -> Result<Histogram> {
        span!("histogram", self.0, input);
        let request = CountRequest::new(
            self.call(|call| call.input(input))?,
            bins.thresholds(input.element().scalar()),
        );
        Ok(bins.filled(self.0.backend().statistics().count_ranks(&request.check(self.0.queue())?)?))
    }
}
