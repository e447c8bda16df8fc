//! Finds the edits that a merge by node id would keep in the letter, and lose in their meaning.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::versions::Versions;
use crate::outline::{Outline, Parent, has_same_fields, is_call};
use crate::{Conflict, Node, Side};

pub(super) struct Review<'r, 'a> {
    pub outlines: Versions<&'r Outline<'a>>,
    pub merged: &'r Outline<'a>,
}

impl<'r, 'a> Review<'r, 'a> {
    fn outline(&self, side: Side) -> &'r Outline<'a> {
        side.pick(self.outlines.ours, self.outlines.theirs)
    }

    /// The parents whose children the two sides disagree on, beyond the conflicts that are `known`.
    pub fn disputed_parents(
        &self,
        known: &[Conflict],
        has_fixed_places: impl Fn(&Node) -> bool,
    ) -> IndexSet<Parent<'a>> {
        let mut disputed = IndexSet::new();
        for side in [Side::Ours, Side::Theirs] {
            disputed.extend(self.emptied_places(side));
            disputed
                .extend(self.merged.rows.keys().map(|id| Parent::Node(id)).filter(|&id| self.is_regrouped(side, id)));
        }
        for (&id, row) in &self.merged.rows {
            let had_fixed_places = self.outlines.base.node(id).is_none_or(&has_fixed_places);
            if has_fixed_places(&row.node) && self.has_shifted_places(id, had_fixed_places) {
                disputed.insert(Parent::Node(id));
            }
        }
        // Settling one of these decides the children too.
        for conflict in known {
            match conflict {
                Conflict::Order { node, .. } => disputed.retain(|parent| parent.id() != Some(node)),
                Conflict::Place { node, wrappers, .. } if wrappers.len() == 2 => {
                    disputed.retain(|&parent| Some(parent) != self.outlines.base.parent(node));
                }
                _ => {}
            }
        }
        disputed
    }

    /// The conflict about the children of `parent`. None unless both sides have that as the same kind of node.
    pub fn conflict_about(&self, parent: Parent<'a>) -> Option<Conflict> {
        let id = parent.id().filter(|id| self.merged.has(id))?;
        let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| self.outline(side).node(id));
        let [ours, theirs] = [ours?, theirs?];
        let children = |node: &Node| node.children.iter().map(|child| self.as_far_as_missing(child)).collect();
        (ours.kind == theirs.kind).then(|| Conflict::Children {
            node: id.to_owned(),
            ours: children(ours),
            theirs: children(theirs),
        })
    }

    /// A branch, less the children of each node that the merged tree has anyway.
    fn as_far_as_missing(&self, node: &Node) -> Arc<Node> {
        let needed = node.children.iter().filter(|_| !self.merged.has(&node.id));
        Arc::new(Node { children: needed.map(|child| self.as_far_as_missing(child)).collect(), ..node.clone() })
    }

    /// Whether a node whose children each have their own meaning, such as "then" and "else", has one out of place.
    fn has_shifted_places(&self, id: &'a str, had_fixed_places: bool) -> bool {
        if !(self.outlines.ours.has(id) && self.outlines.theirs.has(id)) {
            return false;
        }
        let Versions { base, ours, theirs } = self.outlines.map(|outline| outline.children(Parent::Node(id)));
        let merged = self.merged.children(Parent::Node(id));
        if !had_fixed_places {
            return ours != theirs;
        }
        if ours == base || theirs == base || ours == theirs {
            return false;
        }
        (0..ours.len().max(theirs.len()).max(merged.len())).any(|place| {
            let [base, ours, theirs, merged] = [base, ours, theirs, merged].map(|list| list.get(place));
            let are_rivals = ours != base && theirs != base && ours != theirs;
            are_rivals || merged != if ours == base { theirs } else { ours }
        })
    }

    /// The parents from which `side` has taken a node that lives on in another form, while the other side changed it.
    /// The node may have moved to a file of its own, or have left its children in its place.
    fn emptied_places(&self, side: Side) -> Vec<Parent<'a>> {
        let base = self.outlines.base;
        let own = self.outline(side);
        let other = self.outline(side.other());
        let is_new_call = |node: &Node| is_call(node) && base.node(&node.id).is_none_or(|old| old.kind != node.kind);
        let has_new_calls = own.rows.values().any(|row| is_new_call(&row.node));
        let mut parents = Vec::new();
        for (&id, row) in &base.rows {
            let is_top_of_removal = !own.has(id) && row.parent.id().is_none_or(|parent| own.has(parent));
            // A branch that is back in the result has its own conflict.
            if !is_top_of_removal || self.merged.has(id) || row.parent == Parent::Loose {
                continue;
            }
            // The call may have taken the place of the branch, or the id of its top.
            let has_extracted = has_new_calls
                && (stand_ins(base, own, id)
                    .into_iter()
                    .filter_map(|id| own.node(id))
                    .any(|new| new.descendants().any(is_new_call))
                    || row.parent.id().and_then(|parent| own.node(parent)).is_some_and(is_new_call));
            let has_left_children = row.node.descendants().any(|below| own.parent(&below.id) == Some(row.parent));
            let is_reranked = (has_extracted || has_left_children) && has_changed_rank(base, other, id);
            if is_reranked || (has_extracted && self.has_lost_nodes_to(side.other(), &row.node)) {
                parents.push(row.parent);
            }
        }
        parents
    }

    /// Whether `side` has taken a node out of the base's `branch`, or deleted it all, and the other side still meant
    /// to have that node.
    fn has_lost_nodes_to(&self, side: Side, branch: &Node) -> bool {
        let base = self.outlines.base;
        let taker = self.outline(side);
        // If both have put the same in its place, they agree.
        let parent = base.parent(&branch.id).unwrap_or(Parent::Root);
        let do_agree = !taker.has(&branch.id) && taker.children(parent) == self.outline(side.other()).children(parent);
        let is_as_before = |node: &Node| {
            taker.parent(&node.id) == base.parent(&node.id)
                && taker.node(&node.id).is_some_and(|new| has_same_fields(new, node))
        };
        !do_agree && !branch.descendants().all(is_as_before)
    }

    /// Whether the other side has grouped some children of `parent`, and so undone an order that `side` gave them.
    fn is_regrouped(&self, side: Side, parent: Parent<'a>) -> bool {
        let own = self.outline(side);
        let before = self.outlines.base.children(parent);
        if own.children(parent) == before {
            return false;
        }
        // Each child's rank in the result, with the other side's new parents seen through.
        let mut ranks = HashMap::new();
        let mut grouped = HashSet::new();
        for &child in self.merged.children(parent) {
            let mut members = Vec::new();
            let mut below = vec![child];
            while let Some(id) = below.pop() {
                if own.has(id) {
                    ranks.insert(id, ranks.len());
                    members.extend((own.parent(id) == Some(parent)).then_some(id));
                } else {
                    below.extend(self.merged.children(Parent::Node(id)).iter().rev());
                }
            }
            if members.len() > 1 {
                grouped.extend(members);
            }
        }
        let old_ranks = ranks_of(before);
        let wanted: Vec<_> = own.children(parent).iter().filter(|id| ranks.contains_key(*id)).collect();
        wanted.windows(2).any(|pair| {
            let (first, second) = (*pair[0], *pair[1]);
            let was_so_before = old_ranks.get(first).zip(old_ranks.get(second)).is_some_and(|(a, b)| a < b);
            (grouped.contains(first) || grouped.contains(second)) && !was_so_before && ranks[first] > ranks[second]
        })
    }
}

