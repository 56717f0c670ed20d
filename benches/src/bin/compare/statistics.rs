//! Extrema, statistics and sorting on four kinds of data, beside CUB and Boost.Compute.

use std::fmt::Debug;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use wavelane::{Buffer, DescribeOptions, Engine, Key, Search, SortOrder};
use wavelane_benches::{group_ids, uniform, weather_like};

use crate::field::{Field, on_device, print_contest_heading, report, upload_all};
use crate::peer::Peer;

const GROUP_COUNTS: [usize; 2] = [5, 10_000];
/// Values checked at each of several places in a peer's sorted output, which comes through a pipe.
const SPOT: usize = 1 << 16;

/// One kind of data on every device, the CPU backend last.
struct Contest<'a> {
    kind: &'a str,
    engines: &'a [&'a Engine],
    buffers: Vec<Buffer<f32>>,
}

pub fn run(field: &mut Field, len: usize) -> Result<()> {
    let cub = field.nvidia.as_mut().context("the statistics need --nvidia")?;
    print_contest_heading(&format!("Statistics of {len} f32"), &field.ours);
    let host = wavelane::open("cpu")?;
    let engines: Vec<&Engine> = field.ours.iter().map(|(_, engine)| engine).chain([&host]).collect();
    let mut sorted = uniform::<f32>(len);
    sorted.par_sort_unstable_by(f32::total_cmp);
    let kinds = [
        ("uniform", uniform(len)),
        ("sorted", sorted),
        ("constant", vec![9.5; len]),
        ("weather-like", weather_like(len)),
    ];
    for (kind, mut values) in kinds {
        let contest = Contest { kind, engines: &engines, buffers: upload_all(&engines, &values)? };
        cub.upload(0, &values)?;
        contest.extrema(cub, len)?;
        contest.statistics(cub, len)?;
        GROUP_COUNTS.into_iter().try_for_each(|groups| contest.groups(cub, len / 2, groups))?;
        field.boost.iter_mut().try_for_each(|boost| boost.upload(0, &values))?;
        values.par_sort_unstable_by(f32::total_cmp);
        contest.sort("CUB's sort", cub, &values)?;
        field.boost.iter_mut().try_for_each(|boost| contest.sort("Boost.Compute's sort", boost, &values))?;
    }
    Ok(())
}

