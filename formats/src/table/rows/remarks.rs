//! What was out of the ordinary among the rows, kept for the notices.

use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Flagged,
    Grouped,
    ExtraFields,
    Blank,
    Comment,
    RepeatedHeader,
    Malformed,
    Footer,
}

impl Remark {
    fn describe(self) -> &'static str {
        match self {
            Self::Flagged => "a value is used without the flag after it",
            Self::Grouped => "a value is read with thousands separators",
            Self::ExtraFields => "text after the last column is passed over",
            Self::Blank => "a blank line is skipped, and not counted as a missing value",
            Self::Comment => "a comment among the rows is skipped",
            Self::RepeatedHeader => "the header comes again, and the rows below it are read too",
            Self::Malformed => "a malformed line is skipped",
            Self::Footer => "a footer is skipped",
        }
    }
}

struct Seen {
    count: u64,
    line: u64,
    example: String,
}

#[derive(Default)]
pub struct Remarks {
    seen: BTreeMap<Remark, Seen>,
    pub skipped: u64,
}

impl Remarks {
    pub fn add(&mut self, remark: Remark, line: u64, example: impl FnOnce() -> String) {
        self.seen.entry(remark).or_insert_with(|| Seen { count: 0, line, example: example() }).count += 1;
    }

    /// Adds those of a later block, which starts on `first_line`.
    pub fn absorb(&mut self, later: Self, first_line: u64) {
        self.skipped += later.skipped;
        for (remark, Seen { count, line, example }) in later.seen {
            self.seen.entry(remark).or_insert(Seen { count: 0, line: first_line + line, example }).count +=
                count;
        }
    }

    pub fn notices(&self) -> Vec<String> {
        let notice = |(remark, seen): (&Remark, &Seen)| {
            let more = if seen.count > 1 { format!(" and {} more", seen.count - 1) } else { String::new() };
            let colon = if seen.example.is_empty() { "" } else { ": " };
            format!("line {}{more}: {}{colon}{}", seen.line, remark.describe(), seen.example)
        };
        self.seen.iter().map(notice).collect()
    }
}
