//! Reads versions of one file that may lie outside any project, as git hands them to its drivers.

use std::path::Path;

use regraft_formats::{Document, FileKind, PROJECT_FILE, SourceFile};

use super::Failure;

/// The kind that a file's name says it is.
pub fn kind_by_name(path: &Path) -> Option<FileKind> {
    FileKind::of(path.file_name()?.to_str()?.trim_start_matches('.'))
}

pub fn read(path: &Path, kind: FileKind) -> Result<SourceFile, Failure> {
    let name = if kind == FileKind::Project { PROJECT_FILE.to_owned() } else { format!("file{}", kind.suffix()) };
    SourceFile::read_as(path, &name).map_err(|error| Failure::Call(format!("can't open {}: {error}", path.display())))
}

/// A file's document, or its problem under the name that the user knows.
pub fn document<'a>(file: &'a SourceFile, name: &str) -> Result<&'a Document, Failure> {
    file.document().map_err(|problem| {
        let mut problem = problem.clone();
        name.clone_into(&mut problem.file);
        Failure::Files(vec![problem])
    })
}

/// The kind of these versions: by a name, or else by what is in them.
pub fn kind_of(paths: &[&Path]) -> FileKind {
    let by_name = paths.iter().find_map(|path| kind_by_name(path));
    by_name.or_else(|| paths.iter().find_map(|path| kind_by_fields(path))).unwrap_or(FileKind::Tree)
}

/// Reads the file as a tree, and looks for fields that only another kind of file would have.
fn kind_by_fields(path: &Path) -> Option<FileKind> {
    let file = read(path, FileKind::Tree).ok()?;
    let tree = file.tree()?;
    let has = |field: &str| tree.unknown.get(field).is_some_and(|value| !value.is_null());
    if tree.root.is_some() {
        Some(FileKind::Tree)
    } else if has("nodes") {
        Some(FileKind::Nodes)
    } else if has("tree") {
        Some(FileKind::Scenario)
    } else {
        let project_fields = ["world", "tags", "enums", "key_sets", "events", "archetypes"];
        project_fields.into_iter().any(has).then_some(FileKind::Project)
    }
}

/// Git gives an empty file, or the null device, for a version that doesn't exist.
pub fn read_if_present(path: &Path, kind: FileKind) -> Result<Option<SourceFile>, Failure> {
    if path == Path::new("/dev/null") || path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
        return Ok(None);
    }
    read(path, kind).map(Some)
}
