//! Settles conflicts in favour of one side.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use crate::limits::MAX_NESTING;
use crate::outline::{Outline, Parent, Row, document_fields, node_fields};
use crate::read::from_json;
use crate::{Conflict, Document, Json, Node, PROJECT_FILE, Placement, Side, SourceFile, TreeDoc};

/// `document` with the conflicts that `is_chosen` picks by index settled as `side` had it.
/// None if that would make a tree too deep, or if a conflict was edited into nonsense.
pub fn settle(document: &Document, side: Side, is_chosen: impl Fn(usize) -> bool) -> Option<Document> {
    let mut chosen = Vec::new();
    let mut still_open = Vec::new();
    for (index, conflict) in document.conflicts().iter().enumerate() {
        if is_chosen(index) {
            chosen.push(conflict);
        } else {
            still_open.push(conflict.clone());
        }
    }
    if let Some(Conflict::File { ours, theirs, .. }) = chosen.iter().find(|one| matches!(one, Conflict::File { .. })) {
        return whole_file(document, side.pick(ours, theirs));
    }
    // Deletions come last, so that what the same side moved has left the branch by then.
    chosen.sort_by_key(|conflict| matches!(conflict, Conflict::Deletion { .. }));

    let empty = TreeDoc::default();
    let tree = document.tree().unwrap_or(&empty);
    let mut outline = Outline::of(tree);
    let mut fields = document_fields(document);
    for conflict in chosen {
        settle_one(conflict, side, &mut outline, &mut fields)?;
    }

    // A conflict goes with its node. One about places or the file concerns several nodes, so it stays.
    still_open.retain(|conflict| {
        matches!(conflict, Conflict::Place { .. } | Conflict::File { .. })
            || conflict.node().is_none_or(|id| outline.has(id))
    });
    let mut settled = super::document_like(document, fields)?;
    *settled.conflicts_mut() = still_open;
    if let Document::Tree(settled) = &mut settled {
        settled.editor = tree.editor.clone();
        outline.write_into(settled)?;
    }
    Some(settled)
}

/// `document` without those conflicts that `is_chosen` picks by index, and that [allow it](Conflict::can_be_kept_as_is).
pub fn keep_as_is(document: &Document, is_chosen: impl Fn(usize) -> bool) -> Document {
    let mut kept = document.clone();
    let conflicts = document.conflicts().iter().enumerate();
    let still_open = conflicts.filter(|&(index, conflict)| !(is_chosen(index) && conflict.can_be_kept_as_is()));
    *kept.conflicts_mut() = still_open.map(|(_, conflict)| conflict.clone()).collect();
    kept
}

/// Reads a side's copy of the file as any file is read, since it may have been edited by hand.
fn whole_file(model: &Document, json: &Json) -> Option<Document> {
    let path = match model {
        Document::Project(_) => PROJECT_FILE,
        Document::Nodes(_) => "a.nodes.json",
        Document::Tree(_) => "a.tree.json",
        Document::Scenario(_) => "a.scenario.json",
    };
    SourceFile::parse(path, crate::to_text(json).as_bytes()).document().ok().cloned()
}

fn settle_one<'a>(
    conflict: &'a Conflict,
    side: Side,
    outline: &mut Outline<'a>,
    document_fields: &mut Json,
) -> Option<()> {
    match conflict {
        Conflict::Value { node: None, field, ours, theirs } => {
            set_field(document_fields, field, side.pick(ours, theirs).as_ref());
        }
        Conflict::Value { node: Some(id), field, ours, theirs } => {
            if let Some(row) = outline.rows.get_mut(id.as_str()) {
                let mut fields = node_fields(&row.node);
                set_field(&mut fields, field, side.pick(ours, theirs).as_ref());
                row.node = Cow::Owned(Node { id: id.clone(), ..from_json(fields)? });
            }
        }
        Conflict::Order { node, ours, theirs } => outline.reorder(node, side.pick(ours, theirs)),
        Conflict::Place { ours, theirs, wrappers, .. } => {
            outline.place_all(side.pick(ours, theirs));
            let emptied =
                wrappers.iter().map(String::as_str).filter(|id| outline.children(Parent::Node(id)).is_empty());
            outline.delete(&emptied.collect());
        }
        Conflict::Deletion { deleted_by, nodes, .. } if *deleted_by == side => {
            outline.delete(&nodes.iter().map(String::as_str).collect());
        }
        Conflict::Deletion { kept, copies, .. } => {
            for copy in copies {
                outline.disconnect(copy);
            }
            outline.place_all(kept);
        }
        Conflict::Children { node, ours, theirs } => outline.replace_children(node, side.pick(ours, theirs)),
        Conflict::File { .. } => {}
    }
    Some(())
}

