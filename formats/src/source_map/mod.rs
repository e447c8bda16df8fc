//! The outline of a JSON text: where each value starts, and where the comments are.

mod scan;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;

use crate::{Json, Node, Problem, TreeDoc};

/// An index into [`SourceMap::entries`].
pub(crate) type EntryIndex = usize;

/// One JSON value.
struct Entry<'a> {
    /// Its name, if its parent is an object.
    name: Option<Cow<'a, str>>,
    /// Where its name starts, or without one, its value.
    offset: usize,
    value_offset: usize,
    parent: EntryIndex,
    /// An object's are sorted by name.
    children: Vec<EntryIndex>,
}

pub(crate) struct Comment<'a> {
    /// The entry that it stands beside or above. After the last value, it is one past the last entry.
    pub entry: EntryIndex,
    pub text: &'a str,
}

/// A field of an object.
pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub offset: usize,
}

/// After a syntax error it is incomplete. Explaining that error is the parser's job.
#[derive(Default)]
pub(crate) struct SourceMap<'a> {
    text: &'a str,
    /// In the order of the text.
    entries: Vec<Entry<'a>>,
    pub comments: Vec<Comment<'a>>,
    /// What strict JSON doesn't allow: the comments and the trailing commas.
    extensions: Vec<Range<usize>>,
}

impl<'a> SourceMap<'a> {
    /// The entry of the whole document.
    pub(crate) const TOP: EntryIndex = 0;

    /// Refuses a text that passes a limit, repeats a field, or has two commas in a row.
    pub(crate) fn new(file: &str, text: &'a str) -> Result<Self, Box<Problem>> {
        scan::scan(file, text)
    }

    /// The text with spaces in place of its comments and trailing commas, so that everything stays where it was.
    pub(crate) fn strict_json(&self) -> Cow<'a, [u8]> {
        let mut bytes = Cow::Borrowed(self.text.as_bytes());
        for extension in &self.extensions {
            for byte in &mut bytes.to_mut()[extension.clone()] {
                if *byte != b'\n' {
                    *byte = b' ';
                }
            }
        }
        bytes
    }

    /// The document's values, without the fields that start after the offset `end`. A [`Json`] may not keep fields in
    /// their order, so a later mistake could otherwise be found first.
    pub(crate) fn values_up_to(&self, end: usize) -> Json {
        if self.entries.is_empty() { Json::Null } else { self.value(Self::TOP, end) }
    }

    fn value(&self, entry: EntryIndex, end: usize) -> Json {
        let text = &self.text[self.entries[entry].value_offset..];
        let mut children = self.entries[entry].children.clone();
        children.sort_unstable();
        if text.starts_with('{') {
            let mut fields = serde_json::Map::new();
            for child in children.into_iter().filter(|&child| self.entries[child].offset <= end) {
                let name = self.name(child).unwrap_or_default();
                fields.entry(name).or_insert(self.value(child, end));
            }
            Json::Object(fields)
        } else if text.starts_with('[') {
            let mut items = Vec::new();
            for child in children {
                items.push(self.value(child, end));
            }
            Json::Array(items)
        } else {
            Json::deserialize(&mut serde_json::Deserializer::from_str(text)).unwrap_or_default()
        }
    }

    /// A number as the text spells it. It is empty for any other value.
    pub(crate) fn number_literal(&self, entry: EntryIndex) -> &str {
        let text = &self.text[self.entries[entry].value_offset..];
        let is_in_number = |letter: char| letter.is_ascii_digit() || "+-.eE".contains(letter);
        text.split(|letter| !is_in_number(letter)).next().unwrap_or_default()
    }

    pub(crate) fn number_literals(&self) -> impl Iterator<Item = &str> {
        (0..self.entries.len()).map(|entry| self.number_literal(entry))
    }

    pub(crate) fn name(&self, entry: EntryIndex) -> Option<&str> {
        self.entries[entry].name.as_deref()
    }

    /// `step` is a field's name, or an item's index as text.
    pub(crate) fn child(&self, parent: EntryIndex, step: &str) -> Option<EntryIndex> {
        let children = &self.entries.get(parent)?.children;
        let is_object = self.name(*children.first()?).is_some();
        let position = if is_object {
            children.binary_search_by_key(&Some(step), |&child| self.name(child)).ok()?
        } else {
            step.parse().ok()?
        };
        children.get(position).copied()
    }

    /// Where `field` starts, or as much of the way to it as the text has.
    pub(crate) fn offset(&self, mut entry: EntryIndex, field: &[String]) -> usize {
        for step in field {
            let Some(child) = self.child(entry, step) else { break };
            entry = child;
        }
        self.entries.get(entry).map_or(0, |entry| entry.offset)
    }

    /// An entry and those around it, innermost first.
    pub(crate) fn outwards(&self, entry: EntryIndex) -> impl Iterator<Item = EntryIndex> {
        let first = (entry < self.entries.len()).then_some(entry);
        std::iter::successors(first, |&entry| (entry != Self::TOP).then(|| self.entries[entry].parent))
    }

    /// The fields of each object around the last value before `offset`, innermost first.
    pub(crate) fn fields_around(&self, offset: usize) -> impl Iterator<Item = Field<'_>> {
        let last = self.entries.partition_point(|entry| entry.offset < offset).saturating_sub(1);
        let fields = self.outwards(last).flat_map(|entry| &self.entries[entry].children);
        fields.filter_map(|&field| Some(Field { name: self.name(field)?, offset: self.entries[field].offset }))
    }

    /// The entry of each node, by id.
    pub(crate) fn nodes<'t>(&self, tree: &'t TreeDoc) -> HashMap<&'t str, EntryIndex> {
        let mut top_entries = Vec::new();
        if tree.root.is_some() {
            top_entries.extend(self.child(Self::TOP, "root"));
        }
        if let Some(editor) = self.child(Self::TOP, "editor")
            && let Some(loose) = self.child(editor, "loose")
        {
            top_entries.extend(self.entries[loose].children.iter().filter_map(|&branch| self.child(branch, "node")));
        }
        let mut stack: Vec<(&Node, EntryIndex)> = tree.tops().map(AsRef::as_ref).zip(top_entries).collect();
        let mut found = HashMap::new();
        while let Some((node, entry)) = stack.pop() {
            found.insert(node.id.as_str(), entry);
            if let Some(list) = self.child(entry, "children") {
                let entries = self.entries[list].children.iter().copied();
                stack.extend(node.children.iter().map(AsRef::as_ref).zip(entries));
            }
        }
        found
    }
}
