//! Reductions along axes: each line against the oracle, and against the bits of the whole-array call.

use std::cell::Cell;

use fastrand::Rng;
use wavelane_core::ScalarType::{self, BF16, F16, F32, F64, I16, I64, U8};
use wavelane_core::{
    Array, Backend, Bins, Bool, DescribeOptions, Error, Expr, Key, Moments, NanPolicy, QuantileMethod, Rows,
    with_scalar,
};

use super::Test;
use super::expr::random::{Operand, any_type, indices_of, parsed, tree};
use crate::array::read;
use crate::bits::{Bits, NARROW, SCALARS, preview};
use crate::context::Context;
use crate::exact::Statistics;
use crate::failure::{Verdict, ensure_refused, expect_eq};
use crate::generate::seed;
use crate::number::typed;
use crate::oracle::expr::Oracle;
use crate::oracle::extrema::min_max;
use crate::report::Scope;

pub(super) fn tests() -> Vec<Test> {
    let mut tests = vec![
        Test::new("along/fused", fused),
        Test::new("along/known", known),
        Test::new("along/misuse", misuse),
    ];
    for ty in SCALARS.into_iter().chain(NARROW) {
        let is_essential = [F32, F64, I16, BF16].contains(&ty);
        tests.push(Test::on(ty, "along/random", move |context| random(context, ty)).essential(is_essential));
    }
    for (name, shape) in [("many_short", [37, 1_100_000]), ("few_long", [9_000_001, 3])] {
        let body = move |context: &Context| large(context, shape);
        tests.push(Test::on(F32, &format!("along/{name}"), body).large::<f64>(2, shape[0] * shape[1]));
    }
    let is_offered = |backend: &dyn Backend| backend.axis_reductions().is_some();
    tests.into_iter().map(|test| test.if_offered("reductions along axes", is_offered)).collect()
}

/// A shape, and the axes to reduce. The lines' lengths lie around those at which the lanes or the method change.
fn division(most: usize, rng: &mut Rng) -> (Vec<usize>, Vec<usize>) {
    let lengths = [1, 2, 31, 32, 33, 65, 365, 1024, 2049, 4096, 4097, 9000, 65_536, 65_537, 140_000];
    let len = if rng.u8(..30) == 0 { 0 } else { lengths[rng.usize(..lengths.len())].min(most) };
    let cut = if rng.u8(..4) == 0 { 3 } else { 1 };
    let mut axes =
        Vec::from_iter([len.div_ceil(cut), cut].into_iter().take(cut.min(2)).map(|len| (len, true)));
    let mut room = (most / len.max(1)).clamp(1, 600);
    for _ in 0..rng.u8(..3) {
        let own = if rng.u8(..30) == 0 { 0 } else { [1, 2, 3, 17, 40, 300][rng.usize(..6)].min(room) };
        room /= own.max(1);
        axes.push((own, false));
    }
    rng.shuffle(&mut axes);
    (axes.iter().map(|axis| axis.0).collect(), (0..axes.len()).rev().filter(|&axis| axes[axis].1).collect())
}

/// The lines of row-major scalars, in the row-major order of the axes that are left.
fn lines(scalars: impl Iterator<Item = u64>, shape: &[usize], axes: &[usize]) -> Vec<Vec<u64>> {
    let kept = || (0..shape.len()).filter(|axis| !axes.contains(axis));
    let mut lines = vec![Vec::new(); kept().map(|axis| shape[axis]).product()];
    for (element, bits) in scalars.enumerate() {
        let indices = indices_of(element, shape);
        lines[kept().fold(0, |line, axis| line * shape[axis] + indices[axis])].push(bits);
    }
    lines
}

struct Subject<'a> {
    context: &'a Context<'a>,
    expr: Expr,
    axes: &'a [usize],
    ty: ScalarType,
    lines: Vec<Vec<u64>>,
}

