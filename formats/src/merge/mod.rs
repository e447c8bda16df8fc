//! Merges two versions of a file that have a common ancestor: a tree by node id, and any other by field.

mod identify;
mod layout;
mod lists;
mod settle;
mod structure;
mod values;

pub use identify::identified;
pub use settle::settle;
use structure::Structure;
use values::Values;

use crate::outline::{Outline, shell};
use crate::read::from_json;
use crate::{Document, Json, TreeDoc};

/// Both sides' edits, with [`Document::conflicts`] wherever they clash. `base` is none if both added the file.
/// None if the three aren't of one kind, or the result would be too deep.
pub fn merge(base: Option<&Document>, ours: &Document, theirs: &Document) -> Option<Document> {
    let is_alike = |other: &Document| std::mem::discriminant(other) == std::mem::discriminant(ours);
    (is_alike(theirs) && base.is_none_or(is_alike)).then_some(())?;
    let (mut conflicts, versions) = (Vec::new(), [base, Some(ours), Some(theirs)]);
    let fields = versions.map(|document| document.map(around_nodes));
    let json =
        Values { node: None, conflicts: &mut conflicts }.merge(&mut Vec::new(), fields.each_ref().map(Option::as_ref));
    let mut merged = like(ours, json?)?;
    if let Document::Tree(tree) = &mut merged {
        let empty = TreeDoc::default();
        let trees = versions.map(|document| document.and_then(Document::tree).unwrap_or(&empty));
        tree.editor = layout::merge(trees.map(|tree| &tree.editor));
        Structure::merge(&trees.map(Outline::of), &mut conflicts)?.fill(tree)?;
    }
    merged.conflicts_mut().append(&mut conflicts);
    Some(merged)
}

/// All of a document that isn't nodes or layout.
pub(crate) fn around_nodes(document: &Document) -> Json {
    document
        .tree()
        .map_or_else(|| serde_json::to_value(document), |tree| serde_json::to_value(shell(tree)))
        .unwrap_or_default()
}

fn like(model: &Document, json: Json) -> Option<Document> {
    match model {
        Document::Project(_) => from_json(json).map(Document::Project),
        Document::Nodes(_) => from_json(json).map(Document::Nodes),
        Document::Tree(_) => from_json(json).map(Document::Tree),
        Document::Scenario(_) => from_json(json).map(Document::Scenario),
    }
}
