//! What reading a file turned up: questions, notices, and the evidence for the verdicts.

use std::collections::BTreeMap;

use super::text::cell::{quoted, text_of};
use crate::{Error, Result};

/// A column of words would otherwise raise a question for each.
const MAX_KEPT: usize = 48;
const MAX_ASKED: usize = 12;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    /// The file is refused. This says which option settles it.
    Question(String),
    Notice(&'static str),
    /// A number that can be read only with this decimal mark, and whether it has the other for thousands.
    Mark(u8, bool),
    /// A number whose one separator may be either.
    Separator(u8),
    Unit(String),
}

pub struct Seen {
    pub line: u64,
    pub count: usize,
    /// The cause, or the text, on that line.
    pub detail: String,
}

/// Why a line cannot be read as it stands, and what settles that.
#[derive(Clone)]
pub struct Question {
    cause: String,
    pub remedy: String,
    /// Whether `--skip-malformed` settles it too.
    pub is_skippable: bool,
}

impl Question {
    pub fn new(cause: String, remedy: impl Into<String>) -> Self {
        Self { cause, remedy: remedy.into(), is_skippable: false }
    }

    pub fn malformed(cause: String) -> Self {
        Self {
            is_skippable: true,
            ..Self::new(cause, "pass over such lines with --skip-malformed, or choose a table with --lines")
        }
    }

    pub fn or_skip(self) -> Self {
        Self { remedy: self.remedy + ", or else --skip-malformed", is_skippable: true, ..self }
    }

    pub fn garbled(text: &[u8]) -> Self {
        let remedy = "give the file's encoding, such as --encoding windows-1252";
        Self::new(format!("{} has bytes that are not text in this encoding", quoted(text)), remedy)
    }
}

/// The cell as one word of a shell.
pub fn argument(cell: &[u8]) -> String {
    let text = text_of(cell);
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "+-.,_/%°".contains(c));
    if is_plain && !text.is_empty() { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[derive(Default)]
pub struct Findings(pub BTreeMap<Finding, Seen>);

impl Findings {
    pub fn add(&mut self, finding: Finding, line: u64, detail: impl FnOnce() -> String) {
        self.add_times(finding, 1, line, detail);
    }

    /// Keeps the detail of the first line.
    fn add_times(&mut self, finding: Finding, count: usize, line: u64, detail: impl FnOnce() -> String) {
        let is_full = self.0.len() >= MAX_KEPT && self.has_questions();
        match self.0.get_mut(&finding) {
            Some(seen) if seen.line <= line => seen.count += count,
            Some(seen) => *seen = Seen { line, count: seen.count + count, detail: detail() },
            None if is_full => {}
            None => _ = self.0.insert(finding, Seen { line, count, detail: detail() }),
        }
    }

    pub fn ask(&mut self, line: u64, question: Question) {
        self.add(Finding::Question(question.remedy), line, || question.cause);
    }

    /// Adds those of a later block, whose lines count from `first_line`.
    pub fn absorb(&mut self, later: &mut Self, first_line: u64) {
        for (finding, seen) in std::mem::take(&mut later.0) {
            self.add_times(finding, seen.count, first_line + seen.line, || seen.detail);
        }
    }

    pub fn units(&self) -> impl Iterator<Item = (&String, &Seen)> + Clone {
        self.0.iter().filter_map(
            |(finding, seen)| if let Finding::Unit(unit) = finding { Some((unit, seen)) } else { None },
        )
    }

    pub fn has_questions(&self) -> bool {
        matches!(self.0.first_key_value(), Some((Finding::Question(_), _)))
    }

    /// The notices, or else an error with every question.
    pub fn conclude(&self) -> Result<Vec<String>> {
        let (mut all, is_refused) = (Vec::from_iter(&self.0), self.has_questions());
        all.sort_by_key(|(_, seen)| seen.line);
        let texts = all.into_iter().filter_map(|(finding, Seen { line, count, detail })| {
            let more = if *count > 1 { format!(" (and {} more)", count - 1) } else { String::new() };
            match finding {
                Finding::Question(remedy) => Some(format!("line {line}: {detail}{more}; {remedy}")),
                Finding::Notice(what) if !is_refused => Some(format!("line {line}: {what}: {detail}{more}")),
                _ => None,
            }
        });
        if !is_refused {
            return Ok(texts.collect());
        }
        Err(Error::Invalid(Vec::from_iter(texts.take(MAX_ASKED)).join("\n  ")))
    }
}
