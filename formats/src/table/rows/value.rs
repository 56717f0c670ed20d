//! One cell as a number, with the evidence that it gives about its column.

use super::parser::{Parser, cell};
use crate::table::findings::{Finding, Question, argument};
use crate::table::layout::marks::read;
use crate::table::text::cell::{is_garbled, is_listed, is_missing, quoted, text_of};
use crate::table::text::number::{Number, is_flag, is_word, leading_number};
use crate::table::vocabulary::{is_measure, is_multiplier};

impl Parser<'_> {
    /// The value among a row's cells, or `None` if it is missing.
    pub fn value<'t>(&mut self, cells: &[&'t [u8]]) -> Result<Option<Number<'t>>, Question> {
        let (layout, options) = (self.layout, self.layout.syntax.options);
        let (cell, beside) = (cell(cells, layout.value), layout.unit.and_then(|column| cells.get(column)));
        let bare = self.mark.filter(|_| beside.is_none()).and_then(|mark| leading_number(cell, mark));
        if let Some(number) = bare.filter(|number| number.suffix.is_empty() && !number.grouped) {
            return Ok(Some(number));
        } else if is_missing(cell) || is_listed(&options.missing, cell) {
            return Ok(None);
        } else if is_garbled(cell, options) {
            return Err(Question::garbled(cell));
        }
        let is_dropped = |suffix: &[u8]| is_flag(suffix) || is_listed(&options.flags, suffix);
        let allows = |suffix: &[u8]| is_word(suffix) || is_dropped(suffix);
        let reading = read(cell, options.decimal, layout.marks.thousands, allows);
        let (number, evidence) = reading.ok_or_else(|| self.about_text(cell))?;

        let is_unit = |unit: &&[u8]| is_measure(&text_of(unit)) || is_multiplier(&text_of(unit));
        let beside =
            beside.copied().filter(|unit| is_flag(number.suffix) && (layout.width == 1 || is_unit(unit)));
        let (suffix, unit) = (beside.unwrap_or(number.suffix), text_of(beside.unwrap_or(number.suffix)));
        // Under the name `unit`, a K is no thousand.
        let is_named = beside
            .and(layout.unit)
            .and_then(|column| layout.names.get(column))
            .is_some_and(|name| !name.is_empty());
        match suffix {
            [] => {}
            _ if is_dropped(suffix) => self.note(Finding::Notice("a value is used without its flag"), cell),
            _ if is_named || (is_measure(&unit) && !is_multiplier(&unit)) => {
                self.note(Finding::Unit(unit), cell)
            }
            _ => {
                let cause = format!(
                    "{} in {} has {unit:?}, which may change its value",
                    quoted(cell),
                    layout.title()
                );
                let remedy = format!("to read the number as it stands, pass --flag {}", argument(suffix));
                return Err(Question::new(cause, remedy).or_skip());
            }
        }
        if let Some(Finding::Mark(mark, _)) = evidence {
            self.mark.get_or_insert(mark);
        }
        evidence.into_iter().for_each(|evidence| self.note(evidence, cell));
        Ok(Some(number))
    }

    fn about_text(&self, cell: &[u8]) -> Question {
        let cause = format!("{} in {} is not a number", quoted(cell), self.layout.title());
        let remedy = match leading_number(cell, self.mark.unwrap_or(b'.')) {
            _ if cell.iter().any(u8::is_ascii_control) => return Question::malformed(cause),
            _ if matches!(cell, [b'(', b'0'..=b'9', .., b')'] | [b'0'..=b'9', .., b'-']) => {
                "if it is negative, write it with a minus sign first".into()
            }
            _ if read(cell, None, None, is_word).is_some() => "it needs the other --decimal".into(),
            Some(number) => format!("to read its start, pass --flag {}", argument(number.suffix)),
            None => format!("if it marks a missing value, pass --missing {}", argument(cell)),
        };
        Question::new(cause, remedy).or_skip()
    }
}
