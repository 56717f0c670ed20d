//! Notices and errors, on standard error.

use std::io::{self, Write};

pub fn notice(message: &str) {
    to_stderr("notice", message);
}

pub fn to_stderr(label: &str, message: &str) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}

/// Keeps a name from a file or a driver from sending commands to the terminal, or reversing the text after it.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| match c {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    text.replace(is_unsafe, "\u{fffd}")
}
