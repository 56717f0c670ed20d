//! One thread's lines, a tile at a time.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use wavelane_core::{Detrend, LineMethod, LineRequest, LineTransform};

use super::output::Output;
use super::segment::{Cursor, Runner};
use super::{Plan, arithmetic};
use crate::dft::Line;
use crate::float::Float;
use crate::simd::{LINE, Stream, prefetch_all};
use crate::workers::{GRAIN, Workers};

/// Of a tile's lines together, so that they stay in the cache.
const TILE_BYTES: usize = 256 << 10;
/// Elements that each line of a tile takes in turn, so that a cache line serves them all before it is lost.
const TURN: usize = 64;
/// Of a line that the first cache holds beside the next and the output.
const MOST_PREFETCHED_BYTES: usize = 8 << 10;

/// Lines of up to this many scalars cost more to find than to compute, and go through each step together.
const SHORT: usize = 320;

/// A thread's scratch, in scalars.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Lines in a tile: enough that strided ones use whole cache lines, and short ones whole blocks.
    pub width: usize,
    /// From each line of a tile to the next.
    pitch: usize,
    /// For the input, the results, and each segment of a window or a filter.
    tiles: usize,
    working: usize,
}

impl Layout {
    pub fn new<T: Float>(transform: &LineTransform, lines: &[Line<T>]) -> Self {
        let scalars =
            [transform.input(), transform.output()].map(|(element, len)| len * element.components());
        let pitch = scalars[0].max(scalars[1]).next_multiple_of(16) + 16;
        Self {
            width: if transform.is_strided {
                (TILE_BYTES / (pitch * size_of::<T>())).clamp(4, 16)
            } else if pitch <= SHORT && matches!(transform.method, LineMethod::Forward | LineMethod::Inverse)
            {
                16
            } else {
                1
            },
            pitch,
            tiles: if transform.method == LineMethod::Convolution { 4 } else { 3 },
            // A round trip has no lines. It takes room for one.
            working: match lines.iter().map(Line::scratch_len).max() {
                None if transform.method == LineMethod::Convolution => pitch,
                longest => 2 * longest.unwrap_or(0),
            },
        }
    }

    pub fn scalars(&self) -> usize {
        self.tiles * self.width * self.pitch + self.working
    }

    /// Whether one line is work for all the cores.
    pub fn is_long(&self) -> bool {
        self.pitch > 1 << 20
    }
}

/// A segment, and where it is in each line of a tile.
struct Port<'a> {
    runner: Runner<'a>,
    cursors: Vec<Cursor>,
    /// The bytes in one of a line's elements.
    size: usize,
}

pub(super) struct Worker<'a, T> {
    plan: &'a Plan<T>,
    request: &'a LineRequest,
    /// In the order of the request's segments.
    ports: Vec<Port<'a>>,
    indices: Vec<usize>,
}

impl<'a> Port<'a> {
    /// The elements of a tile's line where they lie, if they start the line and need no copy.
    fn lying(&self, place: usize) -> Option<&'a [u8]> {
        let cursor = &self.cursors[place];
        self.runner.borrowed(cursor).filter(|_| cursor.elements.start == 0)
    }

    /// Moves what it has between memory and each line of `tile`.
    fn transfer(&mut self, stores: bool, tile: &mut [u8], pitch: usize, workers: Option<&Workers>) {
        let ranges = self.cursors.iter().map(|cursor| &cursor.elements).filter(|own| !own.is_empty());
        let Some(all) = ranges.cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else { return };
        let (size, transfer) = (self.size, if stores { Runner::store } else { Runner::load });
        if let (Some(workers), [cursor]) = (workers, &self.cursors[..]) {
            let runs = all
                .clone()
                .step_by(4 * GRAIN)
                .zip(tile[all.start * size..all.end * size].chunks_mut(4 * GRAIN * size));
            workers.map(runs, |(first, run)| {
                transfer(&mut self.runner.another(), cursor, first..first + run.len() / size, size, run)
            });
            return;
        }
        if stores && self.runner.stores_together(&self.cursors, size, tile, pitch) {
            return;
        }
        let mut rest = tile;
        for cursors in self.cursors.chunk_by(Cursor::is_beside) {
            let lines;
            (lines, rest) = rest.split_at_mut(cursors.len() * pitch);
            if self.runner.moves_columns(cursors, stores, lines, pitch) {
                continue;
            }
            let turn = if cursors.len() > 1 { TURN } else { all.len() };
            for first in all.clone().step_by(turn) {
                for (cursor, line) in cursors.iter().zip(lines.chunks_mut(pitch)) {
                    transfer(
                        &mut self.runner,
                        cursor,
                        first..all.end.min(first + turn),
                        size,
                        &mut line[first * size..],
                    );
                }
            }
        }
    }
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
