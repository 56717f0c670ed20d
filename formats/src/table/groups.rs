//! Dense numbers for groups. Each thread codes keys as they are written; new ones are then decoded once.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::MAX_GROUPS;
use super::layout::KeySource;
use super::text::date::Date;
use super::text::decode::{quoted, text_of};
use crate::{Error, Result};

/// The groups of all files so far.
#[derive(Debug, Default)]
pub struct Groups(HashMap<Vec<String>, u32, RandomState>);

impl Groups {
    fn id_of(&mut self, key: Vec<String>) -> Result<u32> {
        let next = self.0.len() as u32;
        let id = *self.0.entry(key).or_insert(next);
        if self.0.len() > MAX_GROUPS {
            return Err(Error::Invalid(format!("--by makes more groups than the limit of {MAX_GROUPS}")));
        }
        Ok(id)
    }

    pub fn into_keys(self) -> Vec<Vec<String>> {
        let mut keys = vec![Vec::new(); self.0.len()];
        self.0.into_iter().for_each(|(key, id)| keys[id as usize] = key);
        keys
    }
}

/// One thread's codes.
pub struct Coder<'a> {
    sources: &'a [KeySource],
    codes: HashMap<Box<[u8]>, u32, RandomState>,
    /// The keys of the codes that have no id yet.
    new_keys: Vec<Vec<String>>,
    ids: Vec<u32>,
    joined: Vec<u8>,
}

impl<'a> Coder<'a> {
    pub fn new(sources: &'a [KeySource]) -> Self {
        Self { sources, codes: HashMap::default(), new_keys: Vec::new(), ids: Vec::new(), joined: Vec::new() }
    }

    /// The code of the row whose cells `cell` gives, or why it has no key.
    #[inline(always)]
    pub fn code<'t>(&mut self, cell: impl Fn(usize) -> &'t [u8]) -> Result<u32, String> {
        let written = if let [KeySource { column, of_date: None, .. }] = self.sources {
            cell(*column)
        } else {
            self.joined.clear();
            for source in self.sources {
                let cell = cell(source.column);
                match date_part(source, cell)? {
                    Some(part) => self.joined.extend(part.to_le_bytes()),
                    None => {
                        self.joined.extend((cell.len() as u32).to_le_bytes());
                        self.joined.extend_from_slice(cell);
                    }
                }
            }
            &self.joined
        };
        if let Some(&code) = self.codes.get(written) {
            return Ok(code);
        }
        let key = self.sources.iter().map(|source| decoded(source, cell(source.column)));
        self.new_keys.push(key.collect::<Result<_, _>>()?);
        let code = self.codes.len() as u32;
        self.codes.insert(written.into(), code);
        Ok(code)
    }

    /// The id of each code so far.
    pub fn ids(&mut self, groups: &mut Groups) -> Result<&[u32]> {
        for key in self.new_keys.drain(..) {
            self.ids.push(groups.id_of(key)?);
        }
        Ok(&self.ids)
    }
}

fn date_part(source: &KeySource, cell: &[u8]) -> Result<Option<u16>, String> {
    let Some((part, order)) = source.of_date else { return Ok(None) };
    let date = Date::parse(cell).ok_or_else(|| format!("{} is not a date", quoted(cell)))?;
    date.part(part, order).map(Some).map_err(|cause| format!("the date {} {cause}", quoted(cell)))
}

#[cold]
fn decoded(source: &KeySource, cell: &[u8]) -> Result<String, String> {
    let text = date_part(source, cell)?.map_or_else(|| text_of(cell), |part| part.to_string());
    let count = text.parse::<u32>().ok().filter(|_| source.is_count);
    Ok(count.map_or(text, |count| count.to_string()))
}
