//! Reading, writing and saving Regraft's files, and the syntax of expressions.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail the test by panicking")]

mod dice;
mod expressions;
mod folders;
#[cfg(feature = "tools")]
mod merging;
mod reading;
mod round_trip;
mod writing;

use regraft_formats::{SourceFile, TreeDoc};

fn tree(text: &str) -> TreeDoc {
    let file = SourceFile::parse("a.tree.json", text.as_bytes());
    assert_eq!(file.document().err(), None);
    file.tree().unwrap().clone()
}
