//! The text of `--key`, such as `abs(x - 20)` or `length, im`.

use wavelane::Key;

/// Only a bracket or a minus sign makes the parser recurse, so this bounds its stack.
const MAX_NESTING: usize = 100;

struct Parser<'a>(&'a str);

pub fn parse(text: &str) -> Result<Key, String> {
    if text.matches(['(', '-']).count() > MAX_NESTING {
        return Err(format!("a key has at most {MAX_NESTING} brackets and minus signs"));
    }
    let mut parser = Parser(text);
    let mut key = parser.sum()?;
    while parser.take(',') {
        key = key.then(parser.sum()?);
    }
    if parser.0.trim().is_empty() { Ok(key) } else { Err(parser.expected("an operator")) }
}

impl Parser<'_> {
    fn take(&mut self, sign: char) -> bool {
        self.0.trim_start().strip_prefix(sign).map(|rest| self.0 = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.0.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at {rest:?}"),
        }
    }

    fn sum(&mut self) -> Result<Key, String> {
        let mut key = self.product()?;
        loop {
            key = match () {
                () if self.take('+') => key + self.product()?,
                () if self.take('-') => key - self.product()?,
                () => return Ok(key),
            };
        }
    }

    fn product(&mut self) -> Result<Key, String> {
        let mut key = self.factor()?;
        loop {
            key = match () {
                () if self.take('*') => key * self.factor()?,
                () if self.take('/') => key / self.factor()?,
                () => return Ok(key),
            };
        }
    }

    fn bracketed(&mut self) -> Result<Key, String> {
        let key = self.sum()?;
        if self.take(')') { Ok(key) } else { Err(self.expected("`)`")) }
    }

    fn factor(&mut self) -> Result<Key, String> {
        if self.take('-') {
            return Ok(-self.factor()?);
        } else if self.take('(') {
            return self.bracketed();
        }
        let text = self.0.trim_start();
        let is_number = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let goes_on = |&(at, c): &(usize, char)| {
            let is_exponent_sign = is_number && "+-".contains(c) && text[..at].ends_with(['e', 'E']);
            c.is_ascii_alphanumeric() || "._".contains(c) || is_exponent_sign
        };
        let (word, rest) = text.split_at(text.char_indices().take_while(goes_on).count());
        let unknown =
            self.expected("a number, x, abs, neg, re, im, length, length_squared, popcount or float");
        self.0 = rest;
        let function = match word {
            _ if is_number => {
                let integer = word.parse::<u64>().map(Key::from);
                return integer.or_else(|_| word.parse::<f64>().map(Key::from)).map_err(|_| unknown);
            }
            "x" | "value" => return Ok(Key::value()),
            "abs" => Key::abs,
            "neg" => std::ops::Neg::neg,
            "re" => Key::x,
            "im" => Key::y,
            "length" => Key::length,
            "length_squared" => Key::length_squared,
            "popcount" => Key::count_ones,
            "float" => Key::to_f64,
            _ => return Err(unknown),
        };
        Ok(function(if self.take('(') { self.bracketed()? } else { Key::value() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_as_in_arithmetic_and_a_bare_function_takes_the_value() {
        let x = Key::value;
        assert_eq!(parse("abs(x - 20)"), Ok((x() - 20u64).abs()));
        assert_eq!(
            parse(" 1 - -re * 2.5e-1 / (im+1)"),
            Ok(Key::from(1u64) - -x().x() * 0.25 / (x().y() + 1u64))
        );
        assert_eq!(parse("length, neg(im)"), Ok(x().length().then(-x().y())));
        for wrong in
            ["", "x +", "abs(x", "x y", "sin(x)", "1.2.3", "é", &"(".repeat(MAX_NESTING), &"-".repeat(5000)]
        {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }
}
