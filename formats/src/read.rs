//! From a file's bytes to its document, or to a problem that names the line and the cause.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::source_map::{Lines, SourceMap};
use crate::{Document, FORMAT, FileKind, MAX_DEPTH, Position, Problem, TreeDoc};

/// The text in `bytes`, without a byte-order mark.
pub(crate) fn decode(file: &str, bytes: &[u8]) -> Result<String, Box<Problem>> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    std::str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let valid = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        let mut problem = match error.error_len() {
            None => half_written(file, "the file ends too early"),
            Some(_) => Problem::error(file, "this isn't UTF-8 text").with_fix("save the file as UTF-8"),
        };
        problem.position = Some(Lines::new(&valid).position(valid.len()));
        Box::new(problem)
    })
}

fn half_written(file: &str, message: &str) -> Problem {
    Problem::error(file, message).with_fix("it may be half-written: save it again")
}

pub(crate) fn parse(file: &str, kind: FileKind, text: &str) -> Result<Document, Box<Problem>> {
    // Scanning first bounds the nesting, and so the recursion of everything after it.
    let map = SourceMap::new(file, text)?;
    check_version(file, text, &map)?;
    Ok(match kind {
        FileKind::Project => Document::Project(deserialize(file, text)?),
        FileKind::Nodes => Document::Nodes(deserialize(file, text)?),
        FileKind::Scenario => Document::Scenario(deserialize(file, text)?),
        FileKind::Tree => {
            let mut tree: TreeDoc = deserialize(file, text)?;
            if tree.tops().any(|top| top.depth() > MAX_DEPTH) {
                let problem = Problem::error(file, format!("the tree is more than {MAX_DEPTH} levels deep"));
                return Err(Box::new(problem.with_fix("move its deepest branch into a subtree")));
            }
            tree.fill_ids();
            Document::Tree(tree)
        }
    })
}

/// A newer file may have any shape, so its version is looked at before its fields are.
fn check_version(file: &str, text: &str, map: &SourceMap) -> Result<(), Box<Problem>> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let problem = match deserialize::<Header>(file, text).map(|header| header.format) {
        Ok(format) if format > u64::from(FORMAT) => {
            Problem::error(file, format!("this file has format {format}, and this Regraft reads format {FORMAT}"))
                .with_fix("open it with a newer Regraft")
        }
        Ok(0) => Problem::error(file, "there is no format 0").with_fix(format!("write \"format\": {FORMAT}")),
        _ => return Ok(()),
    };
    let mut problem = problem.in_field(&["format"]);
    problem.position = Some(Lines::new(text).position(map.offset(SourceMap::TOP, &problem.field)));
    Err(Box::new(problem))
}

fn deserialize<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, Box<Problem>> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    // A node takes several kilobytes of stack in a debug build, so the deepest tree wouldn't fit on a thread's.
    let value = T::deserialize(serde_stacker::Deserializer::new(&mut reader));
    value.and_then(|value| reader.end().map(|()| value)).map_err(|error| {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let mut problem = if error.is_eof() {
            half_written(file, if text.trim().is_empty() { "the file is empty" } else { "the file ends too early" })
        } else if line.starts_with("<<<<<<<") {
            Problem::error(file, "this is a merge conflict's marker")
                .with_fix("resolve the conflict, and remove its markers")
        } else {
            Problem::error(file, message)
        };
        let column = line.char_indices().take_while(|&(offset, _)| offset < error.column()).count();
        problem.position = Some(Position { line: error.line().max(1), column: column.max(1) });
        Box::new(problem)
    })
}
