//! Convolves a complex line whose length is a power of two, with AVX2.
//!
//! Decimation in frequency takes it forward and decimation in time brings it back, so its bins are never put in order.
//! Each lane of a vector has every eighth number, or fourth, and transforms those alone. Only the last butterflies cross
//! the lanes, and the filter's product and the way back follow at once. Blocks go depth first, to stay in the cache.

use pulp::x86::V3;
use rustfft::FftDirection::Forward;
use rustfft::num_complex::Complex;

use super::Convolve;
use crate::dft::{root, rounded};
use crate::float::Float;
use crate::simd::Stream;
use crate::simd::split::Split;

/// Vectors that go through all their remaining steps together.
const CHUNK: usize = 16;
/// A longer line is better shared among the cores.
const LONGEST: usize = 1 << 18;
/// What comes next is asked for while a line is computed, if the second cache has room for both.
const MOST_PREFETCHED_BYTES: usize = 128 << 10;

pub(super) struct RoundTrip<T> {
    simd: V3,
    /// The vectors in a line, and the lanes in a vector.
    factors: [usize; 2],
    /// For each step of radix 4 from the widest, the three roots of each of a block's butterflies.
    steps: Vec<Vec<[Complex<T>; 3]>>,
    /// The first bin of each vector after those steps. Its others are a multiple of the vectors' count further on.
    bins: Vec<u32>,
    /// The roots that join each vector's lanes, split.
    joining: Vec<Complex<T>>,
    /// For each step across the lanes from the widest, its signs and its roots.
    crossings: Vec<[Vec<Complex<T>>; 2]>,
}

fn nearest_root<T: Float>(exponent: usize, modulus: usize) -> Complex<T> {
    rounded(root(exponent as u64, modulus as u64, Forward))
}

/// Calls `butterfly` with the four quarters' vectors at each place of `block`, and their roots.
#[inline(always)]
fn step<T: Float>(
    any: Split<T>,
    block: &mut [Complex<T>],
    roots: &[[Complex<T>; 3]],
    butterfly: impl Fn([Split<T>; 4], [Split<T>; 3]) -> [Split<T>; 4],
) {
    let (width, quarter) = (Split::<T>::LEN, roots.len() * Split::<T>::LEN);
    let (lower, upper) = block.split_at_mut(2 * quarter);
    let ((a, b), (c, d)) = (lower.split_at_mut(quarter), upper.split_at_mut(quarter));
    let lower = a.chunks_exact_mut(width).zip(b.chunks_exact_mut(width));
    let upper = c.chunks_exact_mut(width).zip(d.chunks_exact_mut(width));
    for (((a, b), (c, d)), roots) in lower.zip(upper).zip(roots) {
        let roots = [any.splat(roots[0]), any.splat(roots[1]), any.splat(roots[2])];
        let results = butterfly([any.load(a), any.load(b), any.load(c), any.load(d)], roots);
        results[0].store(a);
        results[1].store(b);
        results[2].store(c);
        results[3].store(d);
    }
}

#[inline(always)]
fn forward<T: Float>([a, b, c, d]: [Split<T>; 4], roots: [Split<T>; 3]) -> [Split<T>; 4] {
    let (even, odd, [first, third]) = (a + c, b + d, (a - c).turned_by(b - d));
    [even + odd, first * roots[0], (even - odd) * roots[1], third * roots[2]]
}

#[inline(always)]
fn back<T: Float>([a, b, c, d]: [Split<T>; 4], roots: [Split<T>; 3]) -> [Split<T>; 4] {
    let (b, c, d) = (b.over(roots[0]), c.over(roots[1]), d.over(roots[2]));
    let (even, odd, [third, first]) = (a + c, b + d, (a - c).turned_by(b - d));
    [even + odd, first, even - odd, third]
}

impl<T: Float> RoundTrip<T> {
    const WIDTH: usize = Split::<T>::LEN;
    const CROSSINGS: usize = Self::WIDTH.ilog2() as usize;

    pub fn new(len: usize) -> Option<Self> {
        let (width, count) = (Self::WIDTH, len / Self::WIDTH);
        let simd = V3::try_new().filter(|_| len.is_power_of_two() && count >= CHUNK && len <= LONGEST)?;
        let split = |values: Vec<Complex<T>>| {
            let mut parts = values.clone();
            let pairs = values.chunks(width).zip(parts.chunks_mut(width));
            pairs.for_each(|(from, to)| Split::new(simd).unzip(from).store(to));
            parts
        };
        // A last step of radix 2 goes with the crossings.
        let sizes = std::iter::successors(Some(count), |size| Some(size / 4)).take_while(|&size| size > 2);
        let roots =
            |size| Vec::from_iter((0..size / 4).map(|at| [1, 2, 3].map(|leg| nearest_root(leg * at, size))));
        let steps = Vec::from_iter(sizes.map(roots));
        let bin = |place: usize| {
            let digits =
                steps.iter().enumerate().map(|(level, roots)| (place / roots.len() % 4) << (2 * level));
            (digits.sum::<usize>() + ((place % (count >> (2 * steps.len()))) << (2 * steps.len()))) as u32
        };
        let bins = Vec::from_iter((0..count).map(bin));
        let joining = (0..len).map(|at| nearest_root(at % width * bins[at / width] as usize, len));
        let crossing = |reach: usize| {
            let sign = |lane: usize| nearest_root(usize::from(lane & reach != 0), 2);
            let root =
                |lane: usize| nearest_root(if lane & reach == 0 { 0 } else { lane % reach }, 2 * reach);
            [split((0..width).map(sign).collect()), split((0..width).map(root).collect())]
        };
        let crossings = (1..=Self::CROSSINGS).map(|level| crossing(width >> level)).collect();
        Some(Self {
            simd,
            factors: [count, width],
            joining: split(joining.collect()),
            steps,
            bins,
            crossings,
        })
    }

