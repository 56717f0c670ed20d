//! Quick tests that pass every label of a summary, and few others.

use std::sync::LazyLock;

use super::vocabulary::summary_words;

pub struct Screen {
    /// Marks the hash of each word's first three bytes, and that of its last three, also with a colon.
    ends: [bool; 1 << 14],
    /// The words, by their length.
    words: [Vec<String>; 16],
}

pub static SCREEN: LazyLock<Screen> = LazyLock::new(|| {
    let mut screen = Screen { ends: [false; _], words: Default::default() };
    for word in summary_words() {
        let capitalized = word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1));
        let others = [word.to_uppercase(), capitalized.collect()].into_iter().filter(|_| !word.is_ascii());
        for form in others.chain([word.into()]) {
            let text = format!("{form}: ");
            [0, form.len() - 3, form.len() - 2]
                .into_iter()
                .for_each(|at| screen.ends[hash(text.as_bytes(), at)] = true);
            screen.words[form.len()].push(form);
        }
    }
    screen
});

/// Of the three bytes at `at`, in either case. Another must follow them.
#[inline(always)]
fn hash(text: &[u8], at: usize) -> usize {
    let bytes = text[at..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
    ((bytes | 0x20_2020).wrapping_mul(0x3779_b100) >> 18) as usize
}

impl Screen {
    /// [`passes`](Self::passes), for a label in a row's window. Most take no branch.
    #[inline(always)]
    pub fn passes_in(&self, window: &[u8; 72], start: usize, end: usize) -> bool {
        let (start, last) = (start % 64, end.wrapping_sub(1) % 64);
        // A sign or a space at either end may hide a word.
        let has_sign = window[start].min(window[last]) < b'0';
        let is_marked = self.ends[hash(window, start)] | self.ends[hash(window, end.wrapping_sub(3) % 64)];
        (is_marked | has_sign) && self.passes(&window[start..end])
    }

    #[inline(never)]
    pub fn passes(&self, label: &[u8]) -> bool {
        label.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).any(|word| {
            let alike = self.words.get(word.len()).map_or(&[][..], Vec::as_slice);
            alike.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
        })
    }
}
