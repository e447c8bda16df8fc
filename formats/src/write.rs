//! The canonical text of a document, and saving it so that no reader ever sees half of it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::Serialize;

use crate::{Json, MAX_FILE_BYTES};

/// How long a value may be and still get one line. Indentation doesn't count, so that wrapping a branch in a new
/// parent changes nothing in it but indentation.
const LINE_WIDTH: usize = 100;

/// The canonical text of a document: the same document always gives the same bytes, and one edit a small diff.
pub fn to_text(document: &impl Serialize) -> String {
    let mut text = String::new();
    // Documents have only string keys, which is all that this conversion can object to.
    write_value(&serde_json::to_value(document).unwrap_or_default(), 0, &mut text);
    text.push('\n');
    text
}

/// Replaces the file at `path` in one step, creating its folder if need be. After a failure or a crash, the old
/// file is still whole.
///
/// # Errors
/// If the file can't be written.
pub fn save(path: &Path, text: &str) -> io::Result<()> {
    if text.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it would be larger than {} MB", MAX_FILE_BYTES >> 20)));
    }
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    // A rename would replace a read-only file, but version control marks files so to say "not checked out".
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // A rename would also replace a link, and leave the file behind it as it was.
    let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.commit()
}

/// The file in a project's folder that says that several files are being saved as one change.
pub const BATCH_MARKER: &str = ".regraft-saving";

/// While this lives, those who watch the project wait, so that they take all the files that are saved together.
pub struct SaveBatch(PathBuf);

impl SaveBatch {
    /// If the marker can't be written, watchers take the files one by one, and hold those that need the others.
    pub fn begin(project: &Path) -> Self {
        let marker = project.join(BATCH_MARKER);
        std::fs::write(&marker, "").ok();
        Self(marker)
    }
}

impl Drop for SaveBatch {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

fn write_value(value: &Json, depth: usize, text: &mut String) {
    let start = text.len();
    if may_share_a_line(value, depth) && write_inline(value, start + LINE_WIDTH, text) {
        return;
    }
    text.truncate(start);
    match value {
        Json::Object(fields) => {
            text.push('{');
            for (index, (name, value)) in fields.iter().enumerate() {
                start_entry(index, depth + 1, text);
                write_name(name, text);
                write_value(value, depth + 1, text);
            }
            start_line(depth, text);
            text.push('}');
        }
        Json::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                start_entry(index, depth + 1, text);
                write_value(item, depth + 1, text);
            }
            start_line(depth, text);
            text.push(']');
        }
        scalar => text.push_str(&scalar.to_string()),
    }
}

/// The document, and each of its sections that holds fields or objects, has one entry on a line however short it is.
fn may_share_a_line(value: &Json, depth: usize) -> bool {
    match (depth, value) {
        (0, _) => false,
        (1, Json::Object(fields)) => fields.is_empty(),
        (1, Json::Array(items)) => !items.iter().any(Json::is_object),
        _ => true,
    }
}

fn start_entry(index: usize, depth: usize, text: &mut String) {
    if index > 0 {
        text.push(',');
    }
    start_line(depth, text);
}

fn start_line(depth: usize, text: &mut String) {
    text.push('\n');
    text.extend(std::iter::repeat_n("  ", depth));
}

/// Writes `value` on one line, and gives up if that passes `limit` or would put two nodes on a line.
fn write_inline(value: &Json, limit: usize, text: &mut String) -> bool {
    match value {
        Json::Object(fields) if !fields.is_empty() => {
            for (index, (name, value)) in fields.iter().enumerate() {
                text.push_str(if index == 0 { "{ " } else { ", " });
                write_name(name, text);
                if !write_inline(value, limit, text) {
                    return false;
                }
            }
            text.push_str(" }");
        }
        Json::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index == 0 { "[" } else { ", " });
                if item.is_object() || !write_inline(item, limit, text) {
                    return false;
                }
            }
            text.push(']');
        }
        scalar => text.push_str(&scalar.to_string()),
    }
    text.len() <= limit
}

fn write_name(name: &str, text: &mut String) {
    text.push_str(&Json::from(name).to_string());
    text.push_str(": ");
}
