//! What differs between two versions of a file, in terms of its nodes.

use std::collections::{HashMap, HashSet};

use crate::outline::{Outline, Parent, document_fields, has_same_fields, is_call, is_same_value, node_fields};
use crate::{Document, Json, TreeDoc};

/// One difference. Nodes are given by id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// A new branch, and its parent.
    Added(String, Option<String>),
    /// A branch that is gone, and the parent that it had.
    Removed(String, Option<String>),
    /// A branch that is gone, and the new one in its place. One of them is a call, as after extracting or inlining.
    Replaced(String, String),
    /// A node, and its new parent.
    Moved(String, String),
    /// A node that has become the root.
    MadeRoot(String),
    /// A node that is no longer wired to the tree.
    Disconnected(String),
    /// A node that now runs before a sibling that it used to follow.
    MovedAbove(String, String),
    /// A node that now runs after a sibling that it used to precede.
    MovedBelow(String, String),
    /// A value of a node, or of the file.
    Edited {
        /// The node that has it.
        node: Option<String>,
        /// The way to it.
        field: Vec<String>,
        /// What it was, if anything.
        old: Option<Json>,
        /// What it is, if anything.
        new: Option<Json>,
    },
    /// Something in the editor section, other than which nodes are unconnected.
    Layout,
}

/// The differences: the file's own, then the nodes' from the top down, then what was removed.
pub fn diff(old: &Document, new: &Document) -> Vec<Change> {
    let mut changes = Vec::new();
    add_edits(None, &mut Vec::new(), Some(&document_fields(old)), Some(&document_fields(new)), &mut changes);
    if let (Some(old), Some(new)) = (old.tree(), new.tree()) {
        add_node_changes(old, new, &mut changes);
        if !has_same_layout(old, new) {
            changes.push(Change::Layout);
        }
    }
    changes
}

fn has_same_layout(old: &TreeDoc, new: &TreeDoc) -> bool {
    let old_places: HashMap<_, _> = old.editor.loose.iter().map(|loose| (&loose.node.id, loose.at)).collect();
    old.editor.offsets == new.editor.offsets
        && old.editor.folded == new.editor.folded
        && old.editor.notes == new.editor.notes
        && old.editor.unknown == new.editor.unknown
        && new.editor.loose.iter().all(|loose| old_places.get(&loose.node.id).is_none_or(|at| *at == loose.at))
}

/// Compares two versions of the value at `field`, which is a path from the `node` or else from the top of the file.
fn add_edits(
    node: Option<&str>,
    field: &mut Vec<String>,
    old: Option<&Json>,
    new: Option<&Json>,
    changes: &mut Vec<Change>,
) {
    if is_same_value(old, new) {
        return;
    }
    // An empty section is left out of the file, so a missing one counts as an object too.
    let is_object = |json: Option<&Json>| json.map_or(field.len() == 1, Json::is_object);
    let is_argument = node.is_some() && field.len() == 2;
    if is_argument || !is_object(old) || !is_object(new) {
        let node = node.map(str::to_owned);
        changes.push(Change::Edited { node, field: field.clone(), old: old.cloned(), new: new.cloned() });
        return;
    }
    let names = [new, old].into_iter().flatten().filter_map(Json::as_object).flat_map(|object| object.keys());
    for name in names.collect::<indexmap::IndexSet<_>>() {
        field.push(name.clone());
        add_edits(node, field, old.and_then(|json| json.get(name)), new.and_then(|json| json.get(name)), changes);
        field.pop();
    }
}

