//! The statistics of what was read.

use wavelane::{DescribeOptions, Element, Engine, Histogram, Scalar, ScalarType, Summary, with_scalar};
use wavelane_formats::Column;

use super::exact::{self, Exact};
use crate::failure::{Failure, Outcome};
use crate::input::Data;
use crate::plot;

/// Values that go to the device at once for a histogram.
const HISTOGRAM_CHUNK: usize = 1 << 22;

pub struct Results {
    pub all: Summary,
    /// In the order of their keys.
    pub groups: Vec<(Vec<String>, Summary)>,
    /// For all and then for each group, where integers are past 2⁵³.
    pub exact: Vec<Exact>,
    /// Of the finite values, if there are any and it is wanted.
    pub histogram: Option<Histogram>,
}

pub struct Job<'a> {
    pub engine: &'a Engine,
    pub options: &'a DescribeOptions,
    pub wants_histogram: bool,
    /// Whether a table's readings are rounded to `f32`.
    pub is_single: bool,
}

impl Job<'_> {
    pub fn run(&self, data: Data) -> Outcome<Results> {
        let integers = data.integers();
        match integers.as_ref().unwrap_or(&data).element() {
            element if element == i64::TYPE => return self.wide::<i64>(integers, data, |value| value as f64),
            element if element == u64::TYPE => return self.wide::<u64>(integers, data, |value| value as f64),
            _ => {}
        }
        let Data::Table(Column { values, group_ids, group_keys, .. }) = data else {
            if data.element().components() > 1 {
                return Err(Failure::input("statistics take real numbers, and these are complex"));
            }
            return with_scalar!(data.element().scalar(), T => self.whole(&data.values::<T>()?, T::nearest_f64));
        };
        if !self.is_single {
            return self.grouped(&values, &group_ids, group_keys, |value| value);
        }
        let values: Vec<f32> = values.into_iter().map(|value| value as f32).collect();
        let mut results = self.grouped(&values, &group_ids, group_keys, f64::from)?;
        results.groups.iter_mut().map(|(_, summary)| summary).chain([&mut results.all]).for_each(as_written);
        Ok(results)
    }

    /// For integers of 64 bits: an array's, or a table's `integers`.
    fn wide<T: Scalar + Into<i128>>(
        &self,
        integers: Option<Data>,
        data: Data,
        widen: fn(T) -> f64,
    ) -> Outcome<Results> {
        let values = integers.as_ref().unwrap_or(&data).values::<T>()?;
        let (rows, all_ids, keys) = match &data {
            Data::Table(column) => (&column.values[..], &column.group_ids[..], &column.group_keys[..]),
            Data::Array { .. } => Default::default(),
        };
        let (present, absent): (Vec<_>, Vec<_>) =
            all_ids.iter().zip(rows).partition(|(_, row)| !row.is_nan());
        let ids: Vec<u32> = present.into_iter().map(|(&id, _)| id).collect();
        let mut results = self.whole(&values, widen)?;
        results.all.missing = (data.count() - values.len()) as u64;
        let mut groups = match keys.len() {
            0 => Vec::new(),
            groups => self.engine.describe_host_groups(&values, &ids, groups, self.options)?,
        };
        absent.into_iter().for_each(|(&id, _)| groups[id as usize].missing += 1);
        if exact::is_needed(&results.all) {
            results.exact = exact::figures(
                self.engine,
                &values,
                &ids,
                groups.iter().map(|group| group.count),
                self.options,
            )?;
        }
        let of_groups = results.exact.split_off(results.exact.len().min(1));
        results.exact.extend(in_order(keys.to_vec(), of_groups).into_iter().map(|(_, exact)| exact));
        Ok(Results { groups: in_order(keys.to_vec(), groups), ..results })
    }

    fn whole<T: Scalar>(&self, values: &[T], widen: fn(T) -> f64) -> Outcome<Results> {
        let (engine, mut histogram) = (self.engine, None::<Histogram>);
        let finite = values.iter().map(|&value| widen(value)).filter(|value| value.is_finite());
        let ends = || finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        if let Some((least, greatest)) = self.wants_histogram.then(ends).flatten() {
            let is_whole =
                values.iter().all(|&value| widen(value).fract() == 0.0 || !widen(value).is_finite());
            let bins = plot::bins(least, greatest, values.len(), is_whole)?;
            for chunk in values.chunks(HISTOGRAM_CHUNK) {
                let part = engine.histogram(&engine.upload(chunk)?, &bins)?;
                histogram = Some(histogram.map_or(Ok(part.clone()), |so_far| so_far.merge(&part))?);
            }
        }
        Ok(Results {
            all: engine.describe_host(values, self.options)?,
            groups: Vec::new(),
            exact: Vec::new(),
            histogram,
        })
    }

    fn grouped<T: Scalar>(
        &self,
        values: &[T],
        ids: &[u32],
        keys: Vec<Vec<String>>,
        widen: fn(T) -> f64,
    ) -> Outcome<Results> {
        let Self { engine, options, .. } = *self;
        if keys.is_empty() {
            return self.whole(values, widen);
        }
        let all = engine.describe_host(values, options)?;
        let groups = engine.describe_host_groups(values, ids, keys.len(), options)?;
        Ok(Results { all, groups: in_order(keys, groups), exact: Vec::new(), histogram: None })
    }
}

/// A reading of 5.1 comes back as 5.1, not as the 5.099999904632568 that `f32` holds.
fn as_written(summary: &mut Summary) {
    let Summary { min, max, mean, std, q1, median, q3, quantiles, .. } = summary;
    for value in [min, max, mean, std, q1, median, q3].into_iter().chain(quantiles) {
        *value = (*value as f32).to_string().parse().unwrap_or(*value);
    }
}

/// Puts numbers first, by value, and then text by its characters.
fn natural_order(text: &str) -> (u64, &str) {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
    (number.map_or(u64::MAX, |number| ScalarType::F64.rank_of(number.to_bits())), text)
}

/// The groups in the order of their keys. There may be millions, so a key's start is sorted by
/// itself, and only ties follow the pointers to the rest.
fn in_order<T>(keys: Vec<Vec<String>>, summaries: Vec<T>) -> Vec<(Vec<String>, T)> {
    let start = |key: &Vec<String>| {
        let (rank, text) = natural_order(key.first().map_or("", String::as_str));
        (rank, u128::from_be_bytes(std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0))))
    };
    let mut order: Vec<_> = keys.iter().map(start).zip(0..keys.len()).collect();
    order.sort_unstable();
    for ties in order.chunk_by_mut(|a, b| a.0 == b.0) {
        ties.sort_by_cached_key(|&(_, group)| {
            keys[group].iter().map(|part| natural_order(part)).collect::<Vec<_>>()
        });
    }
    let mut groups: Vec<_> = keys.into_iter().zip(summaries).map(Some).collect();
    order.into_iter().filter_map(|(_, group)| groups.get_mut(group)?.take()).collect()
}
