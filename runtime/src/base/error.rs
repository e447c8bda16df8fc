//! Why the runtime turned a call down.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, LazyLock};

use regraft_terms::{Problem, Type, closest};

use super::Value;

/// Why the runtime turned a call down. Nothing was changed.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: Arc<LazyLock<String, Box<dyn FnOnce() -> String + Send + UnwindSafe>>>,
    problems: Vec<Problem>,
}

/// The sorts of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A folder can't be read or watched.
    Io,
    /// Nothing has that name, or more than one thing has.
    NotFound,
    /// The value doesn't fit the key.
    WrongType,
    /// A tree has errors, or its contract isn't met. See [`Error::problems`].
    InvalidTree,
    /// The snapshot or the bundle comes from a newer version.
    NewerFormat,
    /// The bytes aren't a bundle, or it is damaged, or an older version has packed it.
    InvalidBundle,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::worded_later(kind, || message)
    }

    /// Its message is only built if someone reads it.
    fn worded_later(kind: ErrorKind, word: impl FnOnce() -> String + Send + UnwindSafe + 'static) -> Self {
        Self { kind, message: Arc::new(LazyLock::new(Box::new(word))), problems: Vec::new() }
    }

    /// As [`Self::not_found`], for a call that a game may make in every frame. It puts off the search for a suggestion.
    pub(crate) fn not_found_in<T: Send + Sync + RefUnwindSafe + ?Sized + 'static>(
        what: &'static str,
        name: &str,
        owner: Arc<T>,
        known: fn(&T) -> Vec<&str>,
    ) -> Self {
        let name = name.to_owned();
        Self::worded_later(ErrorKind::NotFound, move || Self::not_found(what, &name, known(&owner)).to_string())
    }

    pub(crate) fn not_found<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let hint = closest(name, known).map(|name| format!(": did you mean `{name}`?")).unwrap_or_default();
        Self::new(ErrorKind::NotFound, format!("there is no {what} `{name}`{hint}"))
    }

    pub(crate) fn invalid(message: String, problems: Vec<Problem>) -> Self {
        Self { problems, ..Self::new(ErrorKind::InvalidTree, message) }
    }

    pub(crate) fn wrong_type(key: &str, ty: &Type, value: &Value) -> Self {
        Self::new(ErrorKind::WrongType, format!("`{key}` has type {ty}, and can't hold {value}"))
    }

    /// What sort of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The problems in files behind it, if any.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

/// `unwrap` and a `main` that fails both print this, so it reads as the message does.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n{problem}"))
    }
}

impl std::error::Error for Error {}

/// The cause of a problem and its fix, before it is known which file and node they belong to.
pub(crate) struct Complaint {
    pub message: String,
    pub fix: String,
}

impl Complaint {
    pub fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into() }
    }

    /// The same complaint, with what it is about in front of the message.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), fix: self.fix }
    }

    pub fn into_error(self, file: &str) -> Problem {
        Problem::error(file, self.message).with_fix(self.fix)
    }

    pub fn into_warning(self, file: &str) -> Problem {
        Problem::warning(file, self.message).with_fix(self.fix)
    }
}