impl Subject<'_> {
    /// Shows `check` each line, with its part of each of `results`.
    fn each_line(&self, results: &[&Array], check: impl Fn(&[u64], Vec<u64>) -> Verdict) -> Verdict {
        let results =
            results.iter().map(|result| read(self.context.engine, result)).collect::<Verdict<Vec<_>>>()?;
        self.lines.iter().enumerate().try_for_each(|(number, line)| {
            let own = results.iter().flat_map(|all| {
                all.chunks((all.len() / self.lines.len()).max(1)).nth(number).unwrap_or_default()
            });
            check(line, own.copied().collect())
                .map_err(|failure| failure.within(format!("line {number}, {}", preview(self.ty, line))))
        })
    }

    fn statistics(&self, rng: &mut Rng) -> Verdict {
        let method =
            [QuantileMethod::Linear, QuantileMethod::Nearest, QuantileMethod::Midpoint][rng.usize(..3)];
        let options =
            DescribeOptions::default().quantiles([rng.f64(), 1.0]).method(method).ddof(rng.u64(..2));
        let found = self.context.engine.describe_along_with(&self.expr, self.axes, &options)?;
        let figures = [
            &found.count,
            &found.missing,
            &found.min,
            &found.max,
            &found.sum,
            &found.mean,
            &found.variance,
            &found.std,
        ];
        let quantiles = [&found.q1, &found.median, &found.q3].into_iter().chain(&found.quantiles);
        self.each_line(&Vec::from_iter(figures.into_iter().chain(quantiles)), |line, own| {
            let (exact, fixed) = (
                Statistics::of_bits(self.ty, line.into()),
                with_scalar!(self.ty, T => Moments::of::<T>(&typed(line))),
            );
            exact.moments().judge(&fixed, options.ddof)?;
            let floats = Vec::from_iter(own[2..].iter().map(|&bits| f64::from_bits(bits)));
            let expected = [
                fixed.min(),
                fixed.max(),
                fixed.sum(),
                fixed.mean(),
                fixed.variance(options.ddof),
                fixed.std(options.ddof),
            ];
            // As text, in which all NaNs are alike and the zeros are not.
            let expected = format!("{:?}", ([fixed.count(), fixed.missing()], expected));
            expect_eq("the counts and the moments", format!("{:?}", (&own[..2], &floats[..6])), expected)?;
            exact
                .judge_quantiles(&[&[0.25, 0.5, 0.75], &options.quantiles[..]].concat(), method, &floats[6..])
                .map(drop)
        })?;
        // The first line's quantiles against the whole-array call's.
        let Some(first) = self.lines.first() else { return Ok(()) };
        let engine = self.context.engine;
        let whole = with_scalar!(self.ty, T => engine.quantiles(&engine.upload(&typed::<T>(first))?, &options.quantiles, method))?;
        let own = engine.arrays().download::<f64>(&found.quantiles[0])?[0];
        expect_eq("the first line's quantile", format!("{own:?}"), format!("{:?}", whole[0]))
    }

    fn extrema(&self, nan: NanPolicy) -> Verdict {
        let found = self.context.engine.min_max_along(&self.expr, self.axes, nan)?;
        self.each_line(&[&found.min_index, &found.max_index, &found.min, &found.max], |line, own| {
            let ends = min_max(line.iter().map(|&bits| self.ty.order(bits).map(|rank| [rank, 0, 0])), nan);
            let indices = ends.map_or([Rows::NO_INDEX; 2], |ends| ends.map(|index| index as u64));
            // A truth value may come back as 1, and a computed NaN as any.
            let plain = |bits: u64| {
                self.ty.order(bits).map(|rank| (rank, self.ty.is_float() && bits >= self.ty.sign_bit()))
            };
            let values = ends.unwrap_or([0; 2]).map(|index| plain(line[index]));
            expect_eq(
                "the extrema's indices and values",
                (&own[..2], [plain(own[2]), plain(own[3])]),
                (&indices[..], values),
            )
        })
    }

    fn histograms(&self, rng: &mut Rng) -> Verdict {
        let bins =
            Bins::uniform([1, 12, 300, 3000][rng.usize(..4)].min(self.context.capped(3000)), -20.0, 40.0)?;
        let found = self.context.engine.histogram_along(&self.expr, self.axes, &bins)?;
        self.each_line(&[&found.below, &found.counts, &found.above, &found.missing], |line, own| {
            expect_eq("the counts", own, crate::oracle::statistics::histogram(self.ty, line, bins.edges()))
        })
    }

    fn truths(&self) -> Verdict {
        let engine = self.context.engine;
        self.each_line(
            &[&engine.any_along(&self.expr, self.axes)?, &engine.all_along(&self.expr, self.axes)?],
            |line, own| {
                let trues = line.iter().filter(|&&bits| self.ty.order(bits) != Some(0)).count();
                expect_eq("any and all", own, vec![(trues > 0).into(), (trues == line.len()).into()])
            },
        )
    }

    fn any_family(&self, rng: &mut Rng) -> Verdict {
        match rng.u8(..8) {
            0 => self.truths(),
            1 => self.histograms(rng),
            2 | 3 if self.lines.iter().all(|line| !line.is_empty()) && !self.lines.is_empty() => {
                self.extrema(if rng.u8(..3) == 0 { NanPolicy::Wins } else { NanPolicy::Skip })
            }
            _ => self.statistics(rng),
        }
    }
}

