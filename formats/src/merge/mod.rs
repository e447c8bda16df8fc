//! Merges two versions of a file that have a common ancestor: a tree by node id, and any other by field.

mod identify;
mod layout;
mod lists;
mod settle;
mod side_effects;
mod structure;
mod tracks;
mod values;
mod versions;

use std::collections::HashSet;

use identify::{ReadTree, identify};
pub use settle::{keep_as_is, settle};
use side_effects::Review;
use versions::Versions;

use crate::outline::{Outline, document_fields};
use crate::read::from_json;
use crate::{Conflict, Document, Json, Node, Problem, Side, SourceFile, TreeDoc};

/// What a merge needs to know of the project around the file.
pub trait Surroundings {
    /// Whether each of a node's children has a meaning by its place, as under an `if_else` or a decorator.
    fn has_fixed_places(&self, node: &Node) -> bool;

    /// The errors that the project has with this version of the file.
    fn errors_with(&mut self, document: &Document) -> Vec<Problem>;
}

/// As [`merge`], for files whose nodes may have been typed without ids. None also if one can't be read.
pub fn merge_files(
    base: Option<&SourceFile>,
    ours: &SourceFile,
    theirs: &SourceFile,
    project: &mut impl Surroundings,
) -> Option<Document> {
    let mut old = base.map(SourceFile::document).transpose().ok()?.cloned();
    let [mut our_version, mut their_version] = [ours.document().ok()?.clone(), theirs.document().ok()?.clone()];
    let mut doubtful = None;
    if let (Document::Tree(our_tree), Document::Tree(their_tree)) = (&mut our_version, &mut their_version) {
        let mut empty = TreeDoc::default();
        let old_tree = if let Some(Document::Tree(tree)) = &mut old { tree } else { &mut empty };
        let trees =
            Versions { base: (old_tree, base), ours: (our_tree, Some(ours)), theirs: (their_tree, Some(theirs)) };
        doubtful = identify(trees.map(|(tree, file)| ReadTree {
            tree,
            made_up: file.into_iter().flat_map(SourceFile::made_up_ids).cloned().collect(),
        }));
    }
    let mut merged = merge(old.as_ref(), &our_version, &their_version, project)?;
    if doubtful.is_some() && merged.conflicts().is_empty() {
        let cause = "both sides changed nodes that have no ids, and can't be told apart".to_owned();
        merged.conflicts_mut().push(file_conflict(doubtful, cause, &our_version, &their_version)?);
    }
    Some(merged)
}

/// Both sides' edits, with [`Document::conflicts`] wherever they clash. `base` is none if both added the file.
/// None if the three aren't of one kind, or the result would be too deep.
pub fn merge(
    base: Option<&Document>,
    ours: &Document,
    theirs: &Document,
    project: &mut impl Surroundings,
) -> Option<Document> {
    let mut merged = match base.filter(|base| !base.conflicts().is_empty()) {
        Some(base) => merge_from_disputed_base(base, ours, theirs, project)?,
        None => merge_edits(base, ours, theirs, project)?,
    };
    if merged.conflicts().is_empty()
        && let Some(error) = new_error(&merged, [ours, theirs], project)
    {
        let cause = format!("together, the two sides' edits give an error: {}", error.message);
        let node = error.node.filter(|id| merged.tree().is_some_and(|tree| tree.nodes().any(|node| node.id == *id)));
        merged.conflicts_mut().push(file_conflict(node, cause, ours, theirs)?);
    }
    Some(merged)
}

/// After two branches have merged each other, git merges their two ancestors to get a base, which may hold conflicts.
/// Nobody knows then what the file was, so the result stands only if it is the same either way.
fn merge_from_disputed_base(
    base: &Document,
    ours: &Document,
    theirs: &Document,
    project: &impl Surroundings,
) -> Option<Document> {
    let from = |side| merge_edits(Some(&settle(base, side, |_| true)?), ours, theirs, project);
    let [mut merged, other] = [from(Side::Ours)?, from(Side::Theirs)?];
    if merged != other {
        let cause = "the two sides have settled an earlier conflict differently".to_owned();
        let node = base.conflicts().iter().find_map(Conflict::node).map(str::to_owned);
        merged.conflicts_mut().push(file_conflict(node, cause, ours, theirs)?);
    }
    Some(merged)
}

fn merge_edits(
    base: Option<&Document>,
    ours: &Document,
    theirs: &Document,
    project: &impl Surroundings,
) -> Option<Document> {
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
        let outlines = trees.map(Outline::of);
        let outline = structure::merge(outlines.as_ref(), &mut conflicts)?;
        outline.write_into(tree)?;

        let review = Review { outlines: outlines.as_ref(), merged: &outline };
        let disputed = review.disputed_parents(&conflicts, |node| project.has_fixed_places(node));
        match disputed.iter().map(|&parent| review.conflict_about(parent)).collect::<Option<Vec<_>>>() {
            Some(about_children) => conflicts.extend(about_children),
            None => {
                let cause = "one side has replaced a node, and the other has changed what was in it".to_owned();
                conflicts.push(file_conflict(None, cause, ours, theirs)?);
            }
        }
    }
    merged.conflicts_mut().append(&mut conflicts);
    Some(merged)
}

/// An error in a place where neither of the `sides` has one.
fn new_error(merged: &Document, sides: [&Document; 2], project: &mut impl Surroundings) -> Option<Problem> {
    let errors = project.errors_with(merged);
    if errors.is_empty() {
        return None;
    }
    let place = |error: &Problem| (error.file.clone(), error.node.clone(), error.field.clone());
    let known: HashSet<_> =
        sides.iter().flat_map(|side| project.errors_with(side)).map(|error| place(&error)).collect();
    errors.into_iter().find(|error| !known.contains(&place(error)))
}

fn file_conflict(node: Option<String>, cause: String, ours: &Document, theirs: &Document) -> Option<Conflict> {
    let [ours, theirs] = [ours, theirs].map(serde_json::to_value);
    Some(Conflict::File { node, cause, ours: ours.ok()?, theirs: theirs.ok()? })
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
