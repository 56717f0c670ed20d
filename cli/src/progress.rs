//! Signs of life on standard error, when it is a terminal. Each clears itself when it is dropped.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

fn styled(bar: ProgressBar, template: &str, message: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    bar.with_style(style).with_message(output::one_line(message))
}

pub fn reading(name: &str, size: Option<u64>) -> ProgressBar {
    match size {
        Some(size) => styled(ProgressBar::new(size), "{bar:30} {bytes}/{total_bytes} {wide_msg}", name),
        None => styled(ProgressBar::no_length(), "{spinner} {bytes} {wide_msg}", name),
    }
}

pub fn working(what: &str) -> ProgressBar {
    ticking(styled(ProgressBar::no_length(), "{spinner} {elapsed} {wide_msg}", what))
}

pub fn counting(steps: usize) -> ProgressBar {
    ticking(styled(ProgressBar::new(steps as u64), "{bar:20} {pos}/{len} {elapsed} {wide_msg}", ""))
}

pub fn ticking(bar: ProgressBar) -> ProgressBar {
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
