//! Reads versions of one file that may lie outside any project, as git hands them to its drivers.

use std::path::Path;

use regraft_formats::{Document, FileKind, Json, PROJECT_FILE, Problem, SourceFile};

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
    file.document().map_err(|problem| Failure::Files(vec![named(problem.clone(), name)]))
}

pub fn named(mut problem: Problem, name: &str) -> Problem {
    name.clone_into(&mut problem.file);
    problem
}

/// The kind of these versions: by a name, or else by the fields that a tree wouldn't have.
pub fn kind_of(paths: &[&Path]) -> FileKind {
    let by_fields = |path: &&Path| {
        let file = read(path, FileKind::Tree).ok()?;
        let has = |names: &[&str]| {
            file.tree().is_some_and(|tree| {
                names.iter().any(|name| tree.unknown.get(*name).is_some_and(|it| *it != Json::Null))
            })
        };
        let kinds = [
            (FileKind::Tree, file.tree()?.root.is_some()),
            (FileKind::Nodes, has(&["nodes"])),
            (FileKind::Scenario, has(&["tree"])),
            (FileKind::Project, has(&["world", "tags", "enums", "key_sets", "events", "archetypes"])),
        ];
        kinds.into_iter().find_map(|(kind, fits)| fits.then_some(kind))
    };
    paths
        .iter()
        .find_map(|path| kind_by_name(path))
        .or_else(|| paths.iter().find_map(by_fields))
        .unwrap_or(FileKind::Tree)
}

/// Git gives an empty file, or the null device, for a version that doesn't exist.
pub fn is_absent(path: &Path) -> bool {
    path == Path::new("/dev/null") || path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0)
}
