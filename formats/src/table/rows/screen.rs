//! A quick test that passes every label of a summary, and few others.

use std::sync::LazyLock;

use crate::table::vocabulary::summary_words;

/// A bit for each hash of the first four letters of a word, or of its last four.
pub struct Screen([u64; 1024]);

pub static SCREEN: LazyLock<Screen> = LazyLock::new(|| {
    let mut bits = [0; 1024];
    for word in summary_words() {
        let capitalized =
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
        let forms = [word.into(), word.to_uppercase(), capitalized];
        forms
            .iter()
            .flat_map(|form: &String| hashes(form.as_bytes()))
            .for_each(|hash| bits[hash / 64] |= 1 << (hash % 64));
    }
    Screen(bits)
});

#[inline(always)]
fn hashes(cell: &[u8]) -> [usize; 2] {
    let ends = match (cell.first_chunk(), cell.last_chunk(), cell) {
        (Some(&first), Some(&last), _) => [u32::from_le_bytes(first), u32::from_be_bytes(last)],
        (_, _, &[a, b, c]) => [[a, b, c, 0], [c, b, a, 0]].map(u32::from_le_bytes),
        _ => [0; 2],
    };
    let hash = |end: u32| {
        // A fourth byte that is no letter is no part of the word.
        let word = if end < 0x4100_0000 || end >> 24 == 0x5f { end & 0x00ff_ffff } else { end };
        ((word | 0x2020_2020).wrapping_mul(0x9e37_79b1) >> 16) as usize
    };
    [hash(ends[0]), hash(ends[1])]
}

impl Screen {
    #[inline(always)]
    pub fn passes(&self, cell: &[u8]) -> bool {
        let [first, last] = hashes(cell);
        let is_decorated = matches!(cell, [b'*' | b'=' | b'-', ..] | [.., b':' | b')' | b']' | b'.' | b'*']);
        (self.0[first / 64] >> (first % 64) | self.0[last / 64] >> (last % 64)) & 1 != 0 || is_decorated
    }
}
