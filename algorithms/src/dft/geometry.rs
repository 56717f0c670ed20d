//! A pass's numbers, laid out as `Geometry` in `ports.h`.

use bytemuck::{Pod, Zeroable};

use super::limits::Limits;
use super::pass::{self, Pass, Routine, Side};
use super::tile::Tile;
use crate::complex::real_bytes;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Port {
    offset: u64,
    imaginary_offset: u64,
    step: u64,
    stride: u64,
    index_step: u32,
    count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Circle {
    high: u64,
    low: u32,
    modulus: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Digit {
    source: u64,
    target: u64,
    source_index: u32,
    target_index: u32,
    twiddle: u32,
    count: u32,
    multiplier: u32,
    shift: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    ports: [Port; 2],
    twiddles: Circle,
    mirror: Circle,
    lines: u32,
    lookahead: u32,
}

impl Port {
    fn new(side: Side, index_step: usize) -> Self {
        // The second real of a pair is half a stride on. Split parts are in buffers of their own.
        let to_imaginary = if side.format == pass::Format::Paired { side.stride / 2 } else { 0 };
        Self {
            offset: side.offset as u64,
            imaginary_offset: (side.offset + to_imaginary) as u64,
            step: (side.stride * index_step) as u64,
            stride: side.stride as u64,
            index_step: index_step as u32,
            count: side.count as u32,
        }
    }
}

impl Circle {
    fn new(modulus: usize) -> Self {
        // Rounding up puts quarter turns on their mark rather than just short of it.
        let reciprocal = (1u128 << 96).div_ceil(modulus as u128);
        Self { high: (reciprocal >> 32) as u64, low: reciprocal as u32, modulus: modulus as u32 }
    }
}

impl From<&pass::Digit> for Digit {
    fn from(digit: &pass::Digit) -> Self {
        let (multiplier, shift) = reciprocal(digit.count as u32);
        Self {
            source: digit.source as u64,
            target: digit.target as u64,
            source_index: digit.source_index as u32,
            target_index: digit.target_index as u32,
            twiddle: digit.twiddle as u32,
            count: digit.count as u32,
            multiplier,
            shift,
        }
    }
}

/// `n / divisor` is `n·multiplier >> shift` for every `n` below 2³¹.
fn reciprocal(divisor: u32) -> (u32, u32) {
    let shift = 31 + divisor.next_power_of_two().ilog2();
    ((1u64 << shift).div_ceil(divisor.into()) as u32, shift)
}

/// A share of the groups in flight. From a half on, tiles leave the cache before their turn. One that has
/// a unit to itself, or is scattered in memory, needs more notice than the others.
fn lookahead(tile: &Tile, limits: &Limits) -> u32 {
    let eighths = if tile.resident_groups == 1 || tile.role.load_across { 3 } else { 2 };
    (tile.resident_groups * limits.compute_units * eighths).div_ceil(8) as u32
}

/// All of a launch's by-value argument that is known before its buffers are.
pub(super) struct Geometry {
    head: Head,
    tail: Vec<u8>,
}

impl Geometry {
    pub(super) fn new(pass: &Pass, limits: &Limits) -> Self {
        let head = Head {
            ports: [Port::new(pass.source, pass.index_steps[0]), Port::new(pass.target, pass.index_steps[1])],
            twiddles: Circle::new(pass.modulus),
            mirror: Circle::new(pass.real_length),
            lines: pass.lines() as u32,
            lookahead: if let Routine::Fft(tile) = &pass.routine { lookahead(tile, limits) } else { 0 },
        };
        let digits: Vec<Digit> = pass.digits.iter().map(Digit::from).collect();
        let [source_sign, target_sign] =
            pass.conjugates.map(|conjugates| if conjugates { -1.0 } else { 1.0 });
        let reals = real_bytes(limits.precision, [source_sign, target_sign, pass.scale, 0.0]);
        Self { head, tail: [bytemuck::cast_slice(&digits), &reals[..]].concat() }
    }

    /// The argument, given where the real and imaginary parts of the source and the target start.
    pub(super) fn bytes(&self, starts: [[usize; 2]; 2]) -> Vec<u8> {
        let mut head = self.head;
        for (port, [re, im]) in head.ports.iter_mut().zip(starts) {
            port.offset += re as u64;
            port.imaginary_offset += im as u64;
        }
        [bytemuck::bytes_of(&head), &self.tail].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn multiplying_divides_exactly_next_to_every_multiple_tried() {
        let top = (1u32 << 31) - 1;
        for divisor in (1..2000).chain([65_537, (1 << 29) + 1, 1 << 30]) {
            let (multiplier, shift) = reciprocal(divisor);
            for n in [0, divisor - 1, divisor, top / divisor * divisor - 1, top / divisor * divisor, top] {
                assert_eq!(
                    (u64::from(n) * u64::from(multiplier)) >> shift,
                    u64::from(n / divisor),
                    "{n} / {divisor}"
                );
            }
        }
    }
}
