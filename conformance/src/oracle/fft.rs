//! The forward transform of one line of any length, in O(N log N).

use std::sync::OnceLock;

use qd::Quad;

use super::roots::Roots;
use super::{Wide, ZERO, sum};

/// Up to here the definition is the faster way.
const SHORT: usize = 24;
const WORTH_A_THREAD: usize = 1 << 13;

pub(super) struct Transform {
    roots: Roots,
    radix_2: OnceLock<Radix2>,
    chirp: OnceLock<Chirp>,
}

impl Transform {
    pub fn new(len: usize) -> Self {
        Self { roots: Roots::new(len), radix_2: OnceLock::new(), chirp: OnceLock::new() }
    }

    pub fn forward(&self, line: &[Wide]) -> Vec<Wide> {
        let len = line.len();
        if line.iter().all(|&z| z == line[0]) {
            let mut bins = vec![ZERO; len];
            bins[0] = line[0] * Quad::from(len as f64);
            bins
        } else if len <= SHORT || line.iter().filter(|&&z| z != ZERO).count() <= 2 {
            self.by_definition(line)
        } else if len.is_power_of_two() {
            self.radix_2.get_or_init(|| Radix2::new(len)).forward(line)
        } else {
            self.chirp.get_or_init(|| Chirp::new(len)).forward(line)
        }
    }

    fn by_definition(&self, line: &[Wide]) -> Vec<Wide> {
        let terms: Vec<(u64, Wide)> = (0..).zip(line.iter().copied()).filter(|&(_, z)| z != ZERO).collect();
        let bin = |k| terms.iter().fold(ZERO, |sum, &(j, z)| sum + z * self.roots.get(j * k));
        (0..line.len() as u64).map(bin).collect()
    }
}

/// Decimation in time, for a power of two.
struct Radix2 {
    /// For each depth, the roots that join two halves of 2^depth bins.
    twiddles: Vec<Vec<Wide>>,
}

impl Radix2 {
    fn new(len: usize) -> Self {
        let roots = Roots::new(len);
        let outermost: Vec<Wide> = (0..len as u64 / 2).map(|k| roots.get(k)).collect();
        let every = |step: u32| outermost.iter().step_by(1 << step).copied().collect();
        Self { twiddles: (0..len.ilog2()).rev().map(every).collect() }
    }

    fn forward(&self, line: &[Wide]) -> Vec<Wide> {
        let mut bins = vec![ZERO; line.len()];
        self.recurse(line, 1, &mut bins);
        bins
    }

    fn recurse(&self, line: &[Wide], stride: usize, bins: &mut [Wide]) {
        if let [sum, difference] = bins {
            (*sum, *difference) = (line[0] + line[stride], line[0] - line[stride]);
            return;
        }
        let (even, odd) = bins.split_at_mut(bins.len() / 2);
        if even.len() < WORTH_A_THREAD {
            self.recurse(line, 2 * stride, even);
            self.recurse(&line[stride..], 2 * stride, odd);
        } else {
            rayon::join(
                || self.recurse(line, 2 * stride, even),
                || self.recurse(&line[stride..], 2 * stride, odd),
            );
        }
        let twiddles = &self.twiddles[even.len().ilog2() as usize];
        // Inside `dispatch` a fused multiply-add is one instruction rather than a call.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for ((even, odd), twiddle) in even.iter_mut().zip(odd).zip(twiddles) {
                    let re = sum(odd.re * twiddle.re, -(odd.im * twiddle.im));
                    let im = sum(odd.re * twiddle.im, odd.im * twiddle.re);
                    *odd = Wide::new(sum(even.re, -re), sum(even.im, -im));
                    *even = Wide::new(sum(even.re, re), sum(even.im, im));
                }
            },
        );
    }
}

/// Bluestein's identity, `2jk = j² + k² − (k − j)²`, which makes any length a convolution.
struct Chirp {
    chirp: Vec<Wide>,
    kernel_spectrum: Vec<Wide>,
    inner: Radix2,
}

impl Chirp {
    fn new(len: usize) -> Self {
        let padded = (2 * len - 2).next_power_of_two();
        let (roots, inner) = (Roots::new(2 * len), Radix2::new(padded));
        let chirp: Vec<Wide> = (0..len as u64).map(|j| roots.get(j * j)).collect();
        let mut kernel = vec![ZERO; padded];
        for (j, z) in chirp.iter().enumerate() {
            kernel[j] = z.conj() * Quad::from(1.0 / padded as f64);
            kernel[(padded - j) % padded] = kernel[j];
        }
        Self { chirp, kernel_spectrum: inner.forward(&kernel), inner }
    }

    fn forward(&self, line: &[Wide]) -> Vec<Wide> {
        let mut work: Vec<Wide> = line.iter().zip(&self.chirp).map(|(x, chirp)| x * chirp).collect();
        work.resize(self.kernel_spectrum.len(), ZERO);
        work = self.inner.forward(&work);
        work.iter_mut().zip(&self.kernel_spectrum).for_each(|(z, kernel)| *z = (*z * kernel).conj());
        self.inner.forward(&work).iter().zip(&self.chirp).map(|(z, chirp)| z.conj() * chirp).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_route_agrees_with_the_definition_to_28_digits() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in (1..=70).chain([128, 129, 1009]) {
            let transform = Transform::new(len);
            let random: Vec<_> = (0..len).map(|_| Wide::new(rng.f64().into(), rng.f64().into())).collect();
            for line in [vec![random[0]; len], random] {
                for (fast, slow) in transform.forward(&line).iter().zip(transform.by_definition(&line)) {
                    assert!((fast - slow).norm_sqr().0.sqrt() < 1e-28 * len as f64, "length {len}");
                }
            }
        }
    }

    #[test]
    fn the_threaded_route_transforms_an_impulse_into_the_roots() {
        let len = 4 * WORTH_A_THREAD;
        let mut line = vec![ZERO; len];
        line[12_345].re = Quad::ONE;
        for (fast, slow) in
            Radix2::new(len).forward(&line).iter().zip(Transform::new(len).by_definition(&line))
        {
            assert!((fast - slow).norm_sqr().0.sqrt() < 1e-29);
        }
    }
}