    /// Takes two vectors across their lanes, through the filter and back. Two hide each other's latency.
    #[inline(always)]
    fn cross(
        &self,
        mut own: [Split<T>; 2],
        joining: [Split<T>; 2],
        filter: [Split<T>; 2],
        tables: &[[Split<T>; 2]; 3],
    ) -> [Split<T>; 2] {
        own = [own[0] * joining[0], own[1] * joining[1]];
        for (level, &[signs, roots]) in tables.iter().enumerate().take(Self::CROSSINGS) {
            let reach = Self::WIDTH >> (level + 1);
            let factors = if reach == 1 { filter } else { [roots; 2] };
            own = [
                own[0].butterflies(reach, signs) * factors[0],
                own[1].butterflies(reach, signs) * factors[1],
            ];
        }
        for (level, &[signs, roots]) in tables.iter().enumerate().take(Self::CROSSINGS).rev() {
            let reach = Self::WIDTH >> (level + 1);
            if reach > 1 {
                own = [own[0].over(roots), own[1].over(roots)];
            }
            own = [own[0].butterflies(reach, signs), own[1].butterflies(reach, signs)];
        }
        [own[0].over(joining[0]), own[1].over(joining[1])]
    }

    /// All the steps, on a line that has been split.
    #[inline(always)]
    fn convolve_split(
        &self,
        any: Split<T>,
        line: &mut [Complex<T>],
        filter: &[Complex<T>],
        wanted: &[Stream],
    ) {
        let (width, chunk) = (Self::WIDTH, CHUNK * Self::WIDTH);
        let mut tables = [[any; 2]; 3];
        for (table, [signs, roots]) in tables.iter_mut().zip(&self.crossings) {
            *table = [any.load(signs), any.load(roots)];
        }
        let has_radix_2 = self.bins.len().ilog2() % 2 == 1;
        for start in (0..line.len()).step_by(chunk) {
            let end = start + chunk;
            for roots in &self.steps {
                let size = 4 * roots.len() * width;
                if start & (size - 1) == 0 {
                    for block in line[start..start + size.max(chunk)].chunks_exact_mut(size) {
                        step(any, block, roots, forward);
                    }
                }
            }
            let bins = self.bins[start / width..end / width].as_chunks::<2>().0;
            let pairs = line[start..end]
                .chunks_exact_mut(2 * width)
                .zip(self.joining[start..end].chunks_exact(2 * width));
            for (number, ((pair, joining), bins)) in (start / width..).step_by(2).zip(pairs.zip(bins)) {
                for stream in wanted {
                    stream.prefetch(number);
                    stream.prefetch(number + 1);
                }
                let [mut a, mut b] = [any.load(pair), any.load(&pair[width..])];
                if has_radix_2 {
                    [a, b] = [a + b, a - b];
                }
                let joining = [any.load(joining), any.load(&joining[width..])];
                let entries = |side: usize| &filter[bins[side] as usize * width..];
                let entries = [any.unzip_reversed(entries(0)), any.unzip_reversed(entries(1))];
                [a, b] = self.cross([a, b], joining, entries, &tables);
                if has_radix_2 {
                    [a, b] = [a + b, a - b];
                }
                a.store(pair);
                b.store(&mut pair[width..]);
            }
            for roots in self.steps.iter().rev() {
                let size = 4 * roots.len() * width;
                if end & (size - 1) == 0 {
                    for block in line[end - size.max(chunk)..end].chunks_exact_mut(size) {
                        step(any, block, roots, back);
                    }
                }
            }
        }
    }
}

impl<T: Float> Convolve<T> for RoundTrip<T> {
    fn filter_factors(&self) -> &[usize] {
        &self.factors
    }

    fn apply(
        &self,
        input: &[Complex<T>],
        filter: &[Complex<T>],
        (output, scale): (&mut [Complex<T>], T),
        line: &mut [Complex<T>],
        wanted: [Stream; 2],
    ) {
        let (any, width) = (Split::new(self.simd), Self::WIDTH);
        let wanted = if size_of_val(input) <= MOST_PREFETCHED_BYTES { &wanted[..] } else { &[] };
        self.simd.vectorize(
            #[inline(always)]
            || {
                for (from, to) in input.chunks_exact(width).zip(line.chunks_exact_mut(width)) {
                    any.unzip(from).store(to);
                }
                self.convolve_split(any, &mut line[..input.len()], filter, wanted);
                for (from, to) in line[..input.len()].chunks_exact(width).zip(output.chunks_exact_mut(width))
                {
                    any.load(from).scaled(scale).zip(to);
                }
            },
        );
    }
}
