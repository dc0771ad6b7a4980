//! The one error type of the crate.

/// Why an input was refused. A call that fails has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is outside its domain.
    #[error("{name} must be {rule}")]
    Invalid {
        /// The argument or field.
        name: &'static str,
        /// What it has to be.
        rule: &'static str,
    },
    /// One item of a list is outside its domain.
    #[error("{name} {index} must {rule}")]
    InvalidItem {
        /// What the list holds.
        name: &'static str,
        /// The first item at fault.
        index: usize,
        /// What it has to be or have.
        rule: &'static str,
    },
    /// A slice has the wrong length.
    #[error("{name} has {found} elements, but {expected} are needed")]
    Length {
        /// The argument or field.
        name: &'static str,
        /// The length that the call needs.
        expected: usize,
        /// The length that it was given.
        found: usize,
    },
    /// There are more results, or items, than there is room for.
    #[error("{name} is full: it has room for {capacity}")]
    Full {
        /// The buffer or structure.
        name: &'static str,
        /// What it holds.
        capacity: usize,
    },
}

impl Error {
    /// Gives [`Error::Invalid`] unless `holds`.
    pub fn require(holds: bool, name: &'static str, rule: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Invalid { name, rule }) }
    }

    /// Gives [`Error::Length`] unless the lengths agree.
    pub fn require_len(name: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { name, expected, found }) }
    }

    /// Gives [`Error::InvalidItem`] for the first item that is not `valid`.
    pub fn require_each<T>(
        items: &[T],
        name: &'static str,
        rule: &'static str,
        valid: impl Fn(&T) -> bool,
    ) -> Result<(), Self> {
        match items.iter().position(|item| !valid(item)) {
            Some(index) => Err(Self::InvalidItem { name, index, rule }),
            None => Ok(()),
        }
    }
}
