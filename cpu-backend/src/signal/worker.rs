//! One thread's lines, a tile at a time.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use wavelane_core::{Detrend, LineMethod, LineRequest};

use super::layout::Layout;
use super::output::Output;
use super::port::Port;
use super::segment::{Cursor, Runner};
use super::{Plan, arithmetic};
use crate::float::Float;
use crate::simd::{LINE, Stream, prefetch_all};

/// Of a line that the first cache holds beside the next and the output.
const MOST_PREFETCHED_BYTES: usize = 8 << 10;

pub(super) struct Worker<'a, T> {
    plan: &'a Plan<T>,
    request: &'a LineRequest,
    /// In the order of the request's segments.
    ports: Vec<Port<'a>>,
    indices: Vec<usize>,
}

impl<'a, T: Float> Worker<'a, T> {
    /// `memories` are the bytes of each segment's arrays in turn.
    pub fn new(
        plan: &'a Plan<T>,
        request: &'a LineRequest,
        memories: &[&'a [u8]],
        output: &'a Output<'a>,
    ) -> Self {
        let (transform, mut memories) = (&plan.transform, memories.iter().copied());
        let sizes = [
            (transform.input().0.size(), request.input.len()),
            (size_of::<T>(), request.window.iter().len()),
            (transform.filter().0.size(), request.filter.len()),
            (transform.output().0.size(), request.output.len()),
        ];
        let sizes = sizes.into_iter().flat_map(|(size, count)| std::iter::repeat_n(size, count));
        let port = |(segment, size)| Port {
            runner: Runner::new(segment, plan.layout.width, &mut memories, output),
            cursors: Vec::new(),
            size,
        };
        let ports = request.segments().zip(sizes).map(port).collect();
        Self { plan, request, ports, indices: Vec::new() }
    }

    fn seek(&mut self, lines: Range<usize>, term: usize) {
        self.ports.iter_mut().for_each(|port| port.cursors.resize_with(lines.len(), Cursor::default));
        for (place, line) in lines.enumerate() {
            let mut rest = line * self.request.terms() + term;
            self.indices.clear();
            for &len in &self.request.batch {
                self.indices.push(if rest < len { rest } else { rest % len });
                rest = if rest < len { 0 } else { rest / len };
            }
            self.ports.iter_mut().for_each(|port| port.runner.seek(&self.indices, &mut port.cursors[place]));
        }
    }

    fn transfer(&mut self, ports: Range<usize>, stores: bool, tile: &mut [T]) {
        let (layout, workers) = (&self.plan.layout, &*self.plan.workers);
        for port in &mut self.ports[ports] {
            port.transfer(
                stores,
                cast_slice_mut(tile),
                layout.pitch * size_of::<T>(),
                layout.is_long().then_some(workers),
            );
        }
    }

    /// The one line of a port where it lies, if it has these elements and needs no copy.
    fn borrowed(&self, port: usize, elements: Range<usize>) -> Option<&'a [T]> {
        let Port { runner, cursors, .. } = &self.ports[port];
        let [cursor] = &cursors[..] else { return None };
        runner.borrowed(cursor).filter(|_| cursor.elements == elements).map(cast_slice)
    }

    /// The output, if one has all `len` results of a tile's one line.
    fn only_output(&self, len: usize) -> Option<(&Runner<'a>, &Cursor)> {
        let Port { runner, cursors, .. } = self.ports.last().filter(|_| self.request.output.len() == 1)?;
        let [cursor] = &cursors[..] else { return None };
        (cursor.elements == (0..len)).then_some((runner, cursor))
    }

