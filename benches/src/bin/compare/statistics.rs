//! Extrema, statistics and sorting on four kinds of data, beside CUB or hipCUB and Boost.Compute.

use anyhow::{Context, Result};
use rayon::prelude::*;
use wavelane::{Buffer, DescribeOptions, Key, MinMax, Search, SortOrder};
use wavelane_benches::{group_ids, tabulate, uniform, weather_reading};

use crate::device::Device;
use crate::field::{Field, vendor};
use crate::input::Input;
use crate::race::{BOTH, Entrant, HOST, exactly, within};
use crate::results::Label;
use crate::sheet::Sheet;

pub const METHOD: &str = "On the device's clock, and in runs of their own on the host's. On the device's clock, \
    Wavelane's extrema and statistics include the copy of the result to the host, which the peer's do not. \
    Boost.Compute has only the host's clock. Each of Wavelane's results must have the very bits of the CPU \
    backend's, or of the host's sort.";

const VALUES: usize = 1 << 28;
const GROUP_COUNTS: [(usize, &str); 2] = [(5, "5"), (10_000, "10,000")];

/// One kind of data.
struct Contest<'a> {
    field: &'a Field,
    kind: &'a str,
    len: usize,
    input: &'a Input<'static, f32>,
}

pub fn run(sheet: &mut Sheet<'_>, field: &Field) {
    let len = sheet.shrunk(VALUES);
    let ids = GROUP_COUNTS.map(|(groups, _)| Input::new(move || group_ids(len / 2, groups)));
    let mut race = |kind, input: &Input<'static, f32>, sorted: &Input<'_, f32>| {
        let contest = Contest { field, kind, len, input };
        contest.extrema(sheet);
        contest.statistics(sheet);
        (0..ids.len()).for_each(|which| contest.groups(sheet, which, &ids[which]));
        contest.sort(sheet, sorted);
    };
    // Each kind has a block, which frees its memory on the devices.
    {
        let sorted = Input::new(move || in_order(uniform(len)));
        race("uniform", &Input::new(move || uniform(len)), &sorted);
        race("sorted", &sorted, &sorted);
    }
    {
        let constant = Input::new(move || tabulate(len, |_| 9.5));
        race("constant", &constant, &constant);
    }
    let weather = move || tabulate(len, weather_reading);
    race("weather-like", &Input::new(weather), &Input::new(move || in_order(weather())));
}

fn in_order(mut values: Vec<f32>) -> Vec<f32> {
    values.par_sort_unstable_by(f32::total_cmp);
    values
}

