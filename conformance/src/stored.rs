//! Reading the files that the suite keeps: reports, replays and known faults.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Raised when a key is removed or changes its meaning.
pub(crate) const FORMAT_VERSION: u32 = 1;
pub(crate) const SUITE_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Why a report, a replay or a list of known faults cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError(pub(crate) String);

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for FileError {}

/// The version is read first, so that a later format is named as that rather than as damage.
pub(crate) fn parse<T: DeserializeOwned>(what: &str, text: &str) -> Result<T, FileError> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let unreadable = |error| FileError(format!("not {what}: {error}"));
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Versioned>(text).map_err(unreadable)?.format_version {
        FORMAT_VERSION => serde_json::from_str(text).map_err(unreadable),
        other => Err(FileError(format!(
            "its format_version is {other}, and Wavelane {SUITE_VERSION} reads {FORMAT_VERSION}"
        ))),
    }
}

/// For a `u64` as decimal text, because JSON readers round large integers.
pub(crate) mod decimal {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(value)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
    }
}

/// For an `f64` that may be infinite, which JSON has no number for.
pub(crate) mod unbounded {
    use serde::{Deserialize, Deserializer, Serializer};
    use serde_json::Value;

    pub fn serialize<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
        if value.is_finite() {
            to.serialize_f64(*value)
        } else {
            to.serialize_str(&value.to_string().to_lowercase())
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
        let value = Value::deserialize(from)?;
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        number.ok_or_else(|| serde::de::Error::custom(format!("{value} is not a number")))
    }
}
