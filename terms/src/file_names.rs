//! The names of the files that problems point at.

/// The file that makes a folder a project.
pub const PROJECT_FILE: &str = "regraft.json";

/// How the name of a tree's file ends.
pub const TREE_SUFFIX: &str = ".tree.json";

/// `combat/sword.tree.json` for `combat/sword`.
pub fn tree_file(name: &str) -> String {
    format!("{name}{TREE_SUFFIX}")
}

/// `combat/sword` for `combat/sword.tree.json`.
pub fn tree_name(file: &str) -> Option<&str> {
    file.strip_suffix(TREE_SUFFIX)
}
