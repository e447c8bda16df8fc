//! What differs between two versions of a file, in terms of its nodes.

use std::collections::{HashMap, HashSet};

use crate::merge::around_nodes;
use crate::outline::{Holder, Outline, fields, has_same_fields, same};
use crate::{Document, Json, TreeDoc};

/// One difference. Nodes are given by id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// A new branch, and its parent.
    Added(String, Option<String>),
    /// A branch that is gone, and the parent that it had.
    Removed(String, Option<String>),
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
    edits(None, &mut Vec::new(), [Some(&around_nodes(old)), Some(&around_nodes(new))], &mut changes);
    if let Some((old, new)) = old.tree().zip(new.tree()) {
        nodes(&Outline::of(old), &Outline::of(new), new, &mut changes);
        changes.extend((!has_same_layout(old, new)).then_some(Change::Layout));
    }
    changes
}

fn has_same_layout(old: &TreeDoc, new: &TreeDoc) -> bool {
    let places: HashMap<_, _> = old.editor.loose.iter().map(|loose| (&loose.node.id, loose.at)).collect();
    let (old, new) = (&old.editor, &new.editor);
    (&old.offsets, &old.folded, &old.notes, &old.unknown) == (&new.offsets, &new.folded, &new.notes, &new.unknown)
        && new.loose.iter().all(|loose| places.get(&loose.node.id).is_none_or(|at| *at == loose.at))
}

fn edits(node: Option<&str>, field: &mut Vec<String>, [old, new]: [Option<&Json>; 2], changes: &mut Vec<Change>) {
    if same(old, new) {
        return;
    }
    let is_opened = |json: &Option<&Json>| json.map_or(field.len() == 1, Json::is_object);
    if ![old, new].iter().all(is_opened) || (node.is_some() && field.len() == 2) {
        let (node, field) = (node.map(str::to_owned), field.clone());
        return changes.push(Change::Edited { node, field, old: old.cloned(), new: new.cloned() });
    }
    let names = [new, old].into_iter().flatten().filter_map(Json::as_object).flat_map(|object| object.keys());
    for name in names.collect::<indexmap::IndexSet<_>>() {
        field.push(name.clone());
        edits(node, field, [old, new].map(|json| json?.get(name)), changes);
        field.pop();
    }
}

fn nodes(old: &Outline, new: &Outline, tree: &TreeDoc, changes: &mut Vec<Change>) {
    let owned = |id: Option<&str>| id.map(str::to_owned);
    for node in tree.nodes() {
        let (id, holder) = (node.id.as_str(), new.holder(&node.id));
        let parent = holder.and_then(Holder::id);
        let Some(was) = old.node(id) else {
            changes.extend(
                parent.is_none_or(|it| old.node(it).is_some()).then(|| Change::Added(id.to_owned(), owned(parent))),
            );
            continue;
        };
        changes.extend(holder.filter(|it| Some(*it) != old.holder(id)).map(|holder| match holder {
            Holder::Root => Change::MadeRoot(id.to_owned()),
            Holder::Loose => Change::Disconnected(id.to_owned()),
            Holder::Node(parent) => Change::Moved(id.to_owned(), parent.to_owned()),
        }));
        if !has_same_fields(was, node) {
            edits(Some(id), &mut Vec::new(), [Some(&fields(was)), Some(&fields(node))], changes);
        }
        reorders(old.list(Holder::Node(id)), new.list(Holder::Node(id)), changes);
    }
    for (&id, (_, holder)) in old.nodes.iter().filter(|(id, _)| new.node(id).is_none()) {
        changes.extend(
            holder
                .id()
                .is_none_or(|it| new.node(it).is_some())
                .then(|| Change::Removed(id.to_owned(), owned(holder.id()))),
        );
    }
}

/// The fewest moves that explain the new order: all but a longest run of children that kept theirs.
fn reorders(old: &[&str], new: &[&str], changes: &mut Vec<Change>) {
    if old == new {
        return;
    }
    let ranks: HashMap<&str, usize> = old.iter().copied().zip(0..).collect();
    let kept: Vec<&str> = new.iter().copied().filter(|id| ranks.contains_key(id)).collect();
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (index, id) in kept.iter().enumerate() {
        let length = ends.partition_point(|&end| ranks[kept[end]] < ranks[id]);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        ends.splice(length..(length + 1).min(ends.len()), [index]);
    }
    let steady: HashSet<usize> = std::iter::successors(ends.last().copied(), |&index| before[index]).collect();
    for (index, id) in kept.iter().enumerate().filter(|(index, _)| !steady.contains(index)) {
        changes.push(match kept.get(index + 1) {
            Some(next) if ranks[next] < ranks[id] || index == 0 => {
                Change::MovedAbove((*id).to_owned(), (*next).to_owned())
            }
            _ => Change::MovedBelow((*id).to_owned(), kept[index - 1].to_owned()),
        });
    }
}
