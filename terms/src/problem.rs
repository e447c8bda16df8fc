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
    /// Where a file starts.
    #[doc(hidden)]
    pub const START: Self = Self { line: 1, column: 1 };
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

    /// Names the place.
    #[doc(hidden)]
    pub fn at(self, position: Position) -> Self {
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
