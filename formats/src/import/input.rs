//! Finds the files to import, and tells their formats by content.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::btcpp::{self, Element};
use super::{Draft, behavior3, behavior3lua, other_formats};
use crate::{Json, Problem, read, text};

const EXTENSIONS: [&str; 5] = ["xml", "btproj", "json", "b3", "b3-setting"];

enum Content {
    BehaviorTreeCpp(Element),
    Behavior3(Json),
    Behavior3Lua(Json),
}

fn recognise(file: &str, bytes: &[u8]) -> Result<Option<Content>, Box<Problem>> {
    let text = btcpp::in_declared_encoding(bytes).map_or_else(|| text::decode(file, bytes), Ok)?;
    if text.trim_start().starts_with('<') {
        return Ok(Some(btcpp::parse(file, &text)?).filter(btcpp::recognises).map(Content::BehaviorTreeCpp));
    }
    Ok(match read::any_json(file, &text)? {
        json if behavior3::recognises(&json) => Some(Content::Behavior3(json)),
        json if behavior3lua::recognises(&json) => Some(Content::Behavior3Lua(json)),
        _ => None,
    })
}

/// The one name of a file, however it was reached.
pub(super) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut folders = vec![folder.to_owned()];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            } else {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    files
}

/// A file in one of the formats that can be imported.
struct ForeignFile {
    /// Its [`identity`].
    source: PathBuf,
    content: Content,
}

pub(super) fn read_all(path: &Path, draft: &mut Draft) {
    let files = find_files(path, &mut draft.problems);
    if files.is_empty() && !draft.problems.iter().any(Problem::is_error) {
        let problem =
            Problem::error(&path.display().to_string(), "there is nothing here in a format that can be imported");
        draft.problems.push(problem.with_fix(other_formats::FIX));
    }
    draft.file_count = files.len();

    // A tree may come before the file that describes its nodes, so all descriptions are read first.
    let mut models = btcpp::Models::default();
    for file in &files {
        match &file.content {
            Content::BehaviorTreeCpp(root) => models.read(root, draft),
            Content::Behavior3(json) => behavior3::read_models(json, draft),
            Content::Behavior3Lua(json) => behavior3lua::read_models(json, draft),
        }
    }
    models.study_trees();
    for ForeignFile { source, content } in &files {
        match content {
            Content::BehaviorTreeCpp(root) => btcpp::read_trees(root, source, &models, draft),
            Content::Behavior3(json) => behavior3::read_trees(json, source, draft),
            Content::Behavior3Lua(json) => behavior3lua::read_tree(json, source, draft),
        }
    }
}

/// The file at `path` or those under it, and all that they refer to.
fn find_files(path: &Path, problems: &mut Vec<Problem>) -> Vec<ForeignFile> {
    let is_folder = path.is_dir();
    let mut queue = VecDeque::from(if is_folder { files_under(path) } else { vec![path.to_owned()] });
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    while let Some(file) = queue.pop_front() {
        let source = identity(&file);
        if !seen.insert(source.clone()) {
            continue;
        }
        let name = file.display().to_string();
        let bytes = crate::disk::read_bytes(&file).map_err(|error| Box::new(text::unreadable(&name, &error)));
        let content = bytes.as_ref().map_err(Clone::clone).and_then(|bytes| recognise(&name, bytes));
        let is_ours = |bytes: &[u8]| match content {
            Ok(ref recognised) => recognised.is_some(),
            Err(_) => has_known_extension(&file) || other_formats::starts_as_ours(bytes),
        };
        if let Some(bytes) = bytes.ok().filter(|bytes| !is_ours(bytes)) {
            let is_needed = file == path || (!is_folder && content.is_err());
            problems.extend(other_formats::problem(&name, &bytes, is_needed));
            continue;
        }
        match content {
            Ok(Some(content)) => {
                queue.extend(match &content {
                    Content::BehaviorTreeCpp(root) => btcpp::includes(root, &file, problems),
                    Content::Behavior3Lua(json) => behavior3lua::companions(json, &source),
                    Content::Behavior3(_) => Vec::new(),
                });
                found.push(ForeignFile { source, content });
            }
            Err(problem) if !is_folder || has_known_extension(&file) => problems.push(*problem),
            Ok(None) | Err(_) => {}
        }
    }
    found
}

fn has_known_extension(file: &Path) -> bool {
    file.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
