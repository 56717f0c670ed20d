//! The inputs. Each value depends only on its index, so every run and every machine sees the same.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use rayon::prelude::*;
use wavelane_conformance::exact;
use wavelane_core::{Complex, Element, Real, Scalar};

/// An array on the host, which is made when it is first read and shared by its clones.
#[derive(Clone)]
pub struct Data<T>(Arc<Shared<T>>);

struct Shared<T> {
    id: u64,
    count: usize,
    values: LazyLock<Vec<T>, Box<dyn FnOnce() -> Vec<T> + Send>>,
    moments: OnceLock<exact::Moments>,
    statistics: OnceLock<exact::Statistics>,
}

impl<T: Element> Data<T> {
    /// The `count` values that `make` gives.
    pub fn new(count: usize, make: impl FnOnce() -> Vec<T> + Send + 'static) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let (id, (moments, statistics)) = (MADE.fetch_add(1, Ordering::Relaxed), Default::default());
        Self(Arc::new(Shared { id, count, values: LazyLock::new(Box::new(make)), moments, statistics }))
    }

    /// `value` of each index.
    pub fn of(count: usize, value: impl Fn(usize) -> T + Send + Sync + 'static) -> Self {
        Self::new(count, move || tabulate(count, value))
    }

    /// No other data has it.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// How many values there are, without making them.
    pub fn count(&self) -> usize {
        self.0.count
    }

    /// The values.
    pub fn values(&self) -> &[T] {
        &self.0.values
    }
}

impl<T: Scalar> Data<T> {
    /// The oracle's moments.
    pub fn moments(&self) -> &exact::Moments {
        self.0.moments.get_or_init(|| exact::Moments::of(self.values()))
    }

    /// The oracle's statistics, which take a sort.
    pub fn statistics(&self) -> &exact::Statistics {
        self.0.statistics.get_or_init(|| exact::Statistics::of(self.values()))
    }

    /// These values, of which none is NaN, in ascending order.
    pub fn sorted(&self) -> Self {
        let data = self.clone();
        Self::new(self.count(), move || data.statistics().sorted())
    }
}

impl<T: Element> AsRef<[u8]> for Data<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(self.values())
    }
}

pub(crate) fn tabulate<T: Send>(count: usize, value: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    (0..count).into_par_iter().with_min_len(1 << 12).map(value).collect()
}

/// The `index`th number of the SplitMix64 sequence.
#[inline]
pub fn random(index: u64) -> u64 {
    let mixed = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// A second sequence, which is independent of [`draw`].
#[inline]
pub fn other_random(index: usize) -> u64 {
    random(!(index as u64) >> 1)
}

/// The `index`th of a sequence that is uniform in [−1, 1].
#[inline]
pub fn draw<T: Real>(index: usize) -> T {
    T::nearest(random(index as u64) as i64 as f64 / i64::MAX as f64)
}

pub(crate) fn draw_complex<T: Real>(index: usize) -> Complex<T> {
    Complex::new(draw(2 * index), draw(2 * index + 1))
}

/// Values uniform in [−1, 1].
pub fn uniform<T: Real>(count: usize) -> Data<T> {
    Data::of(count, draw)
}

/// The `index`th of a sequence of readings in tenths of a degree that crowd round 9.5 °C: a few hundred
/// distinct values.
#[inline]
pub fn weather_reading(index: usize) -> f32 {
    // The sum of four even draws is nearly normal.
    let draws: u32 = bytemuck::cast::<u64, [u16; 4]>(random(index as u64)).map(u32::from).iter().sum();
    (draws / 640) as f32 / 10.0 - 11.0
}

/// A group for each value, drawn evenly from `groups`.
pub fn group_ids(count: usize, groups: usize) -> Data<u32> {
    Data::of(count, move |index| (other_random(index) % groups as u64) as u32)
}

/// `values` with their lowest three bits redrawn, which leaves some within 4 ULP and some not.
pub fn nudged<T: Real>(values: &Data<T>) -> Data<T> {
    with_bits(values, |bits, random| bits ^ random & 7)
}

/// `values`, each 1 to 8 ULP further from zero: none is the same number, and half are within 4 ULP.
pub fn stepped<T: Real>(values: &Data<T>) -> Data<T> {
    with_bits(values, |bits, random| bits + 1 + random % 8)
}

fn with_bits<T: Real>(data: &Data<T>, change: fn(u64, u64) -> u64) -> Data<T> {
    let changed = move |(index, &value): (usize, &T)| match bytemuck::try_cast::<T, u32>(value) {
        Ok(bits) => bytemuck::cast(change(bits.into(), other_random(index)) as u32),
        Err(_) => bytemuck::cast(change(bytemuck::cast(value), other_random(index))),
    };
    let data = data.clone();
    Data::new(data.count(), move || data.values().par_iter().enumerate().map(changed).collect())
}
