//! The planted faults of extrema, float equality, statistics and sorting.

use wavelane_core::ScalarType::{F64, I32};
use wavelane_core::*;

use crate::backend::{Fault, Faulty};

impl Extrema for Faulty {
    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        let (input, mut changed) = (&request.input, (**request).clone());
        let by = |key: Key| ExtremaRequest::new(input.clone(), Search::from(key).nan(request.nan));
        match self.fault {
            Fault::DropsPartialGroup if input.len() > 256 => {
                changed.input = input.slice(..input.len() / 256 * 256)?
            }
            Fault::OneStrategyWrong if request.strategy == Strategy::Atomic => {
                changed.input = input.slice(..input.len().min(1024))?
            }
            Fault::KeyIgnored => changed = by(Key::value())?,
            Fault::LengthNotScaled => changed = by(Key::value().length_squared())?,
            _ => {}
        }
        let found = self.cpu.min_max(&changed.check(self)?)?;
        let Some(MinMax { mut min, mut max, .. }) = found else {
            let first = Extremum::new(0, RawValue::default());
            return Ok((self.fault == Fault::EmptyHasAnExtremum).then(|| MinMax::new(first, first)));
        };
        match self.fault {
            Fault::LastTieWins => {
                let last = self.load::<i32>(input).iter().rposition(|&value| value == max.value.get::<i32>());
                max.index = last.map_or(max.index, |last| last as u64);
            }
            Fault::IndexFromTheAllocation => min.index += input.offset() as u64,
            Fault::StartingValueLeaks if min.value.get::<f64>() == f64::INFINITY => return Ok(None),
            _ => {}
        }
        Ok(Some(MinMax::new(min, max)))
    }

    fn min_max_of_rows(&self, request: &Checked<RowExtremaRequest>) -> Result<()> {
        self.cpu.min_max_of_rows(request)?;
        let first =
            if self.fault == Fault::RowIndexFromTheColumns { request.rows.columns.start as u64 } else { 0 };
        request.max.iter().try_for_each(|max| {
            self.store(
                &max.indices,
                &Vec::from_iter(self.load::<u64>(&max.indices).iter().map(|index| index - first)),
            )
        })
    }
}

impl FloatEq for Faulty {
    fn differences(&self, request: &Checked<DifferencesRequest>) -> Result<Differences> {
        self.cpu.differences(request)
    }

    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()> {
        let mut changed = (**request).clone();
        match self.fault {
            Fault::ExclusiveLimit => changed.pairs.tolerance.ulps -= 1,
            Fault::LimitOneTooWide => changed.pairs.tolerance.ulps += 1,
            _ => {}
        }
        self.cpu.mask(&changed.check(self)?)
    }

    fn distances(&self, request: &Checked<DistanceRequest>) -> Result<()> {
        self.cpu.distances(request)?;
        let sides = [&request.pairs.left, &request.pairs.right];
        if self.fault == Fault::ZerosApart && sides.map(|side| self.load::<u64>(side)) == [[0], [1 << 63]] {
            self.store(&request.distances, &[1u64])?;
        }
        Ok(())
    }

    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison> {
        let mut changed = (**request).clone();
        if self.fault == Fault::LimitCutTo32Bits {
            changed.tolerance.ulps &= u64::from(u32::MAX);
        }
        self.cpu.compare(&changed.check(self)?)
    }
}

impl Statistics for Faulty {
    fn count_ranks(&self, request: &Checked<CountRequest>) -> Result<Vec<u64>> {
        let (mut changed, top) = ((**request).clone(), u64::MAX >> (64 - 8 * request.input.element().size()));
        if self.fault == Fault::EdgeInTheLowerBin {
            changed.thresholds.iter_mut().for_each(|rank| *rank += u64::from(*rank < top));
        }
        self.cpu.count_ranks(&changed.check(self)?)
    }

    fn summarize(&self, request: &Checked<StatisticsRequest>) -> Result<RawSummaries> {
        let (mut raw, input) = (self.cpu.summarize(request)?, &request.input);
        let Some(mut ranks) = raw.moments.first().and_then(Moments::ranks) else { return Ok(raw) };
        if (self.fault, input.element().scalar()) == (Fault::SumIn32Bits, I32) {
            let values = self.load::<i32>(input);
            let (sum, count) =
                (values.iter().fold(0i32, |sum, &value| sum.wrapping_add(value)), values.len() as u64);
            if raw.moments[0].integer_sum() != Some(sum.into()) {
                raw.moments[0] = Moments::of_integers(
                    I32,
                    count,
                    ranks,
                    (i128::from(sum) + (i128::from(count) << 31)) as u128,
                    [0; 3],
                );
            }
        }
        if input.element().scalar() != F64 {
            return Ok(raw);
        }
        let mut values: Vec<f64> = self.load(input);
        if let Some(groups) = &request.groups {
            let ids = self.load::<u32>(&groups.ids);
            values = values.into_iter().zip(ids).filter(|&(_, id)| id == 0).map(|(value, _)| value).collect();
        }
        if matches!(
            (self.fault, &request.groups),
            (Fault::SumsInAnotherOrder, None) | (Fault::GroupsInAnotherOrder, Some(_))
        ) {
            values.reverse();
            raw.moments[0] = Moments::of(&values);
        }
        let len = values.len() as u64;
        values.retain(|value| !value.is_nan());
        let mut sums = FloatSums::of_lane(values.iter().copied(), 0);
        let squares_about = |centre: f64| values.iter().map(|value| (value - centre).powi(2)).sum();
        match self.fault {
            Fault::PaddingLeaks => ranks[0] = ranks[0].min(F64.rank_of(0)),
            Fault::MeanSummedInF32 => sums.sum = values.iter().map(|&value| value as f32).sum::<f32>().into(),
            Fault::VarianceFromRawSquares => {
                (sums.centre, sums.offsets, sums.squares) = (0.0, sums.sum, squares_about(0.0))
            }
            Fault::MeanTruncatedBeforeVariance => {
                (sums.offsets, sums.squares) = (0.0, squares_about(raw.moments[0].mean().trunc()))
            }
            Fault::MedianOneTooFar
                if values.len() > 2 && values.len().is_multiple_of(2) && raw.neighbours.len() > 1 =>
            {
                values.sort_by(f64::total_cmp);
                raw.neighbours[1] = [0, 1].map(|step| F64.rank_of(values[values.len() / 2 + step].to_bits()));
                return Ok(raw);
            }
            Fault::Panics => panic!("planted"),
            _ => return Ok(raw),
        }
        raw.moments[0] = Moments::of_floats(F64, len, ranks, sums);
        Ok(raw)
    }
}

impl Sort for Faulty {
    fn sort(&self, request: &Checked<SortRequest>) -> Result<()> {
        Sort::sort(&*self.cpu, request)?;
        match (self.fault, &request.sorted, &request.payload) {
            (Fault::RefusesToSort, ..) => Err(self.info.unsupported("sorting")),
            (Fault::UnstableSort, _, Some(payload)) => {
                let (keys, mut indices) =
                    (self.load::<i32>(&request.keys), self.load::<u32>(&payload.output));
                indices
                    .chunk_by_mut(|&a, &b| keys[a as usize] == keys[b as usize])
                    .for_each(<[u32]>::reverse);
                self.store(&payload.output, &indices)
            }
            (Fault::SortPutsNegativeNansFirst, Some(sorted), _) => {
                let mut keys = self.load::<f64>(sorted);
                keys.sort_by(f64::total_cmp);
                self.store(sorted, &keys)
            }
            _ => Ok(()),
        }
    }
}
