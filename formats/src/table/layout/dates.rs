//! The order in which a column spells its dates.

use crate::table::findings::Question;
use crate::table::text::cell::quoted;
use crate::table::text::date::{ORDERS, Part, is_date, read, without_time};
use crate::{DateOrder, TableOptions};

/// Takes one part from each date of a column.
pub struct Dates {
    part: Part,
    /// Those that the user and the first rows leave open.
    orders: Vec<(DateOrder, &'static str)>,
    century: Option<u16>,
}

impl Dates {
    pub fn new(part: Part, cells: &[&[u8]], options: &TableOptions) -> Self {
        let readable = |&(order, _): &_| cells.iter().filter(|cell| read(cell, order).is_some()).count();
        let most = ORDERS.iter().map(readable).max();
        let mut orders: Vec<_> = ORDERS.into_iter().filter(|order| Some(readable(order)) == most).collect();
        // With points or a month's name the day comes first. Digits are a date unless that is too early.
        let is_usual = |cell: &&[u8]| match without_time(cell) {
            digits if digits.iter().all(u8::is_ascii_digit) => digits >= &b"185"[..],
            date => date.iter().any(|byte| *byte == b'.' || byte.is_ascii_alphabetic()),
        };
        if let Some(wanted) = options.date_order {
            orders = ORDERS.into_iter().filter(|&(order, _)| order == wanted).collect();
        } else if cells.iter().all(is_usual) || most < Some(cells.iter().filter(|cell| is_date(cell)).count())
        {
            // If no one order reads them all, a row in another must not pass.
            orders.truncate(1);
        }
        Self { part, orders, century: options.century }
    }

    pub fn part_of(&self, cell: &[u8]) -> Result<u32, Question> {
        let readings = |orders: &[(DateOrder, &'static str)]| -> Vec<_> {
            orders
                .iter()
                .filter_map(|&(order, name)| Some((read(cell, order)?[self.part as usize], name)))
                .collect()
        };
        let about = |cause| format!("the date {} {cause}", quoted(cell));
        let choose = |cause, readings: &[(u32, &str)]| {
            let names: Vec<_> = readings.iter().map(|&(_, name)| name).collect();
            let lacks_century = self.part == Part::Year && self.century.is_none() && readings[0].0 < 100;
            let century = if lacks_century { ", and --century 2000" } else { "" };
            Question::new(
                about(cause),
                format!("pass --date-order {}{century}", names.join(" or --date-order ")),
            )
        };
        match (&readings(&self.orders)[..], self.part, self.century.map(u32::from)) {
            ([], ..) => Err(match &readings(&ORDERS[..3])[..] {
                [] => Question::malformed(format!("{} is not a date", quoted(cell))),
                others => choose("is in another order, or the orders are mixed", others).or_skip(),
            }),
            (all @ [(first, _), ..], ..) if all.iter().any(|(part, _)| part != first) => {
                Err(choose("can be read in several ways", all))
            }
            ([(0, _), ..], Part::Day, _) => Err(Question::malformed(about("has no day"))),
            ([(..100, _), ..], Part::Year, None) => Err(Question::new(
                about("lacks its century"),
                "give the first year of the hundred, as --century 2000",
            )),
            ([(year @ ..100, _), ..], Part::Year, Some(first)) => {
                Ok(first + (year + 100 - first % 100) % 100)
            }
            ([(part, _), ..], ..) => Ok(*part),
        }
    }
}