impl Contest<'_> {
    /// Races `work` on each GPU, and requires the CPU backend's very result, which it returns.
    fn race<R: PartialEq + Debug>(
        &self,
        name: &str,
        (peer_name, peer): (&str, &mut Peer),
        work: impl Fn(usize, &Engine, &Buffer<f32>) -> wavelane::Result<R>,
    ) -> Result<R> {
        let (host, on) =
            (self.engines.len() - 1, |place: usize| work(place, self.engines[place], &self.buffers[place]));
        let ours = (0..host).map(|place| on_device(self.engines[place], move || on(place)));
        report(&format!("{name}, {}", self.kind), peer_name, peer, ours)?;
        let expected = on(host)?;
        for place in 0..host {
            ensure!(on(place)? == expected, "{name}: {:?} differs from the CPU backend", self.engines[place]);
        }
        Ok(expected)
    }

    fn extrema(&self, cub: &mut Peer, len: usize) -> Result<()> {
        cub.prepare(&format!("argmin {len}"))?;
        let by_distance = Search::from((Key::value() - 0.25).abs());
        for (name, search) in [("extrema by a key", by_distance), ("extrema", Search::default())] {
            let found = self.race(name, ("CUB's `ArgMin`", cub), |_, engine, values| {
                engine.min_max_by(values, search.clone())
            })?;
            let agrees = cub.download::<u64>(0..1)? == [found.context("no extrema")?.min.index];
            ensure!(agrees || name != "extrema", "CUB's minimum is not the CPU backend's");
        }
        self.extrema_on_the_device(cub, len)
    }

    /// As CUB does, this leaves its result on the device.
    fn extrema_on_the_device(&self, cub: &mut Peer, len: usize) -> Result<()> {
        let (mut values, mut indices) =
            (upload_all(self.engines, &[0f32; 2])?, upload_all(self.engines, &[0u64; 2])?);
        let each = self.engines.iter().zip(&self.buffers).zip(values.iter_mut().zip(&mut indices));
        let ours = each.take(self.engines.len() - 1).map(|((engine, input), (values, indices))| {
            on_device(engine, move || {
                let ((mut low, mut high), (mut low_at, mut high_at)) =
                    (values.split_at_mut(1)?, indices.split_at_mut(1)?);
                engine.min_max_of_rows(
                    input,
                    len,
                    Search::default(),
                    (&mut low, &mut low_at),
                    (&mut high, &mut high_at),
                )
            })
        });
        report(&format!("extrema left on the device, {}", self.kind), "CUB's `ArgMin`", cub, ours)?;
        for ((engine, input), indices) in
            self.engines.iter().zip(&self.buffers).zip(&indices).take(self.engines.len() - 1)
        {
            let found = engine.min_max(input)?.context("no extrema")?;
            ensure!(
                engine.download(indices)? == [found.min.index, found.max.index],
                "wrong extrema of a row on {engine:?}"
            );
        }
        Ok(())
    }

    fn statistics(&self, cub: &mut Peer, len: usize) -> Result<()> {
        cub.prepare(&format!("sum {len}"))?;
        self.race("min, max, mean and deviation", ("CUB's sum", cub), |_, engine, values| {
            engine.moments(values)
        })?;
        let summary =
            self.race("seven statistics", ("CUB's sum", cub), |_, engine, values| engine.describe(values))?;
        let error = f64::from(cub.download::<f32>(0..1)?[0]) - summary.sum;
        ensure!(error.abs() < 1e-4 * len as f64 * summary.max, "CUB's sum is not near the CPU backend's");
        Ok(())
    }

    fn groups(&self, cub: &mut Peer, len: usize, groups: usize) -> Result<()> {
        let ids = group_ids(len, groups);
        cub.upload(1, &ids)?;
        cub.prepare(&format!("sort-pairs {len}"))?;
        let ids = upload_all(self.engines, &ids)?;
        let name = format!("seven statistics of half as many in {groups} groups");
        let summaries = self.race(&name, ("CUB's pair sort", cub), |place, engine, values| {
            engine.describe_groups(&values.slice(..len)?, &ids[place], groups, &DescribeOptions::default())
        })?;
        let greatest = summaries.iter().map(|summary| summary.max).fold(f64::MIN, f64::max);
        ensure!(
            f64::from(cub.download::<f32>(len - 1..len)?[0]) == greatest,
            "CUB's last key is not the greatest"
        );
        Ok(())
    }

    fn sort(&self, peer_name: &str, peer: &mut Peer, expected: &[f32]) -> Result<()> {
        let (len, gpus) = (expected.len(), &self.engines[..self.engines.len() - 1]);
        peer.prepare(&format!("sort {len}"))?;
        let mut outputs =
            gpus.iter().map(|engine| engine.zeros(len)).collect::<wavelane::Result<Vec<Buffer<f32>>>>()?;
        let ours = gpus.iter().zip(&self.buffers).zip(&mut outputs).map(|((engine, keys), sorted)| {
            on_device(engine, move || engine.sort_into(keys, sorted, SortOrder::Ascending))
        });
        report(&format!("sort, {}", self.kind), peer_name, peer, ours)?;
        for spot in (0..len).step_by(len.div_ceil(16)).map(|start| start..len.min(start + SPOT)) {
            ensure!(peer.download::<f32>(spot.clone())? == expected[spot], "{peer_name} is wrong");
        }
        for (engine, sorted) in gpus.iter().zip(&outputs) {
            ensure!(engine.download(sorted)? == expected, "wrong order on {engine:?}");
        }
        Ok(())
    }
}