    /// Fills a tile with the input, or else gives its one line where that lies.
    fn load(&mut self, tile: &mut [T]) -> Option<&'a [T]> {
        let ((element, len), inputs) = (self.plan.transform.input(), self.request.input.len());
        let whole = (0..inputs)
            .filter(|_| self.request.window.is_none())
            .find_map(|port| self.borrowed(port, 0..len));
        if whole.is_none() {
            for (place, line) in tile.chunks_mut(self.plan.layout.pitch).enumerate() {
                let ranges = self.ports[..inputs].iter().map(|port| port.cursors[place].elements.clone());
                // Segments do not overlap, so they leave a gap only if they have too few.
                if ranges.clone().map(|own| own.len()).sum::<usize>() < len {
                    let largest = ranges.max_by_key(Range::len).unwrap_or_default();
                    line[..largest.start * element.components()].fill(T::zero());
                    line[largest.end * element.components()..len * element.components()].fill(T::zero());
                }
            }
            self.transfer(0..inputs, false, tile);
        }
        whole
    }

    /// Transforms the first of `lines` straight from the input to the output, and those like it that follow along the
    /// batch's first axis. It says how many that was: none, if the line needs a copy.
    fn run_in_memory(&mut self, lines: Range<usize>, working: &mut [T]) -> usize {
        let (Plan { transform, .. }, request) = (self.plan, self.request);
        let is_bare =
            matches!(transform.method, LineMethod::Forward | LineMethod::Inverse) && request.window.is_none();
        if !is_bare || transform.is_strided || request.terms() != 1 || request.output.len() != 1 {
            return 0;
        }
        self.seek(lines.start..lines.start + 1, 0);
        let whole =
            (0..request.input.len()).find(|&port| self.borrowed(port, 0..transform.input().1).is_some());
        let Some(port) = whole.filter(|_| self.only_output(transform.output().1).is_some()) else { return 0 };
        let Ok([from, to]) = self.ports.get_disjoint_mut([port, request.input.len()]) else { return 0 };
        let along = request.batch.first().map_or(1, |len| len - self.indices[0]);
        let count = if from.runner.is_steady() && to.runner.is_steady() { along.min(lines.len()) } else { 1 };
        let scale = T::nearest(request.scale);
        for done in 0..count {
            let input = from.runner.borrowed(&from.cursors[0]);
            #[allow(unsafe_code)]
            // SAFETY: the line's input lies apart from the output, and it is not stored again.
            let (Some(line), Some(output)) = (input, unsafe { to.runner.places(&to.cursors[0]) }) else {
                return done;
            };
            if done + 1 < count {
                from.runner.advance(&mut from.cursors[0]);
                to.runner.advance(&mut to.cursors[0]);
                // A transform leaps about its line, which the processor does not foresee.
                if size_of_val(line) <= MOST_PREFETCHED_BYTES {
                    prefetch_all(output);
                    prefetch_all(from.runner.borrowed(&from.cursors[0]).unwrap_or_default());
                }
            }
            self.plan.lines[0].apply(
                Some(cast_slice(line)),
                cast_slice_mut(output),
                scale,
                cast_slice_mut(working),
            );
        }
        count
    }

    pub fn run(&mut self, mut lines: Range<usize>, scratch: &mut [T]) {
        let Layout { width, pitch, tiles, .. } = self.plan.layout;
        let (tiles, working) = scratch.split_at_mut(tiles * width * pitch);
        while let done @ 1.. = if lines.is_empty() { 0 } else { self.run_in_memory(lines.clone(), working) } {
            lines.start += done;
        }
        self.run_in_tiles(lines, tiles, working);
    }

    fn run_in_tiles(&mut self, lines: Range<usize>, tiles: &mut [T], working: &mut [T]) {
        let (Layout { width, pitch, .. }, request) = (self.plan.layout, self.request);
        let (factors, outputs) =
            (request.input.len()..self.ports.len() - request.output.len(), request.output.len());
        let (element, len) = self.plan.transform.output();
        let sums = matches!(self.plan.transform.method, LineMethod::Power | LineMethod::DirectSum { .. });
        for first in lines.clone().step_by(width) {
            let lines = first..lines.end.min(first + width);
            let mut tiles = tiles.chunks_mut(width * pitch).map(|tile| &mut tile[..lines.len() * pitch]);
            let [input, results, spare @ ..] = &mut [(); 4].map(|()| tiles.next().unwrap_or_default());
            if sums {
                results.fill(T::zero());
            }
            let mut is_stored = false;
            for term in 0..request.terms() {
                self.seek(lines.clone(), term);
                let whole = self.load(input);
                for (port, tile) in factors.clone().zip(&mut *spare) {
                    if !(0..lines.len()).all(|place| self.ports[port].lying(place).is_some()) {
                        self.transfer(port..port + 1, false, tile);
                    }
                }
                let mut stored = self.only_output(len).filter(|_| !sums).and_then(|(runner, cursor)| {
                    #[allow(unsafe_code)]
                    // SAFETY: the line's input and factors are loaded, and it is not stored again.
                    unsafe { runner.places(cursor) }.map(cast_slice_mut)
                });
                is_stored = stored.is_some();
                for (place, (line, results)) in
                    input.chunks_mut(pitch).zip(results.chunks_mut(pitch)).enumerate()
                {
                    let factor = |which: usize| match self.ports[factors.clone()].get(which) {
                        Some(port) => {
                            let scalars = port.cursors[place].elements.end * port.size / size_of::<T>();
                            port.lying(place)
                                .map(cast_slice)
                                .unwrap_or_else(|| &spare[which][place * pitch..][..scalars])
                        }
                        None => &[],
                    };
                    let (results, factors) =
                        (&mut results[..len * element.components()], [factor(0), factor(1)]);
                    if let Some(round_trip) = &self.plan.round_trip {
                        let samples = whole.unwrap_or(&line[..results.len()]);
                        let output = stored.take().unwrap_or(results);
                        let wanted = self.wanted(place, samples, factors[0], output);
                        let output = (cast_slice_mut(output), T::nearest(request.scale));
                        round_trip.apply(
                            cast_slice(samples),
                            cast_slice(factors[0]),
                            output,
                            cast_slice_mut(working),
                            wanted,
                        );
                    } else {
                        self.compute(whole, line, factors, (results, stored.take()), working);
                    }
                }
            }
            if sums {
                arithmetic::rescale(results, T::nearest(request.scale));
            }
            if !is_stored {
                self.transfer(self.ports.len() - outputs..self.ports.len(), true, results);
            }
        }
    }

    /// The memory to ask for during the round trip of a tile's line.
    fn wanted(&self, place: usize, samples: &[T], filter: &[T], output: &[T]) -> [Stream; 2] {
        let after = |own: &[T]| Stream::from(own.as_ptr_range().end);
        if !self.plan.transform.is_strided {
            return [after(samples), Stream::from(output.as_ptr())];
        }
        // Columns that share cache lines each take some of the next tile's rows.
        let (columns, inputs) = (LINE / (2 * size_of::<T>()), &self.ports[..self.request.input.len()]);
        let first = place % columns * (self.plan.transform.length / columns);
        let next = inputs
            .iter()
            .find_map(|port| port.runner.beside(&port.cursors[place], self.plan.layout.width, first));
        [next.unwrap_or(after(samples)), after(filter)]
    }

    /// Takes one line to its results, or adds to them. The line is `whole` if that is given, and `line` is spare afterwards.
    /// A transform's results go to `stored` instead if that is given.
    fn compute(
        &self,
        whole: Option<&[T]>,
        line: &mut [T],
        factors: [&[T]; 2],
        (results, stored): (&mut [T], Option<&mut [T]>),
        working: &mut [T],
    ) {
        let (Plan { transform, lines, .. }, working) = (self.plan, cast_slice_mut(working));
        let (parts, scale) = (transform.input().0.components(), T::nearest(self.request.scale));
        let scalars = transform.input().1 * parts;
        if self.request.window.is_some() {
            let frame = &mut line[..factors[0].len() * parts];
            if transform.detrend != Detrend::None {
                arithmetic::detrend(frame, parts, transform.detrend == Detrend::Linear);
            }
            arithmetic::weigh(frame, parts, factors[0]);
            line[factors[0].len() * parts..scalars].fill(T::zero());
        }
        let samples = whole.unwrap_or(&line[..scalars]);
        match transform.method {
            LineMethod::Forward | LineMethod::Inverse => {
                lines[0].apply(Some(samples), stored.unwrap_or(results), scale, working)
            }
            LineMethod::DirectSum { .. } => arithmetic::add_products(results, samples, factors[0], parts),
            LineMethod::Power => {
                lines[0].apply(whole, &mut line[..lines[0].room()], T::one(), working);
                arithmetic::add_powers(results, &line[..2 * results.len()]);
            }
            LineMethod::Convolution => {
                lines[0].apply(Some(samples), results, T::one(), working);
                arithmetic::filter(results, factors, &mut line[..scalars]);
                lines[1].apply(Some(&line[..scalars]), stored.unwrap_or(results), scale, working);
            }
        }
    }
}
