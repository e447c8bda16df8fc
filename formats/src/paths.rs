//! How a project's files are named and found.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use regraft_terms::{PROJECT_FILE, TREE_SUFFIX};
use unicode_normalization::UnicodeNormalization;

/// What a file holds, as its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// `regraft.json`
    Project,
    /// `*.nodes.json`
    Nodes,
    /// `*.tree.json`
    Tree,
    /// `*.scenario.json`
    Scenario,
}

impl FileKind {
    /// Every kind.
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Project, Self::Nodes, Self::Tree, Self::Scenario];

    /// The kind of the file at this project-relative path, if it is one of the project's.
    pub fn of(path: &str) -> Option<Self> {
        if path.split('/').any(|part| part.starts_with('.')) {
            return None;
        }
        if path == PROJECT_FILE {
            return Some(Self::Project);
        }
        [Self::Nodes, Self::Tree, Self::Scenario].into_iter().find(|kind| path.ends_with(kind.suffix()))
    }

    /// How such a file's name ends.
    #[doc(hidden)]
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Project => PROJECT_FILE,
            Self::Nodes => ".nodes.json",
            Self::Tree => TREE_SUFFIX,
            Self::Scenario => ".scenario.json",
        }
    }
}

/// `text` with its accents composed as NFC, so that names which look the same are the same.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// The one spelling of a tree's name or a project-relative path, such as `combat/sword` for `.\combat\sword`.
pub fn respelt(path: &str) -> String {
    composed(path.replace('\\', "/").trim_start_matches("./")).into_owned()
}

/// Where the file at the relative `path` is, or would go. A disk may have its accents composed the other way.
pub fn on_disk(root: &Path, path: &str) -> PathBuf {
    let mut found = root.to_owned();
    for part in path.split_inclusive('/') {
        let as_written = found.join(part);
        found = if part.is_ascii() || as_written.exists() {
            as_written
        } else {
            entry_that_looks_like(part.trim_end_matches('/'), &found).unwrap_or(as_written)
        };
    }
    found
}

fn entry_that_looks_like(name: &str, folder: &Path) -> Option<PathBuf> {
    let mut entries = std::fs::read_dir(folder).ok()?.flatten();
    let entry = entries.find(|entry| entry.file_name().to_string_lossy().nfc().eq(name.nfc()))?;
    Some(entry.path())
}

/// The nearest folder at or above `path` that has a project file.
pub fn find_project(path: &Path) -> Option<PathBuf> {
    locate(path).map(|(root, _)| root)
}

/// The project that `path` is in, and its path there. A link in a project belongs to that one, unless it leads to
/// another place in the same.
#[doc(hidden)]
pub fn locate(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let in_project = |path: &Path| {
        let root = path.ancestors().find(|folder| folder.join(PROJECT_FILE).is_file())?;
        Some((dunce::canonicalize(root).ok()?, path.strip_prefix(root).ok()?.to_owned()))
    };
    let real = in_project(&path.canonicalize().ok()?);
    let is_plain = |inside: &Path| inside.components().all(|part| matches!(part, Component::Normal(_)));
    let as_given = in_project(&std::path::absolute(path).ok()?).filter(|(_, inside)| is_plain(inside));
    match (as_given, real) {
        (Some(as_given), Some(real)) if as_given.0 != real.0 => Some(as_given),
        (as_given, real) => real.or(as_given),
    }
}

/// `path` as the project names it: relative to `root`, with forward slashes. None if it lies outside.
pub fn relative_path(root: &Path, path: &Path) -> Option<String> {
    let parts = path.strip_prefix(root).ok()?.components().map(|part| match part {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/").nfc().collect())
}
