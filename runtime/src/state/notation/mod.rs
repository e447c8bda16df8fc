//! The text that a game node's state is saved as. It is JSON, with three additions for what a serde type can hold and
//! JSON can't:
//!
//! | | example |
//! |---|---|
//! | numbers that aren't finite | `inf`, `-inf`, `NaN` |
//! | keys of any type | `{[1,2]:"door"}` |
//! | an option that holds what would be `null` | `?null` for `Some(None)` |
//!
//! So it also reads the states in snapshots of format 1, which are JSON. No one crate holds all of these, and the two
//! that do between them would add seven to every game's build.

mod data;
mod reading;
mod writing;

use std::fmt;

pub(super) use data::Data;
pub(super) use writing::to_text;

/// Why a state can't be written or read.
#[derive(Debug)]
pub(super) struct Error(pub String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}
