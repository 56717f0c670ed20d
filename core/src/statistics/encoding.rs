//! The stored form of partial summaries: a tag, a version and little-endian 64-bit words.

use super::moments::Sums;
use super::{Bins, FloatSums, Histogram, Moments};
use crate::{Error, Result, ScalarType};

const VERSION: u64 = 1;
const MOMENTS: &[u8; 8] = b"WLMOMENT";
const HISTOGRAM: &[u8; 8] = b"WLHISTOG";

fn encode(tag: &[u8; 8], words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    tag.iter().copied().chain([VERSION].into_iter().chain(words).flat_map(u64::to_le_bytes)).collect()
}

fn refusal(what: &str, reason: &str) -> Error {
    Error::InvalidArgument(format!("these bytes are not {what}: {reason}"))
}

fn decode(tag: &[u8; 8], what: &str, bytes: &[u8]) -> Result<Vec<u64>> {
    let body = bytes.strip_prefix(tag).ok_or_else(|| refusal(what, "they do not start with its tag"))?;
    match body.as_chunks() {
        ([version, ..], _) if u64::from_le_bytes(*version) != VERSION => {
            let version = u64::from_le_bytes(*version);
            Err(refusal(
                what,
                &format!("they are of version {version}, and this release reads up to {VERSION}"),
            ))
        }
        ([_, words @ ..], []) => Ok(words.iter().copied().map(u64::from_le_bytes).collect()),
        _ => Err(refusal(what, "they are cut short")),
    }
}

/// A type's name, padded with zeros, so that no list's order is stored.
fn type_word(scalar: ScalarType) -> u64 {
    scalar.name().bytes().rev().fold(0, |word, byte| word << 8 | u64::from(byte))
}

impl Moments {
    /// A versioned form that any host and any later release reads back to the bit.
    pub fn to_bytes(&self) -> Vec<u8> {
        let sums = match self.sums {
            Sums::Floats(FloatSums { scale, centre, offsets, squares, sum, sum_error, .. }) => {
                let [a, b, c, d, e] = [centre, offsets, squares, sum, sum_error].map(f64::to_bits);
                [scale as u64, a, b, c, d, e]
            }
            Sums::Integers { sum, squares, .. } => {
                let (low, high) = squares;
                [sum as u64, (sum >> 64) as u64, low as u64, (low >> 64) as u64, high as u64, 0]
            }
        };
        encode(
            MOMENTS,
            [type_word(self.scalar), self.count(), self.missing].into_iter().chain(self.ranks).chain(sums),
        )
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for bytes that are damaged, of something else, or of a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let refusal = |reason| refusal("moments", reason);
        let [name, count, missing, low, high, a, b, c, d, e, f] = decode(MOMENTS, "moments", bytes)?[..]
        else {
            return Err(refusal("their length is wrong"));
        };
        let scalar = ScalarType::ALL.iter().copied().find(|&scalar| type_word(scalar) == name);
        let scalar = scalar.ok_or_else(|| refusal("their element type is unknown"))?;
        let (moments, sums_agree) = if scalar.is_float() {
            let floats @ [centre, offsets, squares, sum, sum_error] = [b, c, d, e, f].map(f64::from_bits);
            let sums = FloatSums { count, scale: a as i64, centre, offsets, squares, sum, sum_error };
            let agree = (-1..=1).contains(&sums.scale) && floats.iter().all(|float| float.is_finite());
            (Self::of_floats(scalar, count.saturating_add(missing), [low, high], sums), agree)
        } else {
            let sum = u128::from(b) << 64 | u128::from(a);
            let [least, most] = [low, high].map(|rank| u128::from(rank) * u128::from(count));
            (Self::of_integers(scalar, count, [low, high], sum, [c, d, e]), (least..=most).contains(&sum))
        };
        let ends_agree = count == 0 || (low <= high && high <= scalar.last_rank());
        if !(sums_agree && ends_agree && moments.to_bytes() == bytes) {
            return Err(refusal("their numbers contradict each other"));
        }
        Ok(moments)
    }
}

impl Histogram {
    /// A versioned form that any host and any later release reads back to the bit.
    pub fn to_bytes(&self) -> Vec<u8> {
        let edges = self.edges.iter().map(|edge| edge.to_bits());
        encode(
            HISTOGRAM,
            [self.missing, self.below, self.above]
                .into_iter()
                .chain(edges)
                .chain(self.counts.iter().copied()),
        )
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for bytes that are damaged, of something else, or of a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match decode(HISTOGRAM, "a histogram", bytes)?[..] {
            [missing, below, above, ref rest @ ..] if rest.len() % 2 == 1 => {
                let (edges, counts) = rest.split_at(rest.len().div_ceil(2));
                let Bins(edges) = Bins::from_edges(edges.iter().copied().map(f64::from_bits))?;
                Ok(Self { edges, counts: counts.to_vec(), below, above, missing })
            }
            _ => Err(refusal("a histogram", "their length is wrong")),
        }
    }
}