impl Contest<'_> {
    /// A row in which each device must return what the CPU backend does.
    fn row<'a, R: PartialEq>(
        &self,
        sheet: &mut Sheet<'_>,
        label: Label,
        peer: impl FnOnce() -> Option<Entrant<'a>>,
        work: impl Fn(&Device, &Buffer<f32>) -> Result<R>,
    ) {
        sheet.row(label, |protocol| {
            let (work, expected) = (&work, work(&self.field.host, &*self.input.on(&self.field.host)?)?);
            let ours = self.field.devices.iter().map(|device| {
                let verify = |_, found| exactly(found == expected);
                device.enter(BOTH, || self.input.on(device), move |values| work(device, values), verify)
            });
            let theirs: Option<Entrant<'_>> = peer();
            Ok(protocol.race(theirs.into_iter().chain(ours)))
        });
    }

    fn reading(&self, work: &str) -> Label {
        Label::new::<f32>(work, self.kind, self.len).moving(size_of::<f32>())
    }

    fn host_extrema(&self) -> Result<MinMax<f32>> {
        self.field.host.engine.min_max(&*self.input.on(&self.field.host)?)?.context("no extrema")
    }

    fn arg_min(&self) -> Option<Entrant<'_>> {
        let peer =
            self.field.vendor.as_ref()?.prepare(&format!("argmin {}", self.len), &[self.input.in_slot(0)]);
        Some(peer.enter((vendor::PRIMITIVES, "ArgMin"), BOTH, |peer| {
            exactly(u64::from(peer.download::<u32>(0..1)?[0]) == self.host_extrema()?.min.index)
        }))
    }

    fn extrema(&self, sheet: &mut Sheet<'_>) {
        let by_distance = Search::from((Key::value() - 0.25).abs());
        for (work, search) in [("extrema", Search::default()), ("extrema by a key", by_distance)] {
            self.row(
                sheet,
                self.reading(work),
                || self.arg_min(),
                |device, values| Ok(device.engine.min_max_by(values, search.clone())?),
            );
        }
        sheet.row(self.reading("extrema left on the device"), |protocol| {
            let ours = self.field.devices.iter().map(|device| self.extrema_left_on(device));
            Ok(protocol.race(self.arg_min().into_iter().chain(ours)))
        });
    }

    fn extrema_left_on<'a>(&'a self, device: &'a Device) -> Entrant<'a> {
        let engine = &device.engine;
        device.enter(
            BOTH,
            || Ok((self.input.on(device)?, engine.zeros::<f32>(2)?, engine.upload(&[u64::MAX; 2])?)),
            |(input, values, indices)| {
                let ((mut low, mut high), (mut low_at, mut high_at)) =
                    (values.split_at_mut(1)?, indices.split_at_mut(1)?);
                let (min, max) = ((&mut low, &mut low_at), (&mut high, &mut high_at));
                engine.min_max_of_rows(&**input, self.len, Search::default(), min, max)
            },
            |(_, values, indices), ()| {
                let MinMax { min, max, .. } = self.host_extrema()?;
                let found = (engine.download(&values)?, engine.download(&indices)?);
                exactly(found == (vec![min.value, max.value], vec![min.index, max.index]))
            },
        )
    }

    fn sum(&self) -> Option<Entrant<'_>> {
        let peer =
            self.field.vendor.as_ref()?.prepare(&format!("sum {}", self.len), &[self.input.in_slot(0)]);
        Some(peer.enter((vendor::PRIMITIVES, "sum"), BOTH, |peer| {
            let found = f64::from(peer.download::<f32>(0..1)?[0]);
            let moments = self.field.host.engine.moments(&*self.input.on(&self.field.host)?)?;
            within((found - moments.sum()).abs() / (self.len as f64 * moments.max()), 1e-5)
        }))
    }

    fn statistics(&self, sheet: &mut Sheet<'_>) {
        self.row(
            sheet,
            self.reading("moments"),
            || self.sum(),
            |device, values| Ok(device.engine.moments(values)?),
        );
        self.row(
            sheet,
            self.reading("seven statistics"),
            || self.sum(),
            |device, values| Ok(device.engine.describe(values)?),
        );
    }

    fn groups(&self, sheet: &mut Sheet<'_>, which: usize, ids: &Input<'_, u32>) {
        let ((groups, in_words), len, slot) = (GROUP_COUNTS[which], self.len / 2, 1 + which);
        let pair_sort = || {
            let inputs = [self.input.in_slot(0), ids.in_slot(slot)];
            let peer = self.field.vendor.as_ref()?.prepare(&format!("sort-pairs {len} {slot}"), &inputs);
            Some(peer.enter((vendor::PRIMITIVES, "pair sort"), BOTH, move |peer| {
                // The first, the middle and the last keys are known without a sort on the host.
                let middle = (len - 1) / 2..len / 2 + 1;
                let ends = [0..1, middle, len - 1..len].map(|places| peer.download::<f32>(places));
                let found = ends.into_iter().map(|keys| keys.map(|keys| [keys[0], keys[keys.len() - 1]]));
                let values = self.input.on(&self.field.host)?;
                let expected =
                    self.field.host.engine.quantile_bounds(&values.slice(..len)?, &[0.0, 0.5, 1.0])?;
                exactly(Some(found.collect::<Result<Vec<_>>>()?) == expected)
            }))
        };
        let label = Label::new::<f32>(format!("seven statistics of {in_words} groups"), self.kind, len);
        self.row(sheet, label.moving(size_of::<(f32, u32)>()), pair_sort, |device, values| {
            let (values, options) = (values.slice(..len)?, DescribeOptions::default());
            let summaries = device.engine.describe_groups(&values, &*ids.on(device)?, groups, &options)?;
            Ok(Groups(summaries))
        });
    }

    fn sort(&self, sheet: &mut Sheet<'_>, sorted: &Input<'_, f32>) {
        let (field, len) = (self.field, self.len);
        sheet.row(Label::new::<f32>("sort", self.kind, len).moving(2 * size_of::<f32>()), |protocol| {
            let peers = [(&field.vendor, vendor::PRIMITIVES, BOTH), (&field.boost, 0, HOST)];
            let theirs = peers.into_iter().filter_map(|(peer, library, clocks)| {
                let peer = peer.as_ref()?.prepare(&format!("sort {len}"), &[self.input.in_slot(0)]);
                Some(peer.enter((library, "sort"), clocks, |peer| peer.spot_check(sorted.values())))
            });
            let ours = field.devices.iter().map(|device| {
                device.enter(
                    BOTH,
                    || Ok((self.input.on(device)?, device.engine.zeros(len)?)),
                    |(keys, output)| device.engine.sort_into(&**keys, output, SortOrder::Ascending),
                    |(_, output), ()| exactly(device.engine.download(&output)? == sorted.values()),
                )
            });
            Ok(protocol.race(theirs.chain(ours)))
        });
    }
}

/// An empty group's statistics are NaN, which equals nothing, so such groups are equal if both are empty.
struct Groups(Vec<wavelane::Summary>);

impl PartialEq for Groups {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| a == b || a.count + b.count == 0)
    }
}
