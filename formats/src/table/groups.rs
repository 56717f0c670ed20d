//! Dense numbers for groups. Each thread codes keys as they are written; new ones are then decoded once.

use std::collections::{BTreeSet, HashMap};

use foldhash::fast::RandomState;
use unicode_normalization::UnicodeNormalization;

use super::findings::Question;
use super::layout::KeySource;
use super::options::TableOptions;
use super::text::cell::{is_garbled, text_of};
use super::text::date::without_time;
use crate::{Error, Result};

const MAX_GROUPS: usize = 1 << 21;

/// The groups of all files so far.
#[derive(Debug, Default)]
pub struct Groups {
    ids: HashMap<Vec<String>, u32, RandomState>,
    /// Whether a group's rows may all have been taken out again, as totals are.
    pub may_have_spare: bool,
}

/// The keys of a run of one thread's codes.
pub struct NewKeys {
    first_code: usize,
    keys: Vec<Vec<String>>,
}

impl Groups {
    /// Turns a thread's `codes` into ids. `known` has the id of each of its earlier codes, and gains the new ones.
    pub fn translate(&mut self, codes: &mut [u32], new: NewKeys, known: &mut Vec<u32>) -> Result<()> {
        known.truncate(new.first_code);
        for key in new.keys {
            let next = self.ids.len() as u32;
            known.push(*self.ids.entry(key).or_insert(next));
        }
        codes.iter_mut().for_each(|code| *code = known[*code as usize]);
        if self.ids.len() > MAX_GROUPS {
            return Err(Error::Invalid(format!("--by makes more groups than the limit of {MAX_GROUPS}")));
        }
        Ok(())
    }

    /// A notice of two keys that may be meant as one. Among very many keys, some are bound to be alike.
    pub fn lookalikes(&self) -> Option<String> {
        let keys = BTreeSet::from_iter(
            self.ids.keys().filter(|_| self.ids.len() <= 10_000).map(|key| key.join(", ")),
        );
        let mut seen = HashMap::new();
        keys.iter().find_map(|key| {
            let other =
                seen.insert(String::from_iter(key.trim_end_matches('.').nfkc()).to_lowercase(), key)?;
            Some(format!("{other:?} and {key:?} are spelled differently, so they are two groups"))
        })
    }

    /// The keys of the groups that have rows, for which `ids` are renumbered.
    pub fn into_keys(self, ids: &mut [u32]) -> Vec<Vec<String>> {
        let mut keys = vec![Vec::new(); self.ids.len()];
        self.ids.into_iter().for_each(|(key, id)| keys[id as usize] = key);
        if !self.may_have_spare {
            return keys;
        }
        let (mut kept, mut new_ids) = (Vec::new(), vec![None; keys.len()]);
        for id in ids {
            *id = *new_ids[*id as usize].get_or_insert_with(|| {
                kept.push(std::mem::take(&mut keys[*id as usize]));
                kept.len() as u32 - 1
            });
        }
        kept
    }
}

/// One thread's codes.
pub struct Coder<'a> {
    sources: &'a [KeySource],
    options: &'a TableOptions,
    codes: HashMap<Box<[u8]>, u32, RandomState>,
    new_keys: Vec<Vec<String>>,
    joined: Vec<u8>,
}

impl<'a> Coder<'a> {
    pub fn new(sources: &'a [KeySource], options: &'a TableOptions) -> Self {
        Self { sources, options, codes: HashMap::default(), new_keys: Vec::new(), joined: Vec::new() }
    }

    /// The code of the row whose cells `cell` gives.
    #[inline(always)]
    pub fn code<'t>(&mut self, cell: impl Fn(usize) -> &'t [u8]) -> Result<u32, Question> {
        let written = if let [KeySource { column, of_date: None, .. }] = self.sources {
            cell(*column)
        } else {
            self.joined.clear();
            for source in self.sources {
                // Without its time, a date comes again, and is parsed only once.
                let cell = cell(source.column);
                let cell = if source.of_date.is_some() { without_time(cell) } else { cell };
                self.joined.extend((cell.len() as u32).to_le_bytes());
                self.joined.extend_from_slice(cell);
            }
            &self.joined
        };
        if let Some(&code) = self.codes.get(written) {
            return Ok(code);
        }
        let key = self.sources.iter().map(|source| decoded(source, cell(source.column), self.options));
        self.new_keys.push(key.collect::<Result<_, _>>()?);
        let code = self.codes.len() as u32;
        self.codes.insert(written.into(), code);
        Ok(code)
    }

    /// The keys that were coded since the last call.
    pub fn take_new_keys(&mut self) -> NewKeys {
        let keys = std::mem::take(&mut self.new_keys);
        let first_code = self.codes.len() - keys.len();
        if self.codes.len() > 2 * MAX_GROUPS {
            // Unix times are spellings without end of a few keys.
            self.codes = HashMap::default();
        }
        NewKeys { first_code, keys }
    }
}

#[cold]
fn decoded(source: &KeySource, cell: &[u8], options: &TableOptions) -> Result<String, Question> {
    match &source.of_date {
        Some(dates) if !cell.is_empty() => dates.part_of(cell).map(|part| part.to_string()),
        _ if is_garbled(cell, options) => Err(Question::garbled(cell)),
        _ => {
            let text = text_of(cell);
            let count = text.parse::<u32>().ok().filter(|_| source.is_count);
            Ok(count.map_or(text, |count| count.to_string()))
        }
    }
}
