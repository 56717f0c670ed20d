//! The names that a result of each format may have.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};

/// Extensions that promise no format.
const NEUTRAL: [&str; 3] = ["dat", "out", "tmp"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Npy,
    Npz,
    /// A value a line.
    Lines,
    Csv,
    Json,
    Xml,
    Html,
    Svg,
}

impl Kind {
    fn name_and_extensions(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Npy => ("a .npy array", &["npy"]),
            Self::Npz => ("a .npz archive", &["npz"]),
            Self::Lines => ("plain text", &["txt", "csv", "tsv"]),
            Self::Csv => ("CSV", &["csv", "txt"]),
            Self::Json => ("JSON", &["json", "txt"]),
            Self::Xml => ("XML", &["xml", "junit", "txt"]),
            Self::Html => ("HTML", &["html", "htm"]),
            Self::Svg => ("SVG", &["svg"]),
        }
    }

    /// Whether the name has one of this format's own extensions.
    pub fn is_named_by(self, path: &Path) -> bool {
        extension(path).is_some_and(|extension| self.name_and_extensions().1.contains(&&*extension))
    }

    /// There is no end to the formats, so every extension that is not known to fit is refused.
    pub(super) fn expect_name(self, path: &Path) -> Outcome {
        match extension(path) {
            Some(other) if !self.is_named_by(path) && !NEUTRAL.contains(&&*other) => {
                let (name, own) = self.name_and_extensions();
                let cause = format!("the result is {name}, not .{other}; end the name in .{}", own[0]);
                Err(Failure::file(path, cause))
            }
            _ => Ok(()),
        }
    }
}

/// In lower case. A number, as in `run.2`, is no extension, nor is the random end of `mktemp`'s names.
fn extension(path: &Path) -> Option<String> {
    let extension = path.extension()?.to_string_lossy().to_lowercase();
    let is_random = path.file_stem()? == "tmp" && extension.len() == 10;
    (!is_random && !extension.bytes().all(|byte| byte.is_ascii_digit())).then_some(extension)
}

/// Parses the name of a plot. The extension keeps a slip from overwriting a data file.
pub fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_svg = Kind::Svg.is_named_by(Path::new(text));
    if is_svg { Ok(text.into()) } else { Err("plots are SVG, so the name must end in .svg") }
}
