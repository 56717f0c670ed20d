//! Inputs that the benchmarks share. They are seeded, so every run and every device sees the same.

use rayon::prelude::*;
use wavelane::{Complex, Real};

/// The `index`th number of the SplitMix64 sequence.
pub fn random(index: u64) -> u64 {
    let mixed = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// The `index`th of a sequence that is uniform in [−1, 1].
pub fn draw<T: Real>(index: usize) -> T {
    T::nearest(random(index as u64) as i64 as f64 / i64::MAX as f64)
}

/// The `index`th of a sequence whose parts are uniform in [−1, 1].
pub fn draw_complex<T: Real>(index: usize) -> Complex<T> {
    Complex::new(draw(2 * index), draw(2 * index + 1))
}

/// `value` of each index, made on all cores.
pub fn tabulate<T: Send>(len: usize, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    (0..len).into_par_iter().map(value).collect()
}

/// Values uniform in [−1, 1].
pub fn uniform<T: Real>(len: usize) -> Vec<T> {
    tabulate(len, draw)
}

/// Complex numbers whose parts are uniform in [−1, 1].
pub fn uniform_complex<T: Real>(len: usize) -> Vec<Complex<T>> {
    tabulate(len, draw_complex)
}

/// `values` with their lowest three bits redrawn, which leaves some within 4 ULP and some not.
pub fn nudged<T: Real>(values: &[T]) -> Vec<T> {
    let mut nudged = tabulate(values.len(), |index| values[index]);
    let elements = bytemuck::cast_slice_mut::<T, u8>(&mut nudged).par_chunks_mut(size_of::<T>());
    elements.enumerate().for_each(|(index, bytes)| bytes[0] ^= random(!(index as u64) >> 1) as u8 & 7);
    nudged
}

/// The `index`th of a sequence of readings in tenths of a degree that crowd round 9.5 °C: a few hundred
/// distinct values.
pub fn weather_reading(index: usize) -> f32 {
    // The sum of four even draws is nearly normal.
    let draws: u32 = bytemuck::cast::<u64, [u16; 4]>(random(index as u64)).map(u32::from).iter().sum();
    (draws / 640) as f32 / 10.0 - 11.0
}

/// A group for each value, drawn evenly from `groups`.
pub fn group_ids(len: usize, groups: usize) -> Vec<u32> {
    tabulate(len, |index| (random(!(index as u64) >> 1) % groups as u64) as u32)
}
