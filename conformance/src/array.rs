//! A guarded device array whose element type is a value.

use wavelane_core::{ElementType, Engine, RawView, ScalarType};

use crate::bits::{Bits, pack, unpack};
use crate::failure::{Verdict, ensure, expect_bits};
use crate::guarded::GUARD;

/// The host sees it as scalars, two to each element of a pair or a complex number.
pub(crate) struct Array {
    engine: Engine,
    whole: RawView,
    uploaded: Vec<u8>,
    view: RawView,
}

impl Array {
    /// `scalars` between poison, `offset` elements past an aligned address.
    pub fn new(engine: &Engine, element: ElementType, scalars: &[u64], offset: usize) -> Verdict<Self> {
        Self::between(engine, element, scalars, offset, [element.scalar().all_ones(); 2])
    }

    pub fn of(engine: &Engine, ty: ScalarType, scalars: &[u64], offset: usize) -> Verdict<Self> {
        Self::new(engine, ElementType::Scalar(ty), scalars, offset)
    }

    /// An output of `len` elements, all ones: a NaN, and no value that a mask or an index has.
    pub fn poisoned(engine: &Engine, element: ElementType, len: usize, offset: usize) -> Verdict<Self> {
        Self::new(engine, element, &vec![element.scalar().all_ones(); len * element.components()], offset)
    }

    /// `scalars` between elements whose parts are each of `guards` in turn.
    pub fn between(
        engine: &Engine,
        element: ElementType,
        scalars: &[u64],
        offset: usize,
        guards: [u64; 2],
    ) -> Verdict<Self> {
        let (ty, parts, queue) = (element.scalar(), element.components(), engine.backend().queue());
        let guard =
            |len: usize| pack(ty, &(0..len * parts).map(|at| guards[at / parts % 2]).collect::<Vec<_>>());
        let (start, len) = (GUARD + offset, scalars.len() / parts);
        let uploaded = [guard(start), pack(ty, scalars), guard(GUARD)].concat();
        let whole = RawView::allocate(queue, element, start + len + GUARD)?;
        queue.write(whole.allocation(), 0, &uploaded)?;
        Ok(Self { engine: engine.clone(), view: whole.slice(start..start + len)?, whole, uploaded })
    }

    pub fn view(&self) -> RawView {
        self.view.clone()
    }

    /// The scalars as they are now, if the guards are whole.
    pub fn read(&self) -> Verdict<Vec<u64>> {
        Ok(unpack(self.view.element().scalar(), &self.download()?[self.view.byte_range()]))
    }

    pub fn expect_unchanged(&self) -> Verdict {
        let (now, ty) = (self.download()?, self.view.element().scalar());
        if now == self.uploaded {
            return Ok(());
        }
        let [now, before] = [&now, &self.uploaded].map(|bytes| unpack(ty, &bytes[self.view.byte_range()]));
        now.into_iter().zip(before).enumerate().try_for_each(|(index, (now, before))| {
            expect_bits(ty, format_args!("scalar {index} of an input changed"), now, before)
        })
    }

    fn download(&self) -> Verdict<Vec<u8>> {
        let (mut now, inside) = (vec![0; self.uploaded.len()], self.view.byte_range());
        self.engine.backend().queue().read(self.whole.allocation(), 0, &mut now)?;
        for byte in (0..inside.start).chain(inside.end..now.len()) {
            ensure!(
                now[byte] == self.uploaded[byte],
                "element {} was written, outside a view of {} elements",
                (byte / self.view.element().size()) as isize - self.view.offset() as isize,
                self.view.len()
            );
        }
        Ok(now)
    }
}

/// The scalars of an array of any layout, in row-major order.
pub(crate) fn read(engine: &Engine, array: &wavelane_core::Array) -> Verdict<Vec<u64>> {
    let mut bytes = vec![0; array.len() * array.element().size()];
    engine.arrays().read(array, &mut bytes)?;
    Ok(unpack(array.element().scalar(), &bytes))
}
