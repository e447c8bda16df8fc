//! From a file's text to its document, or to a problem that names the line and the cause.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::source_map::SourceMap;
use crate::text::{Lines, half_written, merge_marker};
use crate::{Document, FORMAT, FileKind, Json, MAX_DEPTH, Problem, TreeDoc, closest, tidy};

const WHOLE: &str = "a whole number";

pub(crate) fn parse(file: &str, kind: FileKind, text: &str) -> Result<Document, Box<Problem>> {
    let reader = Reader::new(file, text)?;
    let document = match kind {
        FileKind::Project => reader.read().map(Document::Project),
        FileKind::Nodes => reader.read().map(Document::Nodes),
        FileKind::Scenario => reader.read().map(Document::Scenario),
        FileKind::Tree => reader.read().and_then(|tree| finish_tree(file, tree)).map(Document::Tree),
    };
    // A newer file may have any shape, so its version says more than whatever else is wrong with it.
    if !document.as_ref().is_ok_and(|document| document.format() == FORMAT) {
        reader.check_version()?;
    }
    let mut document = document?;
    tidy::keep_comments(&mut document, &reader.map);
    tidy::respell_references(&mut document);
    Ok(document)
}

/// Another tool's JSON, with the same leniency and the same limits.
#[cfg(feature = "tools")]
pub(crate) fn any_json(file: &str, text: &str) -> Result<Json, Box<Problem>> {
    Reader::new(file, text)?.read()
}

/// A tree as it was typed.
#[cfg(feature = "tools")]
pub(crate) fn without_made_up_ids(text: &str) -> Option<TreeDoc> {
    Reader::new("", text).and_then(|reader| reader.read()).ok()
}

/// A document or a node that a tool has put together as JSON.
#[cfg(feature = "tools")]
pub(crate) fn from_json<T: DeserializeOwned>(json: Json) -> Option<T> {
    T::deserialize(serde_stacker::Deserializer::new(json)).ok()
}

fn finish_tree(file: &str, mut tree: TreeDoc) -> Result<TreeDoc, Box<Problem>> {
    if tree.tops().any(|top| top.depth() > MAX_DEPTH) {
        let problem = Problem::error(file, format!("the tree is more than {MAX_DEPTH} levels deep"));
        return Err(Box::new(problem.with_fix("move its deepest branch into a subtree")));
    }
    tree.fill_ids();
    Ok(tree)
}

/// Reads a field that holds whole numbers, which other programs may have written as `3.0`.
pub(crate) fn whole<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    fn settle(json: &mut Json) {
        match json {
            Json::Array(items) => items.iter_mut().for_each(settle),
            Json::Object(fields) => fields.values_mut().for_each(settle),
            _ => json
                .as_f64()
                .filter(|it| json.is_f64() && it.fract() == 0.0 && it.abs() < 9e15)
                .into_iter()
                .for_each(|it| *json = (it as i64).into()),
        }
    }
    let mut json = Json::deserialize(deserializer)?;
    settle(&mut json);
    serde_json::from_value(json).map_err(serde::de::Error::custom)
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    map: SourceMap<'a>,
}

impl<'a> Reader<'a> {
    /// Scanning first bounds the nesting, and so the recursion of everything after it.
    fn new(file: &'a str, text: &'a str) -> Result<Self, Box<Problem>> {
        Ok(Self { file, text, map: SourceMap::new(file, text)? })
    }

    fn check_version(&self) -> Result<(), Box<Problem>> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(deserialize_with = "whole")]
            format: u64,
        }
        let problem = match self.read::<Header>().map(|header| header.format) {
            Ok(format) if format > u64::from(FORMAT) => Problem::error(
                self.file,
                format!("this file has format {format}, and this Regraft reads format {FORMAT}"),
            )
            .with_fix("open it with a newer Regraft"),
            Ok(0) => Problem::error(self.file, "there is no format 0").with_fix(format!("write \"format\": {FORMAT}")),
            _ => return Ok(()),
        };
        let problem = problem.in_field(&["format"]);
        let offset = self.map.offset(SourceMap::TOP, &problem.field);
        Err(Box::new(problem.at(Lines::new(self.text).position(offset))))
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, Box<Problem>> {
        let strict = self.map.strict(self.text);
        let mut reader = serde_json::Deserializer::from_slice(&strict);
        reader.disable_recursion_limit();
        // A node takes several kilobytes of stack in a debug build, so the deepest tree wouldn't fit on a thread's.
        let value = T::deserialize(serde_stacker::Deserializer::new(&mut reader));
        let value = value.and_then(|value| reader.end().map(|()| value));
        value.map_err(|error| merge_marker(self.file, self.text).unwrap_or_else(|| Box::new(self.explain(&error))))
    }

    fn explain(&self, error: &serde_json::Error) -> Problem {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let line_start: usize =
            self.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let mut offset = self.text.floor_char_boundary(line_start + error.column().saturating_sub(1));
        // A value that is checked after it has been read is blamed at the next token, which may be on the next line.
        if message.starts_with("invalid ") && error.is_data() && self.text[offset..].starts_with(['}', ']']) {
            offset = self.text.floor_char_boundary(self.text[..offset].trim_end().len().saturating_sub(1));
        }
        let mut quoted = message.split('`').skip(1).step_by(2);
        let name = quoted.next().unwrap_or_default();
        let misspelt = |meant| Problem::error(self.file, message).with_fix(format!("did you mean `{meant}`?"));
        let problem = if error.is_eof() {
            half_written(
                self.file,
                if self.text.trim().is_empty() { "the file is empty" } else { "the file ends too early" },
            )
        } else if message.starts_with("missing field")
            && let Some((typed, at)) =
                self.map.fields_around(offset).find(|(typed, _)| *typed != name && closest(typed, [name]).is_some())
        {
            offset = at;
            Problem { message: format!("there is no field `{typed}`"), ..misspelt(name) }
        } else if let Some(meant) = closest(name, quoted).filter(|_| message.starts_with("unknown ")) {
            misspelt(meant)
        } else {
            let plain = [
                ("u32", WHOLE),
                ("u64", WHOLE),
                ("usize", WHOLE),
                ("i32", WHOLE),
                ("f64", "a number"),
                ("value", "a JSON value"),
            ];
            let (start, wanted) = message.rsplit_once("expected ").unwrap_or_default();
            let plain =
                plain.iter().find(|(rusts, _)| *rusts == wanted).map(|(_, ours)| format!("{start}expected {ours}"));
            Problem::error(self.file, plain.as_deref().unwrap_or(message).chars().take(400).collect::<String>())
        };
        problem.at(Lines::new(self.text).position(offset))
    }
}