/// Sets the value at the end of `field`, or with none, removes it.
fn set_field(json: &mut Json, field: &[String], value: Option<&Json>) {
    let Some((name, rest)) = field.split_first() else { return };
    let Some(object) = json.as_object_mut() else { return };
    match (rest, value) {
        ([], None) => {
            object.shift_remove(name);
        }
        ([], Some(value)) => {
            object.insert(name.clone(), value.clone());
        }
        (_, None) => {
            if let Some(inner) = object.get_mut(name) {
                set_field(inner, rest, None);
            }
        }
        (_, Some(_)) => {
            if rest.len() < MAX_NESTING {
                set_field(object.entry(name).or_insert(Json::Object(Default::default())), rest, value);
            }
        }
    }
}

impl<'a> Outline<'a> {
    /// The children that `order` doesn't name stay where they are.
    fn reorder(&mut self, parent: &'a str, order: &'a [String]) {
        let parent = Parent::Node(parent);
        let wanted: indexmap::IndexSet<&str> =
            order.iter().map(String::as_str).filter(|id| self.parent(id) == Some(parent)).collect();
        let places = self.child_lists.entry(parent).or_default().iter_mut().filter(|id| wanted.contains(*id));
        for (place, id) in places.zip(&wanted) {
            *place = id;
        }
    }

    /// Moves a node under `parent`: first, or `after` a sibling, or last if that sibling isn't there.
    fn move_node(&mut self, id: &'a str, parent: Parent<'a>, after: Option<&str>) {
        let Some(row) = self.rows.get_mut(id) else { return };
        let old_parent = std::mem::replace(&mut row.parent, parent);
        self.child_lists.entry(old_parent).or_default().retain(|other| *other != id);
        let siblings = self.child_lists.entry(parent).or_default();
        let index = match after {
            None => 0,
            Some(after) => siblings.iter().position(|other| *other == after).map_or(siblings.len(), |index| index + 1),
        };
        siblings.insert(index, id);
    }

    /// Whether `parent` is in the tree, and isn't the node `id` or below it.
    fn can_hang(&self, id: &str, parent: Option<&'a str>) -> bool {
        let mut ancestors = std::iter::successors(parent, |id| self.parent(id)?.id());
        ancestors.all(|ancestor| ancestor != id && self.has(ancestor))
    }

    fn disconnect(&mut self, id: &'a str) {
        self.move_node(id, Parent::Loose, None);
    }

    /// All are disconnected first, since one move may need another to be out of its way. A node whose move can't be
    /// made stays unconnected.
    fn place_all(&mut self, placements: &'a [Placement]) {
        for placement in placements {
            self.disconnect(&placement.node);
        }
        for Placement { node, parent, after, .. } in placements.iter().filter(|placement| !placement.loose) {
            if !self.has(node) || !self.can_hang(node, parent.as_deref()) {
                continue;
            }
            let parent = parent.as_deref().map_or(Parent::Root, Parent::Node);
            if parent == Parent::Root
                && let &[old_root] = self.children(Parent::Root)
            {
                self.disconnect(old_root);
            }
            self.move_node(node, parent, after.as_deref());
        }
    }

    /// The children that it had besides become unconnected, or go if all their own have left them.
    fn replace_children(&mut self, parent: &'a str, children: &'a [Arc<Node>]) {
        let former = self.children(Parent::Node(parent)).to_vec();
        let parents: Vec<_> = former.iter().copied().filter(|id| !self.children(Parent::Node(id)).is_empty()).collect();
        for id in former {
            self.disconnect(id);
        }
        self.adopt(parent, children);
        let is_emptied =
            |id: &&'a str| self.parent(id) == Some(Parent::Loose) && self.children(Parent::Node(id)).is_empty();
        let emptied = parents.into_iter().filter(is_emptied).collect();
        self.delete(&emptied);
    }

    /// Moves each of `children` under `parent`. One that the tree lacks is added, and adopts its own.
    fn adopt(&mut self, parent: &'a str, children: &'a [Arc<Node>]) {
        let mut after = None;
        for child in children {
            let id = child.id.as_str();
            if id.is_empty() || !self.can_hang(id, Some(parent)) {
                continue;
            }
            let is_missing = !self.has(id);
            self.rows.entry(id).or_insert(Row { node: Cow::Borrowed(child), parent: Parent::Loose });
            self.move_node(id, Parent::Node(parent), after);
            after = Some(id);
            if is_missing {
                self.adopt(id, &child.children);
            }
        }
    }

    /// Whatever else hangs from these nodes is disconnected.
    fn delete(&mut self, ids: &HashSet<&'a str>) {
        let parents: HashSet<Parent> = ids.iter().filter_map(|id| self.parent(id)).collect();
        for parent in parents {
            self.child_lists.entry(parent).or_default().retain(|id| !ids.contains(id));
        }
        let mut orphans: Vec<&str> =
            ids.iter().filter_map(|id| self.child_lists.remove(&Parent::Node(id))).flatten().collect();
        orphans.sort_unstable();
        for orphan in orphans {
            self.disconnect(orphan);
        }
        for id in ids {
            self.rows.swap_remove(id);
        }
    }
}
