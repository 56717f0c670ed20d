//! How a thread's scratch divides into tiles of lines.

use wavelane_core::{LineMethod, LineTransform};

use crate::dft::Line;
use crate::float::Float;

/// Of a tile's lines together, so that they stay in the cache.
const TILE_BYTES: usize = 256 << 10;
/// Lines of up to this many scalars cost more to find than to compute, and go through each step together.
const SHORT: usize = 320;

/// A thread's scratch, in scalars.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Lines in a tile: enough that strided ones use whole cache lines, and short ones whole blocks.
    pub width: usize,
    /// From each line of a tile to the next.
    pub pitch: usize,
    /// For the input, the results, and each segment of a window or a filter.
    pub tiles: usize,
    pub working: usize,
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
