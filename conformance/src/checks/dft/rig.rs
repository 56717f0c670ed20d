//! Runs any plan on dense host arrays, and checks all that it must leave alone.

use std::marker::PhantomData;
use std::sync::Arc;

use fastrand::Rng;
use num_complex::Complex64;
use wavelane_core::{
    Checked, DftProblem, DftRequest, DftShape, DftStorage, Direction, Engine, RawDftPlan, Real,
};

use super::placement::{Placement, offsets};
use crate::context::hash;
use crate::failure::{Failure, Verdict, ensure};
use crate::generate::signed_unit;
use crate::guarded::{Plane, poison, same_bits};
use crate::oracle::Wide;
use crate::oracle::dft::{DftOracle, relative_error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    OutOfPlace,
    InPlace,
}

pub(super) struct Rig<T> {
    pub problem: Arc<Checked<DftProblem>>,
    pub plan: Box<dyn RawDftPlan>,
    pub oracle: DftOracle,
    engine: Engine,
    signal: Placement,
    signal_in_place: Option<Placement>,
    spectrum: Placement,
    precision: PhantomData<T>,
}

impl<T: Real> Rig<T> {
    pub fn new(engine: &Engine, shape: &DftShape, storage: DftStorage) -> Verdict<Self> {
        engine.info().require(T::TYPE)?;
        let problem = Arc::new(shape.check(T::TYPE.scalar(), storage)?);
        Ok(Self {
            plan: engine.backend().dft().plan(&problem)?,
            oracle: DftOracle::new(&problem),
            engine: engine.clone(),
            signal: Placement::signal(&problem),
            signal_in_place: Placement::signal_in_place(&problem),
            spectrum: Placement::spectrum(&problem),
            precision: PhantomData,
            problem,
        })
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.signal_in_place.is_some() { &[Mode::OutOfPlace, Mode::InPlace] } else { &[Mode::OutOfPlace] }
    }

    fn input_side(&self, direction: Direction) -> &Placement {
        if direction == Direction::Forward { &self.signal } else { &self.spectrum }
    }

    pub fn input_len(&self, direction: Direction) -> usize {
        self.input_side(direction).elements()
    }

    /// `input` as the device will see it: rounded, real if need be, and agreeing where it overlaps.
    pub fn representable(&self, direction: Direction, input: &[Complex64]) -> Vec<Complex64> {
        let side = self.input_side(direction);
        side.gather(&side.scatter::<T>(input))
    }

    pub fn random_input(&self, direction: Direction, rng: &mut Rng) -> Vec<Complex64> {
        let draw = |_| Complex64::new(signed_unit(rng), signed_unit(rng));
        self.representable(direction, &(0..self.input_len(direction)).map(draw).collect::<Vec<_>>())
    }

    /// Where each independent transform starts in a dense input, and its elements from there.
    pub fn transforms_of_input(&self, direction: Direction) -> (Vec<usize>, Vec<usize>) {
        let lens: Vec<usize> =
            (self.problem.dimensions.iter())
                .map(|dimension| {
                    if direction == Direction::Forward {
                        dimension.signal_len
                    } else {
                        dimension.spectrum_len
                    }
                })
                .collect();
        let along = |transformed: bool| {
            let axes = (0..lens.len()).filter(|axis| self.problem.axes.contains(axis) == transformed);
            offsets(axes.map(|axis| (lens[axis], lens[axis + 1..].iter().product())))
        };
        (along(false), along(true))
    }

    /// The worst error of any one transform in `output`, which may be `bounds` times the bound.
    pub fn expect_close(
        &self,
        direction: Direction,
        output: &[Complex64],
        exact: &[Wide],
        bounds: f64,
    ) -> Verdict<f64> {
        let opposite = if direction == Direction::Forward { Direction::Inverse } else { Direction::Forward };
        let (starts, elements) = self.transforms_of_input(opposite);
        let (allowed, mut worst) = (bounds * self.oracle.bound::<T>(), 0f64);
        for (transform, start) in starts.iter().enumerate() {
            let pairs = elements.iter().map(|element| (output[start + element], exact[start + element]));
            let error = relative_error(pairs.clone());
            if error > allowed {
                let rounded =
                    pairs.map(|(obtained, exact)| (obtained, Complex64::new(exact.re.0, exact.im.0)));
                let miss = |(_, (obtained, exact)): &(usize, (Complex64, Complex64))| {
                    (obtained - exact).norm().abs()
                };
                let (index, (obtained, exact)) =
                    rounded.enumerate().max_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or_default();
                return Err(Failure::Wrong(format!(
                    "transform {transform} of {} has a relative error of {error:.2e}, {:.3} times what is allowed; \
                     its worst element is {index}: expected {exact:e}, obtained {obtained:e}",
                    starts.len(),
                    error / allowed
                )));
            }
            worst = worst.max(error);
        }
        Ok(worst)
    }

    /// Transforms a dense array. The device's input must stay as it was, and the output's gaps too.
    pub fn run(
        &self,
        direction: Direction,
        mode: Mode,
        input: &[Complex64],
        rng: &mut Rng,
    ) -> Verdict<Vec<Complex64>> {
        let in_place = self.signal_in_place.as_ref().filter(|_| mode == Mode::InPlace);
        let signal = in_place.unwrap_or(&self.signal);
        let forward = direction == Direction::Forward;
        let (from, to) = if forward { (signal, &self.spectrum) } else { (&self.spectrum, signal) };
        let source = from.upload(&self.engine, &from.scatter::<T>(input), rng)?;
        let separate =
            in_place.is_none().then(|| to.upload(&self.engine, &to.scatter::<T>(&[]), rng)).transpose()?;
        let target = separate.as_ref().unwrap_or(&source);

        let views = |planes: &[Plane<T>]| planes.iter().map(Plane::raw).collect::<Verdict<Vec<_>>>();
        let (signal, spectrum) = if forward { (&source, target) } else { (target, &source) };
        let signal = in_place.is_none().then(|| views(signal)).transpose()?;
        let request = DftRequest::new(self.problem.clone(), direction, signal, views(spectrum)?);
        self.plan.execute(&request.check(self.engine.backend().queue().owner())?)?;

        let mut image = target.iter().map(Plane::read).collect::<Verdict<Vec<_>>>()?.concat();
        let output = to.gather(&image);
        // In place, the spectrum's elements cover the signal's and the padding of its rows.
        if in_place.is_some() { &self.spectrum } else { to }.erase(&mut image);
        let stray = image.iter().position(|scalar| !same_bits(scalar, &poison()));
        ensure!(
            stray.is_none(),
            "scalar {} lies between the output's elements, but was written",
            stray.unwrap_or(0)
        );
        if separate.is_some() {
            source.iter().try_for_each(Plane::expect_unchanged)?;
        }
        Ok(output)
    }

    /// Holds the transform of `input` to the oracle in every mode. Returns the worst error, and
    /// mixes the outputs into `digest`.
    pub fn check(
        &self,
        direction: Direction,
        input: &[Complex64],
        rng: &mut Rng,
        digest: &mut u64,
    ) -> Verdict<f64> {
        let exact = self.oracle.transform(direction, input);
        self.modes().iter().try_fold(0f64, |worst, &mode| {
            let output = self.run(direction, mode, input, rng);
            let bits = output.iter().flatten().flat_map(|z| [z.re.to_bits(), z.im.to_bits()]);
            *digest = hash(bits.chain([*digest]));
            let error = output.and_then(|output| self.expect_close(direction, &output, &exact, 1.0));
            Ok(worst.max(error.map_err(|failure| failure.within(format!("{direction:?}, {mode:?}")))?))
        })
    }
}