/// Of a branch that was added or removed, only the top is reported.
fn add_node_changes(old_tree: &TreeDoc, new_tree: &TreeDoc, changes: &mut Vec<Change>) {
    let old = Outline::of(old_tree);
    let new = Outline::of(new_tree);
    let replacements = replacements(&old, &new);
    for node in new_tree.nodes() {
        let id = node.id.as_str();
        let Some(parent) = new.parent(id) else { continue };
        let Some(old_node) = old.node(id) else {
            if let Some(&replaced) = replacements.get(id) {
                changes.push(Change::Replaced(replaced.to_owned(), id.to_owned()));
            } else if parent.id().is_none_or(|parent| old.has(parent)) {
                changes.push(Change::Added(id.to_owned(), parent.id().map(str::to_owned)));
            }
            continue;
        };
        if old.parent(id) != Some(parent) {
            changes.push(match parent {
                Parent::Root => Change::MadeRoot(id.to_owned()),
                Parent::Loose => Change::Disconnected(id.to_owned()),
                Parent::Node(parent) => Change::Moved(id.to_owned(), parent.to_owned()),
            });
        }
        if !has_same_fields(old_node, node) {
            add_edits(Some(id), &mut Vec::new(), Some(&node_fields(old_node)), Some(&node_fields(node)), changes);
        }
        add_reorders(old.children(Parent::Node(id)), new.children(Parent::Node(id)), changes);
    }
    let replaced: HashSet<&str> = replacements.into_values().collect();
    for (&id, row) in &old.rows {
        if !new.has(id) && !replaced.contains(id) && row.parent.id().is_none_or(|parent| new.has(parent)) {
            changes.push(Change::Removed(id.to_owned(), row.parent.id().map(str::to_owned)));
        }
    }
}

/// For each new call that stands where a branch stood, and each new branch that stands where a call did, the old node.
fn replacements<'a>(old: &Outline<'a>, new: &Outline<'a>) -> HashMap<&'a str, &'a str> {
    let mut replacements = HashMap::new();
    for (&parent, children) in new.child_lists.iter().filter(|(parent, _)| **parent != Parent::Loose) {
        let removed = runs_missing_from(new, old.children(parent));
        for (leader, added) in runs_missing_from(old, children) {
            let Some(removed) = removed.get(&leader).filter(|removed| removed.len() == added.len()) else { continue };
            for (&was, is) in removed.iter().zip(added) {
                if old.node(was).is_some_and(is_call) != new.node(is).is_some_and(is_call) {
                    replacements.insert(is, was);
                }
            }
        }
    }
    replacements
}

/// Each run of `siblings` that the `other` version lacks, by the sibling that it follows.
fn runs_missing_from<'a>(other: &Outline, siblings: &[&'a str]) -> HashMap<Option<&'a str>, Vec<&'a str>> {
    let mut runs: HashMap<_, Vec<_>> = HashMap::new();
    let mut leader = None;
    for &id in siblings {
        if other.has(id) {
            leader = Some(id);
        } else {
            runs.entry(leader).or_default().push(id);
        }
    }
    runs
}

/// The fewest moves that explain the new order: all but a longest run of children that kept theirs.
fn add_reorders(old: &[&str], new: &[&str], changes: &mut Vec<Change>) {
    if old == new {
        return;
    }
    let old_positions: HashMap<&str, usize> = old.iter().copied().zip(0..).collect();
    let kept: Vec<&str> = new.iter().copied().filter(|id| old_positions.contains_key(id)).collect();
    let ranks: Vec<usize> = kept.iter().map(|id| old_positions[id]).collect();
    let unmoved = longest_increasing_run(&ranks);
    for (index, &id) in kept.iter().enumerate() {
        if unmoved.contains(&index) {
            continue;
        }
        changes.push(match kept.get(index + 1) {
            Some(&next) if ranks[index + 1] < ranks[index] || index == 0 => {
                Change::MovedAbove(id.to_owned(), next.to_owned())
            }
            _ => Change::MovedBelow(id.to_owned(), kept[index - 1].to_owned()),
        });
    }
}

/// The indices of a longest increasing subsequence.
fn longest_increasing_run(ranks: &[usize]) -> HashSet<usize> {
    // For each length, the index that ends the run of that length with the lowest last rank.
    let mut run_ends: Vec<usize> = Vec::new();
    // For each index, the one before it in its run.
    let mut previous = Vec::new();
    for (index, &rank) in ranks.iter().enumerate() {
        let length = run_ends.partition_point(|&end| ranks[end] < rank);
        previous.push(run_ends[..length].last().copied());
        match run_ends.get_mut(length) {
            Some(end) => *end = index,
            None => run_ends.push(index),
        }
    }
    std::iter::successors(run_ends.last().copied(), |&index| previous[index]).collect()
}
