//! Device arrays with known values on both sides, so that a stray read or write shows.

use wavelane_core::{Buffer, Complex, Element, Engine, Input, RawView, Real, View, ViewMut};

use crate::failure::{Verdict, ensure};

/// A multiple of every vector width, so that the offset alone decides a view's alignment.
pub(crate) const GUARD: usize = 64;

/// All ones: a NaN, and no value that a mask holds.
pub(crate) fn poison<T: Element>() -> T {
    let mut value = T::zeroed();
    bytemuck::bytes_of_mut(&mut value).fill(0xff);
    value
}

pub(crate) fn same_bits<T: Element>(a: &T, b: &T) -> bool {
    bytemuck::bytes_of(a) == bytemuck::bytes_of(b)
}

pub(crate) struct Guarded<T> {
    engine: Engine,
    buffer: Buffer<T>,
    uploaded: Vec<T>,
    start: usize,
    end: usize,
}

impl<T: Element> Guarded<T> {
    /// `data` between poison, `offset` elements past an aligned address.
    pub fn new(engine: &Engine, data: &[T], offset: usize) -> Verdict<Self> {
        Self::between(engine, data, offset, [poison(); 2])
    }

    pub fn poisoned(engine: &Engine, len: usize, offset: usize) -> Verdict<Self> {
        Self::new(engine, &vec![poison(); len], offset)
    }

    /// `data` between alternating `guards`.
    pub fn between(engine: &Engine, data: &[T], offset: usize, guards: [T; 2]) -> Verdict<Self> {
        let guard = |len| guards.into_iter().cycle().take(len);
        let start = GUARD + offset;
        let mut uploaded = Vec::with_capacity(start + data.len() + GUARD);
        uploaded.extend(guard(start));
        uploaded.extend_from_slice(data);
        uploaded.extend(guard(GUARD));
        let buffer = engine.upload(&uploaded)?;
        Ok(Self { engine: engine.clone(), buffer, uploaded, start, end: start + data.len() })
    }

    pub fn view(&self) -> Verdict<View<'_, T>> {
        Ok(self.buffer.slice(self.start..self.end)?)
    }

    pub fn view_mut(&mut self) -> Verdict<ViewMut<'_, T>> {
        Ok(self.buffer.slice_mut(self.start..self.end)?)
    }

    /// The array as it is now, if the guards are whole.
    pub fn read(&self) -> Verdict<Vec<T>> {
        let mut now = self.engine.download(&self.buffer)?;
        for index in (0..self.start).chain(self.end..now.len()) {
            ensure!(
                same_bits(&now[index], &self.uploaded[index]),
                "{:?} was written at {}, outside a view of {} elements",
                now[index],
                index as isize - self.start as isize,
                self.end - self.start
            );
        }
        now.truncate(self.end);
        now.drain(..self.start);
        Ok(now)
    }

    pub fn expect_unchanged(&self) -> Verdict {
        for (index, (now, before)) in self.read()?.iter().zip(&self.uploaded[self.start..]).enumerate() {
            ensure!(same_bits(now, before), "element {index} of an input changed from {before:?} to {now:?}");
        }
        Ok(())
    }
}

/// A guarded array of reals or of complex numbers, which the host sees as scalars either way.
pub(crate) enum Plane<T: Real> {
    Real(Guarded<T>),
    Complex(Guarded<Complex<T>>),
}

impl<T: Real> Plane<T> {
    pub fn new(engine: &Engine, complex: bool, scalars: &[T], offset: usize) -> Verdict<Self> {
        Ok(if complex {
            Self::Complex(Guarded::new(engine, &bytemuck::pod_collect_to_vec(scalars), offset)?)
        } else {
            Self::Real(Guarded::new(engine, scalars, offset)?)
        })
    }

    pub fn raw(&self) -> Verdict<RawView> {
        Ok(match self {
            Self::Real(array) => array.view()?.raw().clone(),
            Self::Complex(array) => array.view()?.raw().clone(),
        })
    }

    pub fn read(&self) -> Verdict<Vec<T>> {
        match self {
            Self::Real(array) => array.read(),
            Self::Complex(array) => Ok(bytemuck::cast_slice(&array.read()?).to_vec()),
        }
    }

    pub fn expect_unchanged(&self) -> Verdict {
        match self {
            Self::Real(array) => array.expect_unchanged(),
            Self::Complex(array) => array.expect_unchanged(),
        }
    }
}
