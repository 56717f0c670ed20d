//! Batches of Fourier transforms.

use std::sync::{Arc, OnceLock};

use bytemuck::cast_slice;
use rayon::prelude::*;
use wavelane_conformance::exact::{Dft, Judgement};
use wavelane_core::DftStorage::{Interleaved, Split};
use wavelane_core::Direction::{Forward, Inverse};
use wavelane_core::{
    Buffer, Complex, DftPlan, DftShape, DftStorage, Direction, Element, Engine, Real, Result,
};

use crate::benchmark::Benchmark;
use crate::check::worst_of;
use crate::data::{Data, draw, tabulate};
use crate::job::Rig;

/// A batch repeats one signal times these, because the oracle is far slower than any device. They
/// scale exactly, and their count is odd, so a transform that lands a power of two from its place shows.
const FACTORS: [f64; 3] = [1.0, -2.0, 4.0];

/// What to transform, and how.
#[derive(Clone)]
#[allow(missing_docs, reason = "the fields are those of a shape and its call")]
pub struct Transform {
    pub lengths: Vec<usize>,
    pub batch: usize,
    pub storage: DftStorage,
    pub direction: Direction,
    pub is_in_place: bool,
    pub is_direct: bool,
}

impl Transform {
    /// Complex, forward, fast and out of place.
    pub fn new(lengths: &[usize], batch: usize) -> Self {
        let lengths = lengths.to_vec();
        Self {
            lengths,
            batch,
            storage: Interleaved,
            direction: Forward,
            is_in_place: false,
            is_direct: false,
        }
    }

    /// One signal, by the direct method.
    pub fn direct(length: usize) -> Self {
        Self { is_direct: true, ..Self::new(&[length], 1) }
    }

    /// Points in each signal.
    pub fn points(&self) -> usize {
        self.lengths.iter().product()
    }

    /// The shape of so many of these.
    pub fn shape(&self, batch: usize) -> DftShape {
        let shape = DftShape::new(self.lengths.clone()).batch(batch);
        if self.is_direct { shape.direct() } else { shape }
    }

    /// The scalars in one input, and in one output.
    pub fn scalars(&self) -> [usize; 2] {
        let (points, last) = (self.points(), self.lengths[self.lengths.len() - 1]);
        let [signal, spectrum] = if self.storage == DftStorage::Real {
            [points, points / last * (last / 2 + 1) * 2]
        } else {
            [2 * points; 2]
        };
        if self.direction == Forward { [signal, spectrum] } else { [spectrum, signal] }
    }

    /// The same with their padding. In place, a real signal of one axis has the room of its spectrum.
    fn pitches(&self) -> [usize; 2] {
        let [input, output] = self.scalars();
        if self.is_in_place { [input.max(output); 2] } else { [input, output] }
    }
}

/// Each call of each kind of plan, and other lengths and shapes, on about `len` points.
pub fn all<T: Real>(len: usize) -> Vec<Benchmark> {
    let of = |lengths: &[usize]| Transform::new(lengths, len / lengths.iter().product::<usize>());
    let mut all = Vec::new();
    for (direction, is_in_place) in [(Forward, false), (Inverse, false), (Forward, true), (Inverse, true)] {
        let storages = [Interleaved, Split, DftStorage::Real];
        all.extend(storages.map(|storage| Transform { storage, direction, is_in_place, ..of(&[1024]) }));
    }
    all.extend(
        [64, 1000, 1009, 65_536, 1 << 20]
            .into_iter()
            .filter(|&length| length <= len)
            .map(|length| of(&[length])),
    );
    let side = |axes: u32| 1 << (len.ilog2().min(18) / axes);
    all.extend([of(&[side(2); 2]), of(&[side(3); 3]), Transform::direct(4 * len.isqrt())]);
    let planning = Batch::<T>::new(Transform::new(&[1024], 1)).planning();
    all.into_iter().map(|transform| Batch::<T>::new(transform).benchmark()).chain([planning]).collect()
}

