//! Filtering a signal that comes in blocks.

use std::collections::HashMap;
use std::sync::Arc;

use super::extent::{Extent, Outside};
use super::filter::{Filter, Piece};
use super::method::{Method, Numbers};
use super::{ConvolutionMode, numbers_for, result_shape};
use crate::expr::bound::Bound;
use crate::graph::recording::is_recording;
use crate::signal::plans::Plans;
use crate::signal::source::{Sink, Source};
use crate::{Array, ElementType, Engine, Error, Expr, Result};

/// A FIR filter along the last axis, for a signal that comes in blocks of any lengths.
///
/// The blocks' results, and then the [tail](Self::finish), are the whole signal's full convolution.
///
/// ```
/// # use wavelane_core::{Array, Element, Engine, Result};
/// # fn example(gpu: &Engine, taps: &Array, blocks: &[Array]) -> Result<()> {
/// let mut stereo = gpu.filter_stream((f32::TYPE, &[2]), taps)?;
/// for block in blocks {
///     let filtered = stereo.push(block)?; // two channels, as long as the block's
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct FilterStream {
    plans: Plans,
    numbers: Numbers,
    taps: Array,
    /// The last samples, one fewer than there are taps.
    history: Array,
    /// By the power of two that a block's length rounds up to, and by method.
    methods: HashMap<usize, Method>,
    filters: HashMap<Method, Arc<Filter>>,
}

impl Engine {
    /// Starts a stream of blocks of this type, with this shape before their last axis. It copies `filter`, whose other
    /// axes broadcast with that shape.
    ///
    /// # Errors
    ///
    /// Those of [`plan_convolution`](Self::plan_convolution).
    pub fn filter_stream(
        &self,
        (element, channels): (ElementType, &[usize]),
        filter: impl Into<Expr>,
    ) -> Result<FilterStream> {
        let taps = Source::new(self, "the filter", filter.into())?;
        let rank = taps.shape.len().max(channels.len() + 1);
        let (taps, plans) = (taps.with_rank(rank), Plans::new(self)?);
        let extent = extent(1, &taps.shape)?;
        let shape = [&vec![1; rank - 1 - channels.len()], channels, &[extent.taps - 1]].concat();
        result_shape(&[extent], &shape, &taps.shape)?;
        let numbers = numbers_for(element, taps.element);
        let (taps, history) =
            (numbers.copy(self, &taps, false)?, self.arrays().zeros(numbers.element(), &shape)?);
        Ok(FilterStream { plans, numbers, taps, history, methods: HashMap::new(), filters: HashMap::new() })
    }
}

fn extent(samples: usize, filter: &[usize]) -> Result<Extent> {
    let axis = filter.len() - 1;
    let full = Extent::new(axis, [samples, filter[axis]], ConvolutionMode::Full, false)?;
    Ok(Extent { len: samples, outside: Outside::History, ..full })
}

impl FilterStream {
    /// Queues the filtering of the next block, and gives as many results as that has samples.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a block with other channels, and those of [`ConvolutionPlan::run`]. Unless the driver
    /// has failed, the stream is then as it was.
    ///
    /// [`ConvolutionPlan::run`]: crate::ConvolutionPlan::run
    pub fn push(&mut self, block: impl Into<Expr>) -> Result<Array> {
        let (engine, axis) = (self.plans.engine.clone(), self.taps.shape().len() - 1);
        let block = self.numbers.signal(&engine, block.into(), axis + 1)?;
        let (samples, kept) = (block.shape[axis], self.history.shape()[axis]);
        if block.shape[..axis] != self.history.shape()[..axis] {
            return Err(Error::InvalidArgument(format!(
                "the stream has the channels {:?}, and the block has the shape {:?}",
                &self.history.shape()[..axis],
                block.shape
            )));
        }
        let extent = Extent { len: samples, ..extent(samples.max(1), self.taps.shape())? };
        let results = engine
            .arrays()
            .unwritten(self.numbers.element(), &result_shape(&[extent], &block.shape, self.taps.shape())?)?;
        if results.is_empty() {
            return Ok(results);
        }
        let history = Piece { source: Source::from(&self.history), start: -(kept as isize) };
        let pieces = vec![Piece { source: block.clone(), start: 0 }, history];
        self.filter_for(samples)?.apply(&self.plans, &[extent], pieces, &Sink::from(&results))?;
        self.remember(&block).map(|()| results)
    }

    /// Queues the results that follow the last sample, one fewer than there are taps, and starts a new signal.
    ///
    /// # Errors
    ///
    /// Those of [`push`](Self::push).
    pub fn finish(&mut self) -> Result<Array> {
        let silence = self.plans.engine.arrays().zeros(self.history.element(), self.history.shape())?;
        self.push(silence)
    }

    fn filter_for(&mut self, samples: usize) -> Result<Arc<Filter>> {
        let extents = [extent(samples.next_power_of_two(), self.taps.shape())?];
        let method = match self.methods.get(&extents[0].len) {
            Some(known) => known.clone(),
            None => Method::best(&self.plans, self.numbers, &extents, false)?,
        };
        self.methods.insert(extents[0].len, method.clone());
        if let Some(known) = self.filters.get(&method) {
            return Ok(known.clone());
        }
        let filter = Arc::new(Filter::new(&self.plans, self.numbers, method.clone(), &extents, &self.taps)?);
        // A recorded spectrum is not computed until its graph is replayed.
        if !is_recording(self.plans.engine.queue().owner()) {
            self.filters.insert(method, filter.clone());
        }
        Ok(filter)
    }

    /// The history stays in one place, so that a replayed push finds it.
    fn remember(&self, block: &Source) -> Result<()> {
        let (engine, axis) = (&self.plans.engine, block.shape.len() - 1);
        let (samples, kept) = (block.shape[axis], self.history.shape()[axis]);
        if kept == 0 {
            return Ok(());
        }
        let (new, next) =
            (samples.min(kept), engine.arrays().unwritten(self.history.element(), self.history.shape())?);
        engine.arrays().copy(&self.history.slice(axis, new..)?, &next.slice(axis, ..kept - new)?)?;
        let whole = next.slice(axis, ..1)?.broadcast(&block.shape)?;
        let last =
            Bound::new(&block.expr.0, &[], Some(&whole), engine.queue())?.slice(axis, samples - new..samples);
        engine.arrays().store(last, &next.slice(axis, kept - new..)?)?;
        engine.arrays().copy(&next, &self.history)
    }
}
