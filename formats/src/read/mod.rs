//! From a file's text to its document, or to a problem that names the line and the cause.

mod explain;
mod mismatch;

pub use explain::syntax_message;

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::source_map::SourceMap;
use crate::text::{Lines, merge_marker};
use crate::{Document, FORMAT, FileKind, Json, MAX_DEPTH, Problem, TreeDoc, tidy};

/// `made_up_ids` gets the ids of the nodes that have none in the text.
pub(crate) fn parse(
    file: &str,
    kind: FileKind,
    text: &str,
    made_up_ids: &mut BTreeSet<String>,
) -> Result<Document, Box<Problem>> {
    let reader = Reader::new(file, text)?;
    let document = match kind {
        FileKind::Project => reader.read().map(Document::Project),
        FileKind::Nodes => reader.read().map(Document::Nodes),
        FileKind::Scenario => reader.read().map(Document::Scenario),
        FileKind::Tree => reader.read().and_then(|tree| finish_tree(file, tree, made_up_ids)).map(Document::Tree),
    };
    // A newer file may have any shape, so its version says more than whatever else is wrong with it.
    if !document.as_ref().is_ok_and(|document| document.format() == FORMAT) {
        reader.check_version()?;
    }
    let mut document = document?;
    crate::huge_integers::keep(&mut document, &reader.map);
    tidy::keep_comments(&mut document, &reader.map);
    tidy::respell_references(&mut document);
    Ok(document)
}

/// Another tool's JSON, with the same leniency and the same limits.
#[cfg(feature = "tools")]
pub(crate) fn any_json(file: &str, text: &str) -> Result<Json, Box<Problem>> {
    Reader::new(file, text)?.read()
}

/// A document or a node that a tool has put together as JSON.
#[cfg(feature = "tools")]
pub(crate) fn from_json<T: DeserializeOwned>(json: Json) -> Option<T> {
    T::deserialize(serde_stacker::Deserializer::new(json)).ok()
}

fn finish_tree(file: &str, mut tree: TreeDoc, made_up_ids: &mut BTreeSet<String>) -> Result<TreeDoc, Box<Problem>> {
    if tree.tops().any(|top| top.depth() > MAX_DEPTH) {
        let problem = Problem::error(file, format!("the tree is more than {MAX_DEPTH} levels deep"));
        return Err(Box::new(problem.with_fix("move its deepest branch into a subtree")));
    }
    *made_up_ids = crate::ids::fill_in(&mut tree);
    Ok(tree)
}

/// Reads a field that holds whole numbers, which other programs may have written as `3.0`.
pub(crate) fn whole<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    let mut json = Json::deserialize(deserializer)?;
    turn_whole_floats_into_ints(&mut json);
    mismatch::read(&json).map_err(serde::de::Error::custom)
}

/// Up to here, a float holds every whole number exactly.
pub(crate) const MAX_EXACT_FLOAT: f64 = 9e15;

fn turn_whole_floats_into_ints(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(turn_whole_floats_into_ints),
        Json::Object(fields) => fields.values_mut().for_each(turn_whole_floats_into_ints),
        Json::Number(number) if number.is_f64() => {
            if let Some(float) = number.as_f64()
                && float.fract() == 0.0
                && float.abs() < MAX_EXACT_FLOAT
            {
                *json = Json::from(float as i64);
            }
        }
        _ => {}
    }
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    map: SourceMap<'a>,
}

impl<'a> Reader<'a> {
    /// Making the map checks the nesting, which bounds the recursion of everything after it.
    fn new(file: &'a str, text: &'a str) -> Result<Self, Box<Problem>> {
        Ok(Self { file, text, map: SourceMap::new(file, text)? })
    }

    fn check_version(&self) -> Result<(), Box<Problem>> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(deserialize_with = "whole")]
            format: u64,
        }
        let Ok(Header { format }) = self.read() else { return Ok(()) };
        let problem = if format == 0 {
            Problem::error(self.file, "there is no format 0").with_fix(format!("write \"format\": {FORMAT}"))
        } else if format > u64::from(FORMAT) {
            let message = format!("this file has format {format}, and this Regraft reads format {FORMAT}");
            Problem::error(self.file, message).with_fix("open it with a newer Regraft")
        } else {
            return Ok(());
        };
        let problem = problem.in_field(&["format"]);
        let offset = self.map.offset(SourceMap::TOP, &problem.field);
        Err(self.placed(problem, offset))
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, Box<Problem>> {
        read_strict(&self.map.strict_json())
            .map_err(|error| merge_marker(self.file, self.text).unwrap_or_else(|| self.explain::<T>(&error)))
    }

    fn placed(&self, problem: Problem, offset: usize) -> Box<Problem> {
        Box::new(problem.at(Lines::new(self.text).position(offset)))
    }
}

pub(crate) fn read_strict<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    let mut parser = serde_json::Deserializer::from_slice(json);
    parser.disable_recursion_limit();
    // A node takes several kilobytes of stack in a debug build, so the deepest tree wouldn't fit on a thread's.
    let value = T::deserialize(serde_stacker::Deserializer::new(&mut parser))?;
    parser.end()?;
    Ok(value)
}
