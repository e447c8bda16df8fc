//! Short names of files, and names as the designer types them.

use regraft_formats::FileKind;

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A file's name without its folder and its suffix.
pub fn file_title(path: &str) -> &str {
    let name = file_name(path);
    let stem = FileKind::of(path).and_then(|kind| name.strip_suffix(kind.suffix()));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(name)
}

pub fn scenario_title(path: &str) -> &str {
    let name = path.strip_suffix(FileKind::Scenario.suffix()).unwrap_or(path);
    name.strip_prefix("scenarios/").unwrap_or(name)
}
