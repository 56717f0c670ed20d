//! One operation with its data, on the host and on a device.

use rayon::prelude::*;
use wavelane::{Buffer, Element, Engine, Result};

/// The relative error of a right result, or what is wrong.
pub type Verdict = Result<f64, String>;

pub trait Job {
    fn upload(&mut self) -> Result<()>;
    fn run(&mut self) -> Result<()>;
    fn download(&mut self) -> Result<()>;
    /// Spoils the outputs, so that an earlier run's cannot pass for a later one's.
    fn forget(&mut self) -> Result<()>;
    /// Judges what was last downloaded.
    fn verify(&self) -> Verdict;
}

/// For an operation that returns its result.
pub const NO_OUTPUTS: [Vec<u8>; 0] = [];

/// `N` arrays, each in both places.
struct Mirrored<E, const N: usize> {
    host: [Vec<E>; N],
    device: [Buffer<E>; N],
}

impl<E: Element, const N: usize> Mirrored<E, N> {
    fn new(engine: &Engine, host: [Vec<E>; N]) -> Result<Self> {
        let device = host.iter().map(|array| engine.zeros(array.len())).collect::<Result<Vec<_>>>()?;
        Ok(Self { host, device: device.try_into().expect("there is a buffer for each array") })
    }

    fn upload(&mut self, engine: &Engine) -> Result<()> {
        self.host.iter().zip(&mut self.device).try_for_each(|(from, to)| engine.write(from, to))
    }
}

type Run<I, O, R, const N: usize, const M: usize> =
    dyn FnMut(&Engine, &[Buffer<I>; N], &mut [Buffer<O>; M]) -> Result<R>;
type Judge<I, O, R, const N: usize, const M: usize> = dyn Fn(&[Vec<I>; N], &[Vec<O>; M], &R) -> Verdict;

struct Operation<I, O, R, const N: usize, const M: usize> {
    engine: Engine,
    inputs: Mirrored<I, N>,
    outputs: Mirrored<O, M>,
    returned: Option<R>,
    run: Box<Run<I, O, R, N, M>>,
    judge: Box<Judge<I, O, R, N, M>>,
}

/// `run` gets the arrays on the device. `judge` gets them on the host, with what `run` returned.
pub fn job<I: Element, O: Element, R: 'static, const N: usize, const M: usize>(
    engine: &Engine,
    inputs: [Vec<I>; N],
    outputs: [Vec<O>; M],
    run: impl FnMut(&Engine, &[Buffer<I>; N], &mut [Buffer<O>; M]) -> Result<R> + 'static,
    judge: impl Fn(&[Vec<I>; N], &[Vec<O>; M], &R) -> Verdict + 'static,
) -> Result<Box<dyn Job>> {
    Ok(Box::new(Operation {
        engine: engine.clone(),
        inputs: Mirrored::new(engine, inputs)?,
        outputs: Mirrored::new(engine, outputs)?,
        returned: None,
        run: Box::new(run),
        judge: Box::new(judge),
    }))
}

impl<I: Element, O: Element, R, const N: usize, const M: usize> Job for Operation<I, O, R, N, M> {
    fn upload(&mut self) -> Result<()> {
        self.inputs.upload(&self.engine)
    }

    fn run(&mut self) -> Result<()> {
        self.returned = Some((self.run)(&self.engine, &self.inputs.device, &mut self.outputs.device)?);
        Ok(())
    }

    fn download(&mut self) -> Result<()> {
        let Mirrored { host, device } = &mut self.outputs;
        device.iter().zip(host).try_for_each(|(from, to)| self.engine.read::<O>(from, to))
    }

    fn forget(&mut self) -> Result<()> {
        self.returned = None;
        for array in &mut self.outputs.host {
            // All ones are a NaN in a float, and neither answer in a mask.
            bytemuck::cast_slice_mut::<O, u8>(array).par_chunks_mut(1 << 20).for_each(|part| part.fill(0xff));
        }
        self.outputs.upload(&self.engine)?;
        self.engine.synchronize()
    }

    fn verify(&self) -> Verdict {
        let returned = self.returned.as_ref().ok_or("the operation did not run")?;
        (self.judge)(&self.inputs.host, &self.outputs.host, returned)
    }
}

/// The worst of the verdicts on `0..len`.
pub fn worst_of(len: usize, verdict: impl Fn(usize) -> Verdict + Sync) -> Verdict {
    let piece = len.div_ceil(256).max(1);
    let worst_from = |start: usize| -> Verdict {
        (start..len.min(start + piece)).try_fold(0.0, |worst, index| Ok(verdict(index)?.max(worst)))
    };
    // Collected in order, so that the first fault is the one named.
    let pieces: Vec<Verdict> = (0..len).into_par_iter().step_by(piece).map(worst_from).collect();
    pieces.into_iter().try_fold(0.0, |worst, error| Ok(error?.max(worst)))
}

/// The verdict on something that has one right value.
pub fn exactly<T: PartialEq + std::fmt::Debug>(
    what: impl std::fmt::Display,
    obtained: T,
    expected: T,
) -> Verdict {
    if obtained == expected { Ok(0.0) } else { Err(format!("{what} is {obtained:?}, not {expected:?}")) }
}

/// The verdict on a relative error, which may be NaN.
pub fn within(what: impl std::fmt::Display, error: f64, limit: f64) -> Verdict {
    if error <= limit {
        Ok(error)
    } else {
        Err(format!("{what} has a relative error of {error:.2e}, and the limit is {limit:.2e}"))
    }
}
