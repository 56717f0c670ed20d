//! One entry of the catalogue.

use std::rc::Rc;

use wavelane_conformance::exact::Judgement;
use wavelane_core::{Buffer, Element, ElementType, Engine, Result};

use crate::data::Data;
use crate::job::{Clock, Job, Rig};

/// One operation on one input, for any device. It makes no data until it is first prepared, and its
/// jobs share that data and the right answer.
pub struct Benchmark {
    /// As `family/operation`.
    pub name: String,
    /// The type that it is listed under: the precision, for complex arithmetic and transforms.
    pub element: ElementType,
    /// Elements in each array.
    pub count: usize,
    /// What one run cannot avoid reading and writing. `None` where memory is not what limits it.
    pub bytes: Option<usize>,
    /// The host's, for work that is partly the host's.
    pub clock: Clock,
    prepare: Box<dyn Fn(Rig) -> Result<Job>>,
}

impl Benchmark {
    /// `set_up` asks the rig for its arrays, and gives the call to time. `judge` gets the arrays
    /// as they are on the host afterwards, and what the call returned.
    pub fn new<T: Element, R: 'static, Call: FnMut(&Engine) -> Result<R> + 'static>(
        name: impl Into<String>,
        count: usize,
        set_up: impl Fn(&mut Rig) -> Result<Call> + 'static,
        judge: impl Fn(&Rig, &R) -> Judgement + 'static,
    ) -> Self {
        let judge = Rc::new(judge);
        let prepare =
            Box::new(move |mut rig| set_up(&mut rig).map(|call| Job::new(rig, call, judge.clone())));
        Self { name: name.into(), element: T::TYPE, count, bytes: None, clock: Clock::Device, prepare }
    }

    /// A call that reads `data` on the device, and returns its result.
    pub(crate) fn reading<T: Element, R: 'static>(
        name: impl Into<String>,
        data: &Data<T>,
        call: impl Fn(&Engine, &Buffer<T>) -> Result<R> + Clone + 'static,
        judge: impl Fn(&Data<T>, &R) -> Judgement + 'static,
    ) -> Self {
        let (sent, judged) = (data.clone(), data.clone());
        let set_up = move |rig: &mut Rig| {
            let (input, call) = (rig.input(&sent)?, call.clone());
            Ok(move |engine: &Engine| call(engine, &input))
        };
        Self::new::<T, _, _>(name, data.count(), set_up, move |_, found| judge(&judged, found))
            .moving(size_of::<T>())
    }

    /// A call that takes `data` from the host, and returns its result.
    pub(crate) fn from_host<T: Element, R: 'static>(
        name: impl Into<String>,
        data: &Data<T>,
        call: impl Fn(&Engine, &[T]) -> Result<R> + Clone + 'static,
        judge: impl Fn(&Engine, &Data<T>, &R) -> Judgement + 'static,
    ) -> Self {
        let (sent, judged) = (data.clone(), data.clone());
        let set_up = move |_: &mut Rig| {
            let (data, call) = (sent.clone(), call.clone());
            Ok(move |engine: &Engine| call(engine, data.values()))
        };
        let judge = move |rig: &Rig, found: &R| judge(&rig.engine, &judged, found);
        Self::new::<T, _, _>(name, data.count(), set_up, judge).moving(size_of::<T>()).on_host_clock()
    }

    pub(crate) fn moving(self, bytes_each: usize) -> Self {
        Self { bytes: Some(self.count * bytes_each), ..self }
    }

    pub(crate) fn on_host_clock(self) -> Self {
        Self { clock: Clock::Host, ..self }
    }

    /// Allocates on `engine`, and sends nothing yet.
    pub fn prepare(&self, engine: &Engine) -> Result<Job> {
        (self.prepare)(Rig::new(engine))
    }

    /// A job that is ready to be timed: its inputs are on the device, and its outputs are spoiled.
    pub fn load(&self, engine: &Engine) -> Result<Job> {
        let mut job = self.prepare(engine)?;
        job.upload().and_then(|()| job.spoil()).map(|()| job)
    }
}
