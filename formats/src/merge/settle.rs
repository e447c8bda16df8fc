//! Settles conflicts in favour of one side.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::outline::{Holder, Outline, fields, shell};
use crate::read::from_json;
use crate::{Conflict, Document, Json, Placement, Side, TreeDoc};

/// `document` with the conflicts that `is_chosen` picks by index settled as `side` had it.
/// None if that would make a tree too deep, or if a conflict was edited into nonsense.
pub fn settle(document: &Document, side: Side, is_chosen: impl Fn(usize) -> bool) -> Option<Document> {
    let (chosen, mut open): (Vec<_>, Vec<_>) =
        document.conflicts().iter().enumerate().partition(|(index, _)| is_chosen(*index));
    let empty = TreeDoc::default();
    let tree = document.tree().unwrap_or(&empty);
    let (mut outline, mut json) = (Outline::of(tree), super::around_nodes(document));
    // Deletions come last, so that what the same side moved has left the branch by then.
    let (deletions, others): (Vec<_>, Vec<_>) =
        chosen.into_iter().map(|it| it.1).partition(|it| matches!(it, Conflict::Deletion { .. }));
    for conflict in others.into_iter().chain(deletions) {
        match conflict {
            Conflict::Value { node: None, field, ours, theirs } => {
                put(&mut json, field, pick(side, ours, theirs).as_ref())
            }
            Conflict::Value { node: Some(id), field, ours, theirs } => {
                let Some((node, _)) = outline.nodes.get_mut(id.as_str()) else { continue };
                let mut json = fields(node);
                put(&mut json, field, pick(side, ours, theirs).as_ref());
                *node = Cow::Owned(crate::Node { id: id.clone(), ..from_json(json)? });
            }
            Conflict::Order { node, ours, theirs } => outline.reorder(node, pick(side, ours, theirs)),
            Conflict::Place { ours, theirs, wrappers, .. } => {
                outline.place_all(pick(side, ours, theirs));
                let empty = wrappers.iter().map(String::as_str).filter(|id| outline.list(Holder::Node(id)).is_empty());
                outline.delete(&empty.collect());
            }
            Conflict::Deletion { deleted_by, nodes, .. } if *deleted_by == side => {
                outline.delete(&nodes.iter().map(String::as_str).collect())
            }
            Conflict::Deletion { kept, .. } => outline.place_all(kept),
        }
    }
    open.retain(|(_, conflict)| {
        matches!(conflict, Conflict::Place { .. }) || conflict.node().is_none_or(|id| outline.node(id).is_some())
    });
    let mut settled = super::like(document, json)?;
    *settled.conflicts_mut() = open.into_iter().map(|(_, conflict)| conflict.clone()).collect();
    if let Document::Tree(settled) = &mut settled {
        *settled = TreeDoc { editor: tree.editor.clone(), ..shell(settled) };
        outline.fill(settled)?;
    }
    Some(settled)
}

fn pick<T>(side: Side, ours: T, theirs: T) -> T {
    if side == Side::Ours { ours } else { theirs }
}

fn put(json: &mut Json, field: &[String], value: Option<&Json>) {
    let (Some((name, rest)), Some(object)) = (field.split_first(), json.as_object_mut()) else { return };
    match (rest, value) {
        ([], None) => drop(object.shift_remove(name)),
        ([], Some(value)) => drop(object.insert(name.clone(), value.clone())),
        (_, None) => object.get_mut(name).into_iter().for_each(|inner| put(inner, rest, None)),
        _ if rest.len() < crate::limits::MAX_NESTING => {
            put(object.entry(name).or_insert(Json::Object(Default::default())), rest, value)
        }
        _ => {}
    }
}

impl<'a> Outline<'a> {
    fn reorder(&mut self, parent: &'a str, order: &'a [String]) {
        let present = order.iter().map(String::as_str).filter(|id| self.holder(id) == Some(Holder::Node(parent)));
        let wanted: indexmap::IndexSet<&str> = present.collect();
        let slots = self.lists.entry(Holder::Node(parent)).or_default().iter_mut().filter(|id| wanted.contains(*id));
        slots.zip(&wanted).for_each(|(slot, id)| *slot = id);
    }

    fn hang(&mut self, id: &'a str, holder: Holder<'a>, after: Option<&str>) {
        let Some(old) = self.nodes.get_mut(id).map(|(_, old)| std::mem::replace(old, holder)) else { return };
        self.lists.entry(old).or_default().retain(|other| *other != id);
        let list = self.lists.entry(holder).or_default();
        let index =
            after.map_or(0, |after| list.iter().position(|other| *other == after).map_or(list.len(), |at| at + 1));
        list.insert(index, id);
    }

    /// All come loose first, since one move may need another to be out of its way. One that can't be made stays loose.
    fn place_all(&mut self, placements: &'a [Placement]) {
        placements.iter().for_each(|placement| self.hang(&placement.node, Holder::Loose, None));
        for Placement { node, parent, after, .. } in placements.iter().filter(|it| !it.loose) {
            let mut above = std::iter::successors(parent.as_deref(), |id| self.holder(id)?.id());
            if above.any(|id| id == node || self.node(id).is_none()) || self.node(node).is_none() {
                continue;
            }
            if let (None, &[root]) = (parent, self.list(Holder::Root)) {
                self.hang(root, Holder::Loose, None);
            }
            self.hang(node, parent.as_deref().map_or(Holder::Root, Holder::Node), after.as_deref());
        }
    }

    /// Whatever else hangs from these nodes comes loose.
    fn delete(&mut self, ids: &HashSet<&'a str>) {
        let holders: HashSet<Holder> = ids.iter().filter_map(|id| self.holder(id)).collect();
        holders.into_iter().for_each(|holder| self.lists.entry(holder).or_default().retain(|id| !ids.contains(id)));
        let mut orphans: Vec<&str> =
            ids.iter().filter_map(|id| self.lists.remove(&Holder::Node(id))).flatten().collect();
        orphans.sort_unstable();
        orphans.into_iter().for_each(|orphan| self.hang(orphan, Holder::Loose, None));
        ids.iter().for_each(|id| drop(self.nodes.swap_remove(id)));
    }
}
