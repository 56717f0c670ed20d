//! A transform's shape, and the typed call that runs it.

use wavelane_core::DftStorage::{Interleaved, Split};
use wavelane_core::Direction::{Forward, Inverse};
use wavelane_core::{Buffer, Complex, DftShape, DftStorage, Direction, Element, Engine, Real, Result};

use crate::data::Data;
use crate::job::Rig;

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
    pub(super) fn pitches(&self) -> [usize; 2] {
        let [input, output] = self.scalars();
        if self.is_in_place { [input.max(output); 2] } else { [input, output] }
    }

    /// Asks for the arrays of a batch whose inputs are `data`, and gives the call.
    pub(super) fn set_up<T: Real>(&self, rig: &mut Rig, data: &Data<T>) -> Result<Call> {
        match self.storage {
            Interleaved => self.interleaved(rig, data),
            Split => self.split(rig, data),
            _ => self.real(rig, data),
        }
    }

    fn interleaved<T: Real>(&self, rig: &mut Rig, data: &Data<T>) -> Result<Call> {
        let (input, mut output) = self.arrays::<Complex<T>, Complex<T>>(rig, data, 1)?;
        self.planned(Engine::plan_dft::<T>, move |plan, call| match call {
            (Forward, false) => plan.forward(&input, &mut output),
            (Inverse, false) => plan.inverse(&input, &mut output),
            (Forward, true) => plan.forward_in_place(&mut output),
            (Inverse, true) => plan.inverse_in_place(&mut output),
        })
    }

    fn split<T: Real>(&self, rig: &mut Rig, data: &Data<T>) -> Result<Call> {
        let mut plane = |part: usize| {
            let scalars = data.values().iter().skip(part).step_by(2).copied().collect();
            self.arrays::<T, T>(rig, &Data::new(data.count() / 2, || scalars), 2)
        };
        let ((re, mut re_out), (im, mut im_out)) = (plane(0)?, plane(1)?);
        self.planned(Engine::plan_split_dft::<T>, move |plan, call| match call {
            (Forward, false) => plan.forward((&re, &im), (&mut re_out, &mut im_out)),
            (Inverse, false) => plan.inverse((&re, &im), (&mut re_out, &mut im_out)),
            (Forward, true) => plan.forward_in_place(&mut re_out, &mut im_out),
            (Inverse, true) => plan.inverse_in_place(&mut re_out, &mut im_out),
        })
    }

    fn real<T: Real>(&self, rig: &mut Rig, data: &Data<T>) -> Result<Call> {
        let make = Engine::plan_real_dft::<T>;
        match (self.direction, self.is_in_place) {
            (Forward, false) => {
                let (signal, mut bins) = self.arrays::<T, Complex<T>>(rig, data, 1)?;
                self.planned(make, move |plan, _| plan.forward(&signal, &mut bins))
            }
            (Inverse, false) => {
                let (bins, mut signal) = self.arrays::<Complex<T>, T>(rig, data, 1)?;
                self.planned(make, move |plan, _| plan.inverse(&bins, &mut signal))
            }
            (direction, true) => {
                let (_, mut both) = self.arrays::<Complex<T>, Complex<T>>(rig, data, 1)?;
                self.planned(make, move |plan, _| match direction {
                    Forward => plan.forward_in_place(&mut both),
                    Inverse => plan.inverse_in_place(&mut both),
                })
            }
        }
    }

    /// An input and an output, of which the batch takes so many `planes`.
    fn arrays<I: Element, O: Element>(
        &self,
        rig: &mut Rig,
        data: &Data<impl Real>,
        planes: usize,
    ) -> Result<(Buffer<I>, Buffer<O>)> {
        let scalars = self.batch * self.pitches()[1] / planes;
        let (input, output) = (rig.input_as(data)?, rig.output(scalars / O::TYPE.components())?);
        if self.is_in_place {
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
        let (transform, mut kept) = (self.clone(), None);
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
