//! Tables for people: text to the left, and numbers lined up on their decimal points.

use unicode_width::UnicodeWidthStr;

use crate::output::one_line;

/// Longer text pushes its own row out of line, rather than every row.
const MOST_PADDING: usize = 80;

pub struct Table {
    pub header: Vec<String>,
    /// The first columns, which hold text. The rest hold numbers.
    pub text_columns: usize,
    pub rows: Vec<Vec<String>>,
}

/// The characters of a number from its point on.
fn fraction(number: &str) -> usize {
    number.find(['.', 'e']).map_or(0, |point| number.len() - point)
}

impl Table {
    pub fn aligned(mut self) -> String {
        let mut widths = Vec::new();
        for (column, name) in self.header.iter_mut().enumerate() {
            *name = one_line(name);
            let most = self.rows.iter().map(|row| fraction(&row[column])).max().unwrap_or(0);
            for cell in self.rows.iter_mut().map(|row| &mut row[column]) {
                if column < self.text_columns {
                    *cell = one_line(cell);
                } else {
                    cell.extend(std::iter::repeat_n(' ', most - fraction(cell)));
                }
            }
            let widest = self.rows.iter().map(|row| row[column].width()).fold(name.width(), usize::max);
            widths.push(widest.min(MOST_PADDING));
        }
        let mut text = String::new();
        for row in [&self.header].into_iter().chain(&self.rows) {
            for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
                let padding = width.saturating_sub(cell.width());
                let (before, after) = if column < self.text_columns { (0, padding) } else { (padding, 0) };
                text.extend(std::iter::repeat_n(' ', before));
                text.push_str(cell);
                text.extend(std::iter::repeat_n(' ', after + 2));
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }
}
