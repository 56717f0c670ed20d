//! Keys that make up most of an input, such as the zero of rainfall. Their indices are in order once they are set apart.

use super::coding::{Coding, Word};
use super::quick::sample;
use crate::simd::{opaque, vectorized};

const SAMPLES: usize = 1024;
/// With fewer keys, sorting the sample is too much of the work.
const SAMPLED_FROM: usize = 32 * SAMPLES;
/// A frequent key is one sample in so many, or more. Each costs every key two comparisons.
const ONE_IN: usize = 32;
/// Keys that are compared together.
const RUN: usize = 128;

/// Numbers bins in the keys' order: an odd one for each frequent key, and an even one for all between two of them.
pub(super) struct Frequent<W> {
    coding: Coding<W>,
    codes: Vec<W>,
}

impl<W: Word> Frequent<W> {
    /// None unless they are most of a sample.
    pub fn among(keys: &[W], coding: Coding<W>) -> Option<Self> {
        if keys.len() < SAMPLED_FROM {
            return None;
        }
        let mut samples: [W; SAMPLES] = std::array::from_fn(|number| coding.encoded(sample(keys, number)));
        samples.sort_unstable();
        let runs = samples.chunk_by(W::eq).filter(|run| run.len() >= SAMPLES / ONE_IN);
        let are_most = runs.clone().map(<[W]>::len).sum::<usize>() > SAMPLES / 2;
        are_most.then(|| Self { coding, codes: runs.map(|run| run[0]).collect() })
    }

    pub fn bins(&self) -> usize {
        2 * self.codes.len() + 1
    }

    /// With no search, whose branches would be mispredicted.
    pub fn find_bins(&self, keys: &[W], bins: &mut [u32]) {
        let mut codes = [W::zeroed(); RUN];
        vectorized(
            #[inline(always)]
            || {
                for (keys, bins) in keys.chunks(RUN).zip(bins.chunks_mut(RUN)) {
                    codes.iter_mut().zip(keys).for_each(|(code, &key)| *code = self.coding.encoded(key));
                    let mut own_bins = [W::zeroed(); RUN];
                    for &frequent in &self.codes {
                        for (bin, &code) in own_bins.iter_mut().zip(&codes[..opaque(RUN)]) {
                            *bin = *bin + W::from(code >= frequent) + W::from(code > frequent);
                        }
                    }
                    bins.iter_mut().zip(&own_bins).for_each(|(bin, own)| *bin = own.bits() as u32);
                }
            },
        );
    }
}
