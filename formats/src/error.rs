//! Why a file could not be read. The caller adds its name.

/// The result of reading a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// There is no data.
    #[error("the file is empty")]
    Empty,
    /// A line of a text file is malformed.
    #[error("line {number}: {cause}")]
    Line {
        /// Counted from 1.
        number: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// A binary file is malformed, or holds something other than numbers.
    #[error("{0}")]
    Invalid(String),
    /// The data does not fit in memory.
    #[error("its data needs {needed} bytes of memory, more than there is")]
    OutOfMemory {
        /// Bytes asked for.
        needed: u64,
    },
}

/// Makes room for `more` elements, or says how much memory that takes.
pub(crate) fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    let needed = (values.len() as u64).saturating_add(more as u64).saturating_mul(size_of::<T>() as u64);
    values.try_reserve(more).map_err(|_| Error::OutOfMemory { needed })
}

/// Moves `later` to the end of `all`.
pub(crate) fn append<T>(all: &mut Vec<T>, later: &mut Vec<T>) -> Result<()> {
    if all.is_empty() {
        std::mem::swap(all, later);
    }
    reserve(all, later.len()).map(|()| all.append(later))
}