/// A transform with its input, and the right output.
#[derive(Clone)]
pub struct Batch<T> {
    /// What is transformed.
    pub transform: Transform,
    /// The scalars of every input. The parts of split numbers are interleaved here.
    pub input: Data<T>,
    scalar: fn(usize) -> T,
    exact: Arc<OnceLock<Result<Dft>>>,
}

impl<T: Real> Batch<T> {
    /// Of a signal that is uniform in [−1, 1].
    pub fn new(transform: Transform) -> Self {
        Self::of(transform, draw)
    }

    /// Of the signal with these scalars.
    pub fn of(transform: Transform, scalar: fn(usize) -> T) -> Self {
        let pitch = transform.pitches()[0];
        let input = Data::of(transform.batch * pitch, move |at| scalar(at % pitch) * factor(at / pitch));
        Self { transform, input, scalar, exact: Arc::default() }
    }

    /// The oracle's output for the first input. A long one takes seconds, the first time.
    pub fn exact(&self) -> Result<&Dft> {
        let Transform { storage, direction, .. } = self.transform;
        let signal = || tabulate(self.transform.scalars()[0], self.scalar);
        let make = || Dft::of(&self.transform.shape(1), storage, direction, &signal());
        self.exact.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    /// The worst error of `outputs`, which are those of the batch from its `first` on, if each is
    /// within so many times the documented bound.
    pub fn judge(&self, first: usize, outputs: &[T], bounds: f64) -> Judgement {
        let (exact, len, pitch) = (self.exact()?, self.transform.scalars()[1], self.transform.pitches()[1]);
        let unscaled = |index: usize| {
            let factor = factor::<T>(first + index);
            outputs[index * pitch..][..len].iter().map(move |&scalar| scalar / factor)
        };
        worst_of("transform", outputs.len() / pitch, |index| {
            match index > 0 && unscaled(index).eq(unscaled(0)) {
                true => Ok(0.0),
                false => exact.judge(&Vec::from_iter(unscaled(index)), bounds),
            }
        })
    }

    /// Runs the transform.
    pub fn benchmark(&self) -> Benchmark {
        let Transform { storage, direction, is_in_place, is_direct, batch, ref lengths } = self.transform;
        let (sent, judged) = (self.clone(), self.clone());
        let set_up = move |rig: &mut Rig| match storage {
            Interleaved => sent.interleaved(rig),
            Split => sent.split(rig),
            _ => sent.real(rig),
        };
        let judge = move |rig: &Rig, (): &()| match storage {
            Split => {
                let parts = rig.result::<T>(0).par_iter().zip(rig.result::<T>(1)).map(|(&re, &im)| [re, im]);
                judged.judge(0, parts.collect::<Vec<_>>().as_flattened(), 1.0)
            }
            _ => judged.judge(0, rig.result(0), 1.0),
        };
        let call = [
            [(Split, "split_"), (DftStorage::Real, "real_")]
                .iter()
                .find(|kind| kind.0 == storage)
                .map_or("", |kind| kind.1),
            if is_direct {
                "direct"
            } else if direction == Forward {
                "forward"
            } else {
                "inverse"
            },
            if is_in_place { "_in_place" } else { "" },
        ];
        let name = format!(
            "fft/{}/{}",
            call.concat(),
            Vec::from_iter(lengths.iter().map(usize::to_string)).join("x")
        );
        let mut benchmark = Benchmark::new::<T, _, _>(name, batch * self.transform.points(), set_up, judge);
        benchmark.bytes =
            (!is_direct).then(|| batch * self.transform.scalars().iter().sum::<usize>() * size_of::<T>());
        benchmark
    }

    /// Makes the plan of a complex transform. The check runs it, forward.
    pub fn planning(&self) -> Benchmark {
        let (shape, batch) = (self.transform.shape(self.transform.batch), self.clone());
        let set_up = move |_: &mut Rig| {
            let shape = shape.clone();
            Ok(move |engine: &Engine| engine.plan_dft::<T>(shape.clone()))
        };
        let judge = move |Rig { engine, .. }: &Rig, plan: &DftPlan<T>| {
            let (mut signals, mut spectra) =
                (engine.zeros(plan.signal_len())?, engine.zeros(plan.spectrum_len())?);
            engine.write(batch.input.values(), &mut signals.components_mut())?;
            plan.forward(&signals, &mut spectra)?;
            batch.judge(0, cast_slice(&engine.download(&spectra)?), 1.0)
        };
        let points = self.transform.points();
        Benchmark::new::<T, _, _>(format!("fft/plan/{points}"), self.transform.batch * points, set_up, judge)
            .on_host_clock()
    }

    fn interleaved(&self, rig: &mut Rig) -> Result<Call> {
        let (input, mut output) = self.arrays::<Complex<T>, Complex<T>>(rig, &self.input, 1)?;
        self.planned(Engine::plan_dft::<T>, move |plan, call| match call {
            (Forward, false) => plan.forward(&input, &mut output),
            (Inverse, false) => plan.inverse(&input, &mut output),
            (Forward, true) => plan.forward_in_place(&mut output),
            (Inverse, true) => plan.inverse_in_place(&mut output),
        })
    }

    fn split(&self, rig: &mut Rig) -> Result<Call> {
        let mut plane = |part: usize| {
            let scalars = self.input.values().iter().skip(part).step_by(2).copied().collect();
            self.arrays::<T, T>(rig, &Data::new(self.input.count() / 2, || scalars), 2)
        };
        let ((re, mut re_out), (im, mut im_out)) = (plane(0)?, plane(1)?);
        self.planned(Engine::plan_split_dft::<T>, move |plan, call| match call {
            (Forward, false) => plan.forward((&re, &im), (&mut re_out, &mut im_out)),
            (Inverse, false) => plan.inverse((&re, &im), (&mut re_out, &mut im_out)),
            (Forward, true) => plan.forward_in_place(&mut re_out, &mut im_out),
            (Inverse, true) => plan.inverse_in_place(&mut re_out, &mut im_out),
        })
    }

    fn real(&self, rig: &mut Rig) -> Result<Call> {
        if (self.transform.direction, self.transform.is_in_place) == (Forward, false) {
            let (signal, mut bins) = self.arrays::<T, Complex<T>>(rig, &self.input, 1)?;
            return self.planned(Engine::plan_real_dft::<T>, move |plan, _| plan.forward(&signal, &mut bins));
        }
        let (input, mut output) = self.arrays::<Complex<T>, Complex<T>>(rig, &self.input, 1)?;
        self.planned(Engine::plan_real_dft::<T>, move |plan, call| match call {
            (_, false) => plan.inverse(&input, &mut output.components_mut()),
            (Forward, true) => plan.forward_in_place(&mut output),
            (Inverse, true) => plan.inverse_in_place(&mut output),
        })
    }

    /// An input and an output, of which the batch takes so many `planes`.
    fn arrays<I: Element, O: Element>(
        &self,
        rig: &mut Rig,
        data: &Data<T>,
        planes: usize,
    ) -> Result<(Buffer<I>, Buffer<O>)> {
        let scalars = self.transform.batch * self.transform.pitches()[1] / planes;
        let (input, output) = (rig.input_as(data)?, rig.output(scalars / O::TYPE.components())?);
        if self.transform.is_in_place {
            rig.restore(&input, &output);
        }
        Ok((input, output))
    }

    /// The first call makes the plan, so that planning counts as warming up.
    fn planned<P: 'static>(
        &self,
        make: fn(&Engine, DftShape) -> Result<P>,
        mut run: impl FnMut(&P, (Direction, bool)) -> Result<()> + 'static,
    ) -> Result<Call> {
        let (transform, mut kept) = (self.transform.clone(), None);
        Ok(Box::new(move |engine| {
            let plan = match &mut kept {
                Some(plan) => plan,
                None => kept.insert(make(engine, transform.shape(transform.batch))?),
            };
            run(plan, (transform.direction, transform.is_in_place))
        }))
    }
}

type Call = Box<dyn FnMut(&Engine) -> Result<()>>;

fn factor<T: Real>(transform: usize) -> T {
    T::nearest(FACTORS[transform % FACTORS.len()])
}
