//! Keeps whole numbers of more than 64 bits in unknown fields, such as another tool's ids, digit for digit.
//!
//! A [`Json`] would round one to a float, so it holds the digits as marked text, which the writer unmarks.

use std::sync::Arc;

use crate::source_map::{EntryIndex, SourceMap};
use crate::{Conflict, Document, Json, Keys, Node, NodesDoc, Side, TreeDoc, UnknownFields};

const MARK: &str = "\0integer ";

pub(crate) fn is_huge_integer(literal: &str) -> bool {
    let digits = literal.strip_prefix('-').unwrap_or(literal);
    digits.len() >= 19
        && !digits.starts_with('0')
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && literal.parse::<i64>().is_err()
        && literal.parse::<u64>().is_err()
}

/// The number that `json` stands for, if it is a marked one.
pub(crate) fn digits_of(json: &Json) -> Option<&str> {
    json.as_str()?.strip_prefix(MARK).filter(|digits| is_huge_integer(digits))
}

/// Marks those that the text in `map` has in the unknown fields of its `document`.
pub(crate) fn keep(document: &mut Document, map: &SourceMap) {
    if !map.number_literals().any(is_huge_integer) {
        return;
    }
    let top = Place { map, entry: Some(SourceMap::TOP) };
    top.keep_in(document.unknown_mut());
    for (index, conflict) in document.conflicts_mut().iter_mut().enumerate() {
        top.at("conflicts").item(index).keep_in_conflict(conflict);
    }
    match document {
        Document::Project(project) => {
            top.at("world").keep_in_keys(&mut project.world);
            for (name, keys) in &mut project.key_sets {
                top.at("key_sets").at(name).keep_in_keys(keys);
            }
        }
        Document::Nodes(nodes) => top.keep_in_declarations(nodes),
        Document::Tree(tree) => top.keep_in_tree(tree),
        Document::Scenario(_) => {}
    }
}

/// A value in the text, if the text has it.
#[derive(Clone, Copy)]
struct Place<'a> {
    map: &'a SourceMap<'a>,
    entry: Option<EntryIndex>,
}

impl Place<'_> {
    fn at(self, field: &str) -> Self {
        Self { entry: self.entry.and_then(|entry| self.map.child(entry, field)), ..self }
    }

    fn item(self, index: usize) -> Self {
        self.at(&index.to_string())
    }

    fn keep_in_conflict(self, conflict: &mut Conflict) {
        for (side, name) in [(Side::Ours, "ours"), (Side::Theirs, "theirs")] {
            let place = self.at(name);
            match conflict {
                Conflict::File { ours, theirs, .. } => place.keep_in_value(side.pick(ours, theirs)),
                Conflict::Value { ours, theirs, .. } => {
                    if let Some(value) = side.pick(ours, theirs) {
                        place.keep_in_value(value);
                    }
                }
                Conflict::Children { ours, theirs, .. } => place.keep_in_nodes(side.pick(ours, theirs)),
                _ => {}
            }
        }
    }

    fn keep_in_nodes(self, nodes: &mut [Arc<Node>]) {
        for (index, node) in nodes.iter_mut().enumerate() {
            self.item(index).keep_in_branch(node);
        }
    }

    fn keep_in_branch(self, top: &mut Arc<Node>) {
        let top = Arc::make_mut(top);
        self.keep_in(&mut top.unknown);
        self.at("children").keep_in_nodes(&mut top.children);
    }

    fn keep_in_declarations(self, nodes: &mut NodesDoc) {
        for (kind, description) in &mut nodes.nodes {
            let place = self.at("nodes").at(kind);
            place.keep_in(&mut description.unknown);
            for (section, params) in
                [("params", &mut description.params), ("branch_params", &mut description.branch_params)]
            {
                for (name, param) in params {
                    place.at(section).at(name).keep_in(&mut param.unknown);
                }
            }
        }
    }

    fn keep_in_tree(self, tree: &mut TreeDoc) {
        if let Some(actor) = &mut tree.actor {
            self.at("actor").keep_in_keys(actor);
        }
        self.at("locals").keep_in_keys(&mut tree.locals);
        let editor = self.at("editor");
        editor.keep_in(&mut tree.editor.unknown);
        for (index, note) in tree.editor.notes.iter_mut().enumerate() {
            editor.at("notes").item(index).keep_in(&mut note.unknown);
        }
        if let Some(root) = &mut tree.root {
            self.at("root").keep_in_branch(root);
        }
        for (index, loose) in tree.editor.loose.iter_mut().enumerate() {
            let place = editor.at("loose").item(index);
            place.keep_in(&mut loose.unknown);
            place.at("node").keep_in_branch(&mut loose.node);
        }
    }

    fn keep_in_keys(self, keys: &mut Keys) {
        for (name, key) in keys {
            self.at(name).keep_in(&mut key.unknown);
        }
    }

    fn keep_in(self, fields: &mut UnknownFields) {
        for (name, value) in fields {
            self.at(name).keep_in_value(value);
        }
    }

    fn keep_in_value(self, value: &mut Json) {
        match value {
            Json::Object(fields) => self.keep_in(fields),
            Json::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.item(index).keep_in_value(item);
                }
            }
            _ => {
                if let Some(literal) =
                    self.entry.map(|entry| self.map.number_literal(entry)).filter(|text| is_huge_integer(text))
                {
                    *value = format!("{MARK}{literal}").into();
                }
            }
        }
    }
}
