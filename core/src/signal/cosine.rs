//! Cosine and sine transforms, each as one Fourier transform whose load and store do the rest.
//!
//! Types II to IV use Makhoul's order, the even samples and then the odd ones backwards. A sine transform is the
//! cosine transform with one side reversed and the other's odd samples negated. Type I extends the signal.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::chain::Step;
use super::index::{Guard, Index};
use super::pass::{Batch, Pass};
use super::plans::Plans;
use super::request::{LineMethod, LineTransform};
use super::source::{Sink, Source};
use crate::{Complex, ElementType, Expr, Result, root_of_unity};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cosine {
    /// From 1 to 4.
    pub(super) number: u8,
    pub(super) is_sine: bool,
    /// The ends are weighted, so that the scaled matrix is orthogonal.
    pub(super) is_orthogonal: bool,
}

impl Cosine {
    /// The length of the symmetric signal whose transform it is.
    pub(super) fn period(self, len: usize) -> usize {
        match (self.number, self.is_sine) {
            (1, false) => 2 * (len - 1),
            (1, true) => 2 * (len + 1),
            _ => 2 * len,
        }
    }

    pub(super) fn run(
        self,
        plans: &Plans,
        step: &Step,
        is_strided: bool,
        source: &Source,
        sink: &Sink,
    ) -> Result<()> {
        let len = step.length;
        let (length, is_real, method) = match self.number {
            1 => (self.period(len), true, LineMethod::Forward),
            2 => (len, true, LineMethod::Forward),
            3 => (len, true, LineMethod::Inverse),
            _ => (if len.is_multiple_of(2) { len / 2 } else { len }, false, LineMethod::Forward),
        };
        let transform =
            LineTransform { is_strided, ..LineTransform::new(step.precision, length, is_real, method) };
        // Before any table, which a length past the limit would take long to fill.
        plans.line(&transform)?;
        let mut pass = Pass::new(transform);
        pass.scale = step.scale;
        let (batch, source) = (
            pass.batch(sink.array.shape(), step.axis),
            source.map(ElementType::Scalar(step.precision), |own| own),
        );
        let mut lines = Lines { kind: self, plans, step, pass, batch, source, sink };
        match self.number {
            1 if self.is_sine => lines.odd_extension(),
            1 => lines.even_extension(),
            2 => lines.second(),
            3 => lines.third(),
            _ => lines.fourth(),
        }?;
        lines.pass.run(plans)
    }
}

struct Lines<'a> {
    kind: Cosine,
    plans: &'a Plans,
    step: &'a Step,
    pass: Pass,
    batch: Batch,
    source: Source,
    sink: &'a Sink,
}

