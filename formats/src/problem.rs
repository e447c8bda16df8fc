//! Something wrong in a user's file: where, why, and what to do about it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How bad a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The file can't be used.
    Error,
    /// The file runs, but probably not as its author meant.
    Warning,
}

/// A place in a file's text, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The character in that line.
    pub column: usize,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };
}

/// One problem in one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// How bad it is.
    pub severity: Severity,
    /// The file, relative to the project.
    pub file: String,
    /// Where in the text. A document that was never saved has no text.
    pub position: Option<Position>,
    /// The id of the node concerned.
    pub node: Option<String>,
    /// The way to the field concerned, from the node, or else from the top of the file.
    pub field: Vec<String>,
    /// The cause.
    pub message: String,
    /// What would put it right.
    pub fix: Option<String>,
}

impl Problem {
    /// A problem that stops `file` from being used.
    #[doc(hidden)]
    pub fn error(file: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            file: file.to_owned(),
            position: None,
            node: None,
            field: Vec::new(),
            message: message.into(),
            fix: None,
        }
    }

    /// A problem that `file` runs with.
    #[doc(hidden)]
    pub fn warning(file: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(file, message) }
    }

    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Names the node.
    #[doc(hidden)]
    pub fn on_node(self, id: &str) -> Self {
        Self { node: Some(id.to_owned()), ..self }
    }

    /// Names the field.
    #[doc(hidden)]
    pub fn in_field(self, field: &[&str]) -> Self {
        Self { field: field.iter().map(|&step| step.to_owned()).collect(), ..self }
    }

    /// Says what would put it right.
    #[doc(hidden)]
    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// Whether it stops its file from being used.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(Position { line, column }) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}: ", if self.is_error() { "error" } else { "warning" })?;
        if let Some(node) = &self.node {
            write!(f, "node {node}: ")?;
        }
        f.write_str(&self.message)?;
        if let Some(fix) = &self.fix {
            write!(f, "\n    fix: {fix}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Problem {}

/// Among more names than this nothing is suggested, or a file full of slips would take quadratic time.
const MAX_CANDIDATES: usize = 2000;
/// Nor is anything suggested for a name with more characters than this.
const MAX_NAME_LENGTH: usize = 200;

/// The known name that `typed` is probably a slip for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let tolerance = (length / 3).clamp(1, 4);
    let known: Vec<_> = known.into_iter().take(MAX_CANDIDATES + 1).collect();
    if known.len() > MAX_CANDIDATES || length > MAX_NAME_LENGTH {
        return None;
    }
    known
        .into_iter()
        .filter(|name| name.chars().count().abs_diff(length) <= tolerance)
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance && distance < length)
        .min()
        .map(|(_, name)| name)
}

/// A fix that suggests the [`closest`] known name, or else says `otherwise`.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known).map_or_else(|| otherwise.to_owned(), |name| format!("did you mean `{name}`?"))
}
