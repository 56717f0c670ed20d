//! The files that a command writes. They appear together and whole, or not at all.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use wavelane_formats::AtomicFile;

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::plot::Plot;

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Parses the name of a plot. The extension keeps a slip from overwriting a data file.
pub fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_svg = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    if is_svg { Ok(text.into()) } else { Err("plots are SVG, so the name must end in .svg") }
}

/// Whether the extension is that of text or of an array, if it is either.
pub fn names_text(path: &Path) -> Option<bool> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "npy" => Some(false),
        "txt" | "csv" | "tsv" => Some(true),
        _ => None,
    }
}

/// Refuses before the work what could not be written after it.
pub fn expect_writable<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    expect_writable_beside(outputs, [])
}

/// As [`expect_writable`], and also refuses an output that would replace one of `inputs`.
pub fn expect_writable_beside<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Outcome {
    let resolved = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    // Opening a named pipe and closing it again would end its reader.
    let is_special = |path: &Path| fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    let mut taken: Vec<PathBuf> = inputs.into_iter().filter_map(resolved).collect();
    for path in outputs {
        if resolved(path).is_some_and(|place| taken.contains(&place)) {
            return Err(Failure::file(path, "it is named twice, and writing it would lose the other"));
        }
        taken.extend(resolved(path));
        if !is_standard_output(path) && !is_special(path) {
            AtomicFile::create(path).map_err(|error| Failure::file(path, error))?;
        }
    }
    Ok(())
}

/// Refuses to replace a file with a result that has less in it.
pub fn expect_apart(output: &Path, input: &Path) -> Outcome {
    match (fs::canonicalize(output), fs::canonicalize(input)) {
        (Ok(same), Ok(input)) if same == input && same.is_file() => {
            Err(Failure::file(output, "it is also the input, whose other content would be lost"))
        }
        _ => Ok(()),
    }
}

/// Refuses a name that promises another format than the one written, and an array on a terminal.
pub fn expect_format(path: &Path, is_text: bool) -> Outcome {
    let extension = path.extension().map(|extension| extension.to_ascii_lowercase());
    let is_foreign =
        extension.is_some_and(|own| ["gz", "zip", "npz", "wav", "xlsx"].iter().any(|other| own == *other));
    if is_foreign || names_text(path) == Some(!is_text) {
        let written = if is_text { "plain text" } else { "a .npy array" };
        return Err(Failure::file(
            path,
            format!("the result is {written}, which this name does not suggest"),
        ));
    }
    if !is_text && is_standard_output(path) && io::stdout().is_terminal() {
        return Err(Failure::input(
            "a .npy array is not written to a terminal; name a file, or redirect the output",
        ));
    }
    Ok(())
}

/// Writes one file by itself.
pub fn write(path: &Path, text: &str) -> Outcome {
    let mut files = Files::default();
    files.write(path, &|file| file.write_all(text.as_bytes()))?;
    files.commit()
}

/// Writes one plot by itself.
pub fn write_plot(path: &Path, plot: Plot) -> Outcome {
    write(path, &plot.map_err(|error| Failure::file(path, error))?)
}

#[derive(Default)]
#[must_use]
pub struct Files(Vec<(PathBuf, AtomicFile)>);

impl Files {
    pub fn write(&mut self, path: &Path, content: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Outcome {
        if is_standard_output(path) {
            return output::to_stdout(content);
        }
        let written = AtomicFile::create(path).and_then(|mut file| {
            content(&mut file)?;
            file.flush().map(|()| file)
        });
        self.0.push((path.into(), written.map_err(|error| Failure::file(path, error))?));
        Ok(())
    }

    pub fn write_plot(&mut self, path: &Path, plot: Plot) -> Outcome {
        let svg = plot.map_err(|error| Failure::file(path, error))?;
        self.write(path, &|file| file.write_all(svg.as_bytes()))
    }

    pub fn commit(self) -> Outcome {
        self.0
            .into_iter()
            .try_for_each(|(path, file)| file.commit().map_err(|error| Failure::file(&path, error)))
    }
}
