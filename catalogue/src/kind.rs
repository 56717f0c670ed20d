//! The kinds of data that sorting and statistics must be fast on.

use wavelane_core::{Scalar, bf16, f16};

use crate::data::{Data, draw, other_random, random};

/// How values are distributed. Integers are scaled to their type, and floats lie round 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Over [−1, 1], or over all of an integer type.
    Uniform,
    /// The sum of six uniform values.
    Normal,
    /// Evenly spaced and rising.
    Sorted,
    /// Sixteen values.
    FewValued,
    /// Like rainfall: four in five are 0, and most of the rest are small.
    MostlyZero,
    /// The ratio of two uniform values.
    HeavyTailed,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Uniform, Self::Normal, Self::Sorted, Self::FewValued, Self::MostlyZero, Self::HeavyTailed];

    /// As the tables have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Normal => "normal",
            Self::Sorted => "sorted",
            Self::FewValued => "few-valued",
            Self::MostlyZero => "mostly zero",
            Self::HeavyTailed => "heavy-tailed",
        }
    }

    /// `count` values of this kind.
    pub fn data<T: Drawn>(self, count: usize) -> Data<T> {
        let draws = |index: usize, terms: usize| (index * terms..(index + 1) * terms).map(draw::<f64>);
        Data::of(count, move |index| match self {
            Self::Uniform => T::uniform(random(index as u64)),
            Self::Normal => T::of(draws(index, 6).sum::<f64>() / 6.0 * T::RANGE),
            Self::Sorted => T::of((2.0 * index as f64 / count as f64 - 1.0) * T::RANGE),
            Self::FewValued => T::uniform(random(other_random(index) % 16)),
            Self::MostlyZero if !other_random(index).is_multiple_of(5) => T::of(0.0),
            Self::MostlyZero => T::of(draws(index, 3).product::<f64>().abs() * T::RANGE),
            Self::HeavyTailed => T::of(draw::<f64>(2 * index) / draw::<f64>(2 * index + 1) * T::RANGE.sqrt()),
        })
    }
}

/// A type that has data of each [`Kind`].
pub trait Drawn: Scalar {
    /// The greatest uniform value.
    const RANGE: f64;

    /// An integer or a half saturates.
    fn of(value: f64) -> Self;

    /// From random bits, so that the lowest of a wide integer are random too.
    fn uniform(bits: u64) -> Self;
}

macro_rules! drawn {
    ($($type:ty),*: $range:expr, $uniform:expr) => {$(
        impl Drawn for $type {
            const RANGE: f64 = $range;

            fn of(value: f64) -> Self {
                value as Self
            }

            fn uniform(bits: u64) -> Self {
                $uniform(bits as i64) as Self
            }
        }
    )*};
}

drawn!(f32, f64: 1.0, |bits| bits as f64 / i64::MAX as f64);
drawn!(i8, i16, i32, i64: Self::MAX as f64, std::convert::identity);

macro_rules! drawn_halves {
    ($($type:ty),*) => {$(
        impl Drawn for $type {
            const RANGE: f64 = 1.0;

            fn of(value: f64) -> Self {
                Self::from_f64(value).clamp(Self::MIN, Self::MAX)
            }

            fn uniform(bits: u64) -> Self {
                Self::of(f64::uniform(bits))
            }
        }
    )*};
}

drawn_halves!(f16, bf16);
