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

/// Converting recurses once for each level of a tree. In a debug build the deepest need more than a main thread has.
const STACK_BYTES: usize = 64 << 20;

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
    let work = || import_on_this_thread(path, existing);
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        // Some platforms have no threads.
        Err(_) => work(),
    })
}

fn import_on_this_thread(path: &Path, existing: &Sources) -> Import {
    let mut draft = Draft::default();
    input::read_all(path, &mut draft);
    finish::finish(draft, existing)
}
