//! Turns other tools' trees into a project's files.
//!
//! Each format fills a [`Draft`] with our nodes, still holding its own scripts and key names. `finish` then works out
//! what no format states: which tree owns each key, and what type everything has.

mod behavior3;
mod behavior3lua;
mod btcpp;
mod chains;
mod draft;
mod finish;
mod idioms;
mod input;
mod loops;
mod names;
mod other_formats;
mod print;
mod scopes;
mod script;
mod types;

use std::path::Path;

use draft::Draft;

use crate::{Document, Problem, Sources};

/// What an import would add to a project.
#[derive(Debug)]
#[non_exhaustive]
pub struct Import {
    /// New files, by project-relative path. None has the path of an existing one.
    pub files: Vec<(String, Document)>,
    /// Whatever isn't as it was, and as errors, the files that couldn't be read.
    pub problems: Vec<Problem>,
}

/// Converts the file at `path` with the files that it refers to, or all those in a folder, to go beside `existing`.
pub fn import(path: &Path, existing: &Sources) -> Import {
    let mut draft = Draft::default();
    input::read_all(path, &mut draft);
    finish::finish(draft, existing)
}