impl Lines<'_> {
    /// The samples that are neither padding nor cut.
    fn samples(&self) -> usize {
        self.source.shape[self.step.axis].min(self.step.length)
    }

    /// Loads `value` of the sample at `index`, where that is one of `from..to`.
    fn load(&mut self, index: Index, [from, to]: [usize; 2], value: impl FnOnce(Expr) -> Expr) -> Result<()> {
        let sample = self.pass.read(&self.source, &self.batch.at(&self.source.shape, index.clone()))?;
        self.pass.load(value(sample), &[index.within(from..to)])
    }

    /// Loads `(x[re] + sign·i·x[im])·factor`, of which either part may be padding.
    fn load_pair(&mut self, [re, im]: [Index; 2], sign: impl Fn(Expr) -> Expr, factor: &Expr) -> Result<()> {
        let samples = self.samples();
        let [x, y] = [&re, &im]
            .map(|index| self.pass.read(&self.source, &self.batch.at(&self.source.shape, index.clone())));
        let (x, y) = (x?, sign(y?));
        let inside = |index: &Index| index.clone().within(0..samples);
        self.pass.load(Expr::complex(x.clone(), y.clone()) * factor, &[inside(&re), inside(&im)])?;
        for (value, present, absent) in [(x, &re, &im), (Expr::complex(0, y), &im, &re)] {
            for range in [-(1 << 40)..0, samples as i128..1 << 40] {
                self.pass.load(
                    value.clone() * factor,
                    &[inside(present), Guard { index: absent.clone(), range }],
                )?;
            }
        }
        Ok(())
    }

    fn store(&mut self, index: Index, value: Expr, guards: &[Guard]) -> Result<()> {
        self.pass.store(value, self.sink, &self.batch.at(self.sink.array.shape(), index), guards)
    }

    fn twiddles(
        &mut self,
        name: &'static str,
        len: usize,
        entry: impl Fn(u64, u64) -> Complex<f64>,
    ) -> Result<Expr> {
        let (length, element) = (self.step.length, ElementType::Complex(self.step.precision));
        let key = (name, [length, self.kind.is_orthogonal.into()], element);
        self.pass.entry(&self.plans.table(key, len, |k| entry(k as u64, length as u64))?)
    }

    fn reversed_if_sine(&self, index: Index) -> Index {
        if self.kind.is_sine { -index + (self.step.length - 1) } else { index }
    }

    /// The samples at which Makhoul's order has each element: an even one, and an odd one. Only one of the two exists.
    fn makhoul(&self) -> [Index; 2] {
        [Index::element() * 2, -(Index::element() * 2) + (2 * self.step.length - 1)]
    }

    fn even_extension(&mut self) -> Result<()> {
        let (len, element) = (self.step.length, Index::element());
        self.load(-element.clone() + 2 * (len - 1), [1, len - 1], |x| x)?;
        if !self.kind.is_orthogonal {
            self.load(element.clone(), [0, len], |x| x)?;
            return self.store(element, Expr::value().re(), &[]);
        }
        let weight = |k| Complex::new(if k == 0 || k == len - 1 { SQRT_2 } else { 1.0 }, 0.0);
        let weights =
            self.plans.table(("ends", [len, 0], ElementType::Scalar(self.step.precision)), len, weight)?;
        let weight = self.pass.entry(&weights)?;
        self.load(element.clone(), [0, len], |x| x * &weight)?;
        self.store(element, Expr::value().re() / weight, &[])
    }

    fn odd_extension(&mut self) -> Result<()> {
        let (len, element) = (self.step.length, Index::element());
        self.load(element.clone() - 1, [0, len], |x| x)?;
        self.load(-element.clone() + (2 * len + 1), [0, len], |x| -x)?;
        self.store(element - 1, -Expr::value().im(), &[])
    }

    fn second(&mut self) -> Result<()> {
        let (len, Cosine { is_sine, is_orthogonal, .. }, [even, odd]) =
            (self.step.length, self.kind, self.makhoul());
        self.load(even, [0, len], |x| x)?;
        self.load(odd, [0, len], |x| if is_sine { -x } else { x })?;
        let size = |k| if k == 0 && is_orthogonal { 2.0 * FRAC_1_SQRT_2 } else { 2.0 };
        let turned =
            Expr::value() * self.twiddles("second", len / 2 + 1, |k, n| root_of_unity(k, 4 * n) * size(k))?;
        self.store(self.reversed_if_sine(Index::element()), turned.clone().re(), &[])?;
        let upper = -Index::element() + len;
        self.store(self.reversed_if_sine(upper.clone()), -turned.im(), &[upper.within(len / 2 + 1..len)])
    }

    fn third(&mut self) -> Result<()> {
        let (len, Cosine { is_sine, is_orthogonal, .. }, [even, odd]) =
            (self.step.length, self.kind, self.makhoul());
        let size = |k| if k == 0 && is_orthogonal { SQRT_2 } else { 1.0 };
        let factor = self.twiddles("third", len / 2 + 1, |k, n| root_of_unity(k, 4 * n).conj() * size(k))?;
        let parts = [Index::element(), -Index::element() + len].map(|index| self.reversed_if_sine(index));
        self.load_pair(parts, |x| -x, &factor)?;
        self.store(even, Expr::value(), &[])?;
        self.store(odd, if is_sine { -Expr::value() } else { Expr::value() }, &[])
    }

    fn fourth(&mut self) -> Result<()> {
        let (len, is_sine, [even, odd]) = (self.step.length, self.kind.is_sine, self.makhoul());
        if !len.is_multiple_of(2) {
            let factor = self.twiddles("odd fourth's input", len, |k, n| root_of_unity(k, 2 * n))?;
            self.load(even, [0, len], |x| x * &factor)?;
            self.load(odd, [0, len], |x| if is_sine { x } else { -x } * &factor)?;
            let factor =
                self.twiddles("odd fourth's output", len, |k, n| root_of_unity(2 * k + 1, 8 * n) * 2.0)?;
            return self.store(self.reversed_if_sine(Index::element()), (Expr::value() * factor).re(), &[]);
        }
        let odd = odd - len;
        let factor = self.twiddles("fourth's input", len / 2, |k, n| root_of_unity(4 * k + 1, 8 * n))?;
        self.load_pair([even.clone(), odd.clone()], |x| if is_sine { -x } else { x }, &factor)?;
        let turned = Expr::value()
            * self.twiddles("fourth's output", len / 2, |k, n| root_of_unity(k, 2 * n) * 2.0)?;
        self.store(self.reversed_if_sine(even), turned.clone().re(), &[])?;
        self.store(self.reversed_if_sine(odd), -turned.im(), &[])
    }
}
