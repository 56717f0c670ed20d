//! Reductions along one axis of a matrix, whose results stay on the device.

use wavelane_conformance::exact::{self, Judgement};
use wavelane_core::{
    Array, Bins, Element, Engine, ExtremaArrays, MomentArrays, QuantileMethod, Result, Scalar, Search,
};

use crate::benchmark::Benchmark;
use crate::check::same;
use crate::data::Data;
use crate::matrix::Matrix;

const QUARTILES: [f64; 3] = [0.25, 0.5, 0.75];

/// Each reduction of `values`, as columns and as rows of 1,024.
pub fn all<T: Scalar>(values: &Data<T>) -> Vec<Benchmark> {
    let lines = values.count() / 1024;
    let matrices = [([1024, lines], 0), ([lines, 1024], 1)].map(|(shape, axis)| Matrix {
        values: values.clone(),
        shape,
        axis,
    });
    matrices
        .iter()
        .flat_map(|own| [own.moments(), own.extrema(), own.quartiles(), own.histograms()])
        .collect()
}

fn fetch<E: Element>(engine: &Engine, arrays: &[&Array]) -> Result<Vec<Vec<E>>> {
    arrays.iter().map(|array| engine.arrays().download(array)).collect()
}

impl<T: Scalar> Matrix<T> {
    fn reduction<R: 'static>(
        &self,
        name: &str,
        call: fn(&Engine, &Array, usize) -> Result<R>,
        judge: impl Fn(&Self, &Engine, &R) -> Judgement + 'static,
    ) -> Benchmark {
        let name = format!("along/{name}_of_{}", ["columns", "rows"][self.axis]);
        self.benchmark(&name, call, judge).moving(size_of::<T>())
    }

    /// Count, extrema, sum, mean, variance and deviation.
    pub fn moments(&self) -> Benchmark {
        let call = |engine: &Engine, matrix: &Array, axis| engine.moments_along(matrix, axis, 0);
        self.reduction("moments", call, |this, engine, found: &MomentArrays| {
            let counts = fetch::<u64>(engine, &[&found.count, &found.missing])?;
            let figures = fetch::<f64>(
                engine,
                &[&found.min, &found.max, &found.sum, &found.mean, &found.variance, &found.std],
            )?;
            this.judge_lines(|line, values| {
                let own = std::array::from_fn(|figure| figures[figure][line]);
                exact::Moments::of(values).judge_figures([counts[0][line], counts[1][line]], own, 0)
            })
        })
    }

    /// Both extrema, with their indices.
    pub fn extrema(&self) -> Benchmark {
        let call =
            |engine: &Engine, matrix: &Array, axis| engine.min_max_along(matrix, axis, Search::default());
        self.reduction("min_max", call, |this, engine, found: &ExtremaArrays| {
            let (indices, ends) = (
                fetch::<u64>(engine, &[&found.min_index, &found.max_index])?,
                fetch::<T>(engine, &[&found.min, &found.max])?,
            );
            this.judge_lines(|line, values| {
                let expected = exact::extrema(values, |value| value)
                    .map(|both| both.map(|index| (index as u64, values[index])));
                same("the extrema", Some([0, 1].map(|end| (indices[end][line], ends[end][line]))), expected)
            })
        })
    }

    /// The three quartiles.
    pub fn quartiles(&self) -> Benchmark {
        let call = |engine: &Engine, matrix: &Array, axis| {
            engine.quantiles_along(matrix, axis, &QUARTILES, QuantileMethod::Linear)
        };
        self.reduction("quartiles", call, |this, engine, found| {
            let (all, lines) = (engine.arrays().download::<f64>(found)?, found.shape()[1]);
            this.judge_lines(|line, values| {
                let own = [0, 1, 2].map(|quartile| all[quartile * lines + line]);
                exact::Statistics::of(values).judge_quantiles(&QUARTILES, QuantileMethod::Linear, &own)
            })
        })
    }

    /// Sixteen bins from −1 to 1.
    pub fn histograms(&self) -> Benchmark {
        let call = |engine: &Engine, matrix: &Array, axis| {
            let bins = Bins::uniform(16, -1.0, 1.0)?;
            engine.histogram_along(matrix, axis, &bins).map(|found| (found, bins))
        };
        self.reduction("histograms", call, |this, engine, (found, bins)| {
            let parts = fetch::<u64>(engine, &[&found.below, &found.counts, &found.above, &found.missing])?;
            this.judge_lines(|line, values| {
                same("the missing", parts[3][line], 0)?;
                let own = [&[parts[0][line]], &parts[1][16 * line..][..16], &[parts[2][line]]].concat();
                same("the counts", own, exact::Statistics::of(values).histogram(bins.edges()))
            })
        })
    }
}
