//! Merges two versions of a file that have a common ancestor: a tree by node id, and any other by field.

mod identify;
mod layout;
mod lists;
mod settle;
mod structure;
mod values;
mod versions;

pub use identify::identified;
pub use settle::settle;
use versions::Versions;

use crate::outline::{Outline, document_fields};
use crate::read::from_json;
use crate::{Document, Json, TreeDoc};

/// Both sides' edits, with [`Document::conflicts`] wherever they clash. `base` is none if both added the file.
/// None if the three aren't of one kind, or the result would be too deep.
pub fn merge(base: Option<&Document>, ours: &Document, theirs: &Document) -> Option<Document> {
    let is_same_kind = |other: &Document| std::mem::discriminant(other) == std::mem::discriminant(ours);
    if !is_same_kind(theirs) || !base.is_none_or(is_same_kind) {
        return None;
    }
    let documents = Versions { base, ours: Some(ours), theirs: Some(theirs) };
    let mut conflicts = Vec::new();
    let fields = values::merge(None, &documents.map(|document| document.map(document_fields)), &mut conflicts)?;
    let mut merged = document_like(ours, fields)?;
    if let Document::Tree(tree) = &mut merged {
        let empty = TreeDoc::default();
        let trees = documents.map(|document| document.and_then(Document::tree).unwrap_or(&empty));
        tree.editor = layout::merge(trees.map(|tree| &tree.editor));
        structure::merge(trees.map(Outline::of).as_ref(), &mut conflicts)?.write_into(tree)?;
    }
    merged.conflicts_mut().append(&mut conflicts);
    Some(merged)
}

/// Reads `json` as the kind of document that `model` is.
fn document_like(model: &Document, json: Json) -> Option<Document> {
    match model {
        Document::Project(_) => from_json(json).map(Document::Project),
        Document::Nodes(_) => from_json(json).map(Document::Nodes),
        Document::Tree(_) => from_json(json).map(Document::Tree),
        Document::Scenario(_) => from_json(json).map(Document::Scenario),
    }
}
