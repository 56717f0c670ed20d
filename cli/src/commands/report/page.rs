//! Fills the templates of pages.

use crate::failure::{Failure, Outcome};

/// Fills a template, whose name's extension makes every value escaped.
pub fn fill(name: &'static str, template: &'static str, values: &serde_json::Value) -> Outcome<String> {
    let mut templates = minijinja::Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_keep_trailing_newline(true);
    templates.set_undefined_behavior(minijinja::UndefinedBehavior::SemiStrict);
    let text = templates
        .render_named_str(name, template, values)
        .map_err(|error| Failure::input(format!("{name}: {error}")))?;
    // XML has no way to write these, even escaped.
    let is_forbidden =
        |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    Ok(text.replace(is_forbidden, "\u{fffd}"))
}

pub fn undrawn(error: Box<dyn std::error::Error>) -> Failure {
    Failure::input(format!("a plot could not be drawn: {error}"))
}