fn random(context: &Context, ty: ScalarType) -> Verdict {
    let is_varied = context.engine.backend().device().is_none() || ty == F32;
    context.property(context.fewer(if is_varied { 32 } else { 6 }), seed(), |seed| {
        let rng = &mut Rng::with_seed(seed);
        let (shape, axes) = division(context.capped(150_000), rng);
        let input = Operand::new(context, ty, &shape, [rng.bool(), false], rng)?;
        let lines = lines((0..input.array.len()).map(|element| input.bits(element)), &shape, &axes);
        let subject = Subject { context, expr: input.array.expr(), axes: &axes, ty, lines };
        subject.any_family(rng).map_err(|failure| {
            failure.within(format!("along {axes:?} of {shape:?} by {:?}", input.array.strides()))
        })
    })
}

/// An expression's lines are those of the array that it evaluates to.
fn fused(context: &Context) -> Verdict {
    let (engine, device) = (context.engine, &context.engine.info().capabilities);
    context.property(
        context.fewer(if engine.backend().device().is_some() { 6 } else { 60 }),
        seed(),
        |seed| {
            let rng = &mut Rng::with_seed(seed);
            let (shape, axes) = division(context.capped(80_000), rng);
            let types = [[F32, F16][rng.usize(..2)], [F32, U8, I64][rng.usize(..3)], any_type(device, rng)];
            let oracle = Oracle { types: &types, met_subnormal: Cell::new(false) };
            let tree = tree(&oracle, device, shape.len(), 2, rng);
            let inputs = types.iter().map(|&ty| Operand::new(context, ty, &shape, [rng.bool(), true], rng));
            let mut inputs = inputs.collect::<Verdict<Vec<_>>>()?;
            for input in &mut inputs {
                input.array = input.array.broadcast(&shape)?;
            }
            // The first input gives the shape, whether or not the tree has it.
            let expr =
                inputs[0].array.expr().is_nan().select(parsed(&tree, &inputs)?, parsed(&tree, &inputs)?);
            let values = engine.evaluate(&expr)?;
            let (ty, lines) =
                (values.element().scalar(), lines(read(engine, &values)?.into_iter(), &shape, &axes));
            let subject = Subject { context, expr, axes: &axes, ty, lines };
            subject
                .any_family(rng)
                .map_err(|failure| failure.within(format!("{tree} of {types:?} along {axes:?} of {shape:?}")))
        },
    )
}

/// More lines than one launch takes, or more blocks than one group merges, as columns and as rows.
fn large(context: &Context, [len, count]: [usize; 2]) -> Verdict {
    let (engine, mut rng) = (context.engine, context.rng());
    let values = Vec::from_iter(
        (0..len * count).map(|_| if rng.u8(..100) == 0 { f32::NAN } else { rng.f32() - 0.25 }),
    );
    let columns = engine.upload(&values)?.shaped([len, count])?;
    for (array, axis) in [(columns.clone(), 0), (engine.arrays().contiguous(&columns.transpose())?, 1)] {
        let (found, ends) =
            (engine.describe_along(&array, axis)?, engine.min_max_along(&array, axis, NanPolicy::Skip)?);
        let [std, median] = [&found.std, &found.median].map(|figure| engine.arrays().download::<f64>(figure));
        let (std, median, max_index) = (std?, median?, engine.arrays().download::<u64>(&ends.max_index)?);
        for line in (0..count).rev().step_by(count.div_ceil(3000)) {
            let own = Vec::from_iter(values[line..].iter().step_by(count).copied());
            let expected = (
                Moments::of(&own).std(0),
                crate::exact::extrema(&own, |value| value).map(|ends| ends[1] as u64),
            );
            expect_eq(
                &format!("line {line} along axis {axis}"),
                (std[line], Some(max_index[line])),
                expected,
            )?;
            Statistics::of(&own).judge_quantiles(&[0.5], QuantileMethod::Linear, &[median[line]])?;
        }
        context.note_bits(Scope::Fp64, std.iter().map(|std| std.to_bits()));
    }
    Ok(())
}

