//! What a user's plan keeps between calls: the backend's plans, and tables.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::request::{LineMethod, LineTransform, RawLineTransform, SignalOps};
use crate::error::at_most;
use crate::{Array, Checked, Complex, DftShape, ElementType, Engine, RawView, Result, ScalarType};

/// Entries computed and sent at a time, so that a huge table is never whole on the host.
const UPLOAD_CHUNK: usize = 1 << 16;

/// A table's name, the numbers that it depends on, and its type.
type TableKey = (&'static str, [usize; 2], ElementType);

pub(super) struct Plans {
    pub(super) engine: Engine,
    lines: Mutex<HashMap<LineTransform, Arc<dyn RawLineTransform>>>,
    tables: Mutex<HashMap<TableKey, Array>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn expect_length(length: usize) -> Result<()> {
    at_most("the length of a transform", length as u128, DftShape::MAX_LENGTH as u128)
}

impl Plans {
    pub(super) fn new(engine: &Engine) -> Result<Self> {
        let plans = Self { engine: engine.clone(), lines: Mutex::default(), tables: Mutex::default() };
        plans.backend()?;
        Ok(plans)
    }

    fn backend(&self) -> Result<&dyn SignalOps> {
        self.engine.backend().signal_ops().ok_or_else(|| self.engine.info().unsupported("signal processing"))
    }

    pub(super) fn cost(&self, transform: &LineTransform) -> Option<f64> {
        expect_length(transform.length).and_then(|()| self.backend()).ok()?.cost(transform)
    }

    pub(super) fn line(&self, transform: &LineTransform) -> Result<Arc<dyn RawLineTransform>> {
        if let Some(known) = lock(&self.lines).get(transform) {
            return Ok(known.clone());
        }
        expect_length(transform.length)?;
        self.engine.info().require(ElementType::Scalar(transform.precision))?;
        let planned = self.backend()?.plan_lines(&Checked(*transform))?;
        Ok(lock(&self.lines).entry(*transform).or_insert(planned.into()).clone())
    }

    /// The length from `least` on that the backend transforms soonest. A real one is even, unless it is 1.
    pub(super) fn fast_len(&self, precision: ScalarType, least: usize, is_real: bool) -> usize {
        const TRIED: usize = 5;
        let (least, power) = (least.max(1), least.next_power_of_two());
        let mut lengths = vec![if is_real { power.min(2) } else { 1 }];
        for prime in [2, 3, 5, 7] {
            let multiples = |&length: &usize| {
                std::iter::successors(Some(length), move |own| {
                    own.checked_mul(prime).filter(|&own| own <= power)
                })
            };
            lengths = lengths.iter().flat_map(multiples).collect();
        }
        lengths.retain(|&length| length >= least);
        lengths.sort_unstable();
        let cost = |length| self.cost(&LineTransform::new(precision, length, is_real, LineMethod::Forward));
        let costs =
            lengths.into_iter().take(TRIED).chain([power]).filter_map(|length| Some((length, cost(length)?)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(power, |(length, _)| length)
    }

    /// `len` entries, rounded once. It is made at once even while a graph is being recorded.
    pub(super) fn table(
        &self,
        key @ (.., element): TableKey,
        len: usize,
        entry: impl Fn(usize) -> Complex<f64>,
    ) -> Result<Array> {
        if let Some(known) = lock(&self.tables).get(&key) {
            return Ok(known.clone());
        }
        let queue = self.engine.0.unrecorded().queue();
        let table = RawView::allocate(queue, element, len)?;
        for first in (0..len).step_by(UPLOAD_CHUNK) {
            let entries = (first..len.min(first + UPLOAD_CHUNK)).map(&entry);
            let scalars = entries.flat_map(|own| [own.re, own.im].into_iter().take(element.components()));
            let bytes = match element.scalar() {
                ScalarType::F32 => {
                    Vec::from_iter(scalars.map(|own| (own as f32).to_ne_bytes())).into_flattened()
                }
                _ => Vec::from_iter(scalars.map(f64::to_ne_bytes)).into_flattened(),
            };
            queue.write(table.allocation(), first * element.size(), &bytes)?;
        }
        Ok(lock(&self.tables).entry(key).or_insert(table.into()).clone())
    }
}

impl std::fmt::Debug for Plans {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(lock(&self.lines).keys()).finish()
    }
}
