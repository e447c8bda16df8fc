//! The sample project, which the program carries inside it.

use std::io;
use std::path::Path;

use include_dir::{Dir, include_dir};

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/$REGRAFT_SAMPLES");

/// The tree that the editor shows first.
pub const FIRST_TREE: &str = "enter_building.tree.json";

/// Writes a copy of the samples to `folder`, unless it has one. A designer's changes to it are kept.
pub fn install(folder: &Path) -> io::Result<()> {
    if folder.join(regraft_formats::PROJECT_FILE).exists() {
        return Ok(());
    }
    std::fs::create_dir_all(folder)?;
    SAMPLES.extract(folder)
}