fn known(context: &Context) -> Verdict {
    let (engine, arrays) = (context.engine, context.engine.arrays());
    let cube = engine.upload(&[1f32, -8.0, 3.0, 4.0, f32::NAN, 6.0, 7.0, 2.0])?.shaped([2, 2, 2])?;
    expect_eq("sums along two axes", arrays.download(&engine.sum_along(&cube, [2, 0])?)?, vec![-1.0, 16.0])?;
    expect_eq("counts along one", arrays.download(&engine.count_along(&cube, 0)?)?, vec![1u64, 2, 2, 2])?;
    expect_eq("means", arrays.download(&engine.mean_along(&cube, [1, 2])?)?, vec![0.0, 5.0])?;
    expect_eq(
        "samples' variances",
        arrays.download(&engine.variance_along(&cube, [1, 2], 1)?)?,
        vec![30.0, 7.0],
    )?;
    expect_eq("deviations", arrays.download(&engine.std_along(&cube, 2, 0)?)?, vec![4.5, 0.5, 0.0, 2.5])?;
    expect_eq("the sum of squares", engine.sum(cube.expr().square())?, 179.0)?;
    let ends = engine.quantiles_along(&cube, 2, &[0.0, 1.0], QuantileMethod::Lower)?;
    expect_eq(
        "the quantiles",
        (ends.shape(), arrays.download(&ends)?),
        (&[2, 2, 2], vec![-8.0, 3.0, 6.0, 2.0, 1.0, 4.0, 6.0, 7.0]),
    )?;
    let loudest = engine.min_max_along(&cube, [0, 1], Key::value().abs())?;
    expect_eq(
        "extrema by a key",
        (arrays.download(&loudest.max)?, arrays.download(&loudest.max_index)?),
        (vec![7f32, -8.0], vec![3u64, 0]),
    )?;

    let mut results = Vec::new();
    let graph = engine.record(|| {
        results.extend([
            engine.describe_along(&cube, [0, 1])?.median,
            engine.any_along(cube.expr().greater_than(9), ..)?,
        ]);
        Ok(())
    })?;
    engine.evaluate_into(cube.expr() * 2, &cube)?;
    graph.replay()?;
    expect_eq("replayed medians", arrays.download(&results[0])?, vec![6.0, 6.0])?;
    expect_eq("a replayed test", arrays.download(&results[1])?, vec![Bool::from(true)])
}

fn misuse(context: &Context) -> Verdict {
    let engine = context.engine;
    let (matrix, empty) = (engine.zeros::<f32>(6)?.shaped([2, 3])?, engine.zeros::<f32>(0)?.shaped([0, 3])?);
    ensure_refused!(engine.describe_along(&matrix, 2), Error::InvalidArgument(_));
    ensure_refused!(engine.sum_along(&matrix, [1, 1]), Error::InvalidArgument(_));
    ensure_refused!(engine.any_along(matrix.expr() + matrix.transpose(), 0), Error::InvalidArgument(_));
    ensure_refused!(
        engine.quantiles_along(&matrix, 0, &[1.5], QuantileMethod::Linear),
        Error::InvalidArgument(_)
    );
    ensure_refused!(engine.min_max_along(&empty, 0, NanPolicy::Skip), Error::InvalidArgument(_));
    ensure_refused!(engine.mean_along(Expr::complex(&matrix, 1), 0), Error::WrongType { .. });
    Ok(())
}