/// The new nodes that `side` has where the base has the node `id`, which `side` has removed.
pub(super) fn stand_ins<'a>(base: &Outline<'a>, side: &Outline<'a>, id: &str) -> Vec<&'a str> {
    let Some(parent) = base.parent(id).filter(|&parent| parent != Parent::Loose) else { return Vec::new() };
    let earlier = base.children(parent).iter().take_while(|&&sibling| sibling != id);
    let leader = earlier.filter(|sibling| side.parent(sibling) == Some(parent)).last();
    let siblings = side.children(parent);
    let start = siblings.iter().position(|sibling| Some(sibling) == leader).map_or(0, |index| index + 1);
    siblings[start..].iter().copied().take_while(|sibling| !base.has(sibling)).collect()
}

fn ranks_of<'a>(list: &[&'a str]) -> HashMap<&'a str, usize> {
    list.iter().copied().zip(0..).collect()
}

/// Whether `side` has the node `id` on the other side of one of its siblings than `base` has.
fn has_changed_rank<'a>(base: &Outline<'a>, side: &Outline<'a>, id: &'a str) -> bool {
    let Some(parent) = base.parent(id).filter(|&parent| side.parent(id) == Some(parent)) else { return false };
    let before = |outline: &Outline<'a>, other: &Outline<'a>| -> HashSet<&str> {
        let earlier = outline.children(parent).iter().copied().take_while(|&sibling| sibling != id);
        earlier.filter(|sibling| other.parent(sibling) == Some(parent)).collect()
    };
    base.children(parent) != side.children(parent) && before(base, side) != before(side, base)
}
