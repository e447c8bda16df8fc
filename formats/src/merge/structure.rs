//! Merges which nodes there are, what each hangs from, and in what order.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::lists::{self, Wrappers};
use super::side_effects::stand_ins;
use super::values;
use super::versions::{Sides, Versions};
use crate::outline::{Outline, Parent, Row, has_same_fields, is_call, node_fields};
use crate::read::from_json;
use crate::{Conflict, Node, Placement, Side};

/// None if a node's merged fields aren't a node.
pub(super) fn merge<'a>(outlines: Versions<&Outline<'a>>, conflicts: &mut Vec<Conflict>) -> Option<Outline<'a>> {
    let Versions { base, ours, theirs } = outlines;
    let mut merge = StructureMerge {
        base,
        ours,
        theirs,
        predecessors: Sides { ours: ours.predecessors(), theirs: theirs.predecessors() },
        merged: Outline::default(),
        conflicts,
        restored_tops: HashSet::new(),
    };
    merge.take_nodes()?;
    merge.follow_branch_arguments(Side::Ours)?;
    merge.follow_branch_arguments(Side::Theirs)?;
    merge.restore_changed_branches(Side::Ours);
    merge.restore_changed_branches(Side::Theirs);
    merge.break_cycles();
    merge.keep_one_root();
    merge.order_children();
    Some(merge.merged)
}

struct StructureMerge<'a, 'm> {
    base: &'m Outline<'a>,
    ours: &'m Outline<'a>,
    theirs: &'m Outline<'a>,
    predecessors: Sides<HashMap<&'a str, &'a str>>,
    /// It has no child lists until the last step.
    merged: Outline<'a>,
    conflicts: &'m mut Vec<Conflict>,
    /// The tops of the branches that are kept although a side deleted them.
    restored_tops: HashSet<&'a str>,
}

impl<'a, 'm> StructureMerge<'a, 'm> {
    fn outline(&self, side: Side) -> &'m Outline<'a> {
        side.pick(self.ours, self.theirs)
    }

    fn placements(&self, side: Side, ids: &[&str]) -> Vec<Placement> {
        let predecessors = side.pick(&self.predecessors.ours, &self.predecessors.theirs);
        ids.iter().filter_map(|id| self.outline(side).placement(id, predecessors)).collect()
    }

    fn add_place_conflict(&mut self, node: &str, moved: Sides<&[&str]>, wrappers: Vec<String>) {
        let ours = self.placements(Side::Ours, moved.ours);
        let theirs = self.placements(Side::Theirs, moved.theirs);
        self.conflicts.push(Conflict::Place { node: node.to_owned(), ours, theirs, wrappers });
    }

    /// Takes every node that neither side has deleted.
    fn take_nodes(&mut self) -> Option<()> {
        for (&id, our_row) in &self.ours.rows {
            if let Some(their_row) = self.theirs.rows.get(id) {
                let node = self.merge_fields(id, our_row, their_row)?;
                let parent = self.merge_parents(id, our_row.parent, their_row.parent);
                self.merged.rows.insert(id, Row { node, parent });
            } else if !self.base.has(id) {
                self.merged.rows.insert(id, our_row.clone());
            }
        }
        for (&id, their_row) in &self.theirs.rows {
            if !self.base.has(id) && !self.ours.has(id) {
                self.merged.rows.insert(id, their_row.clone());
            }
        }
        Some(())
    }

    fn merge_fields(&mut self, id: &str, ours: &Row<'a>, theirs: &Row<'a>) -> Option<Cow<'a, Node>> {
        if has_same_fields(&ours.node, &theirs.node) {
            return Some(ours.node.clone());
        }
        let nodes = Versions { base: self.base.node(id), ours: Some(&ours.node), theirs: Some(&theirs.node) };
        let fields = values::merge(Some(id), &nodes.map(|node| node.map(node_fields)), self.conflicts)?;
        from_json(fields).map(Cow::Owned)
    }

    fn merge_parents(&mut self, id: &'a str, ours: Parent<'a>, theirs: Parent<'a>) -> Parent<'a> {
        let base = self.base.parent(id);
        if base == Some(ours) {
            return theirs;
        }
        if ours != theirs && base != Some(theirs) {
            let new_parents = [ours, theirs].into_iter().filter_map(Parent::id).filter(|id| !self.base.has(id));
            let wrappers = new_parents.map(str::to_owned).collect();
            self.add_place_conflict(id, Sides { ours: &[id], theirs: &[id] }, wrappers);
        }
        ours
    }

    /// A node's `branch` is for its parent to read, as a weight is. So where `mover` has wrapped a node, the other
    /// side's edit of that goes to the wrapper. Any other move is a conflict with such an edit.
    fn follow_branch_arguments(&mut self, mover: Side) -> Option<()> {
        let base = self.base;
        let moved = self.outline(mover);
        let edited = self.outline(mover.other());
        for (&id, old) in &base.rows {
            let (Some(mover_row), Some(editor_row)) = (moved.rows.get(id), edited.rows.get(id)) else { continue };
            if mover_row.parent == old.parent
                || editor_row.parent != old.parent
                || editor_row.node.branch == old.node.branch
            {
                continue;
            }
            let wrapper = self.wrappers(moved, old.parent).into_iter().find(|&(_, inner)| inner == id);
            let Some((wrapper, _)) = wrapper.filter(|(wrapper, _)| !edited.has(wrapper)) else {
                self.add_place_conflict(id, Sides { ours: &[id], theirs: &[id] }, Vec::new());
                continue;
            };
            self.conflicts.retain(|conflict| {
                !matches!(conflict, Conflict::Value { node: Some(node), field, .. } if node == id && field[0] == "branch")
            });
            self.merged.rows[id].node.to_mut().branch.clone_from(&mover_row.node.branch);
            let as_moved = moved.node(wrapper)?;
            let with_branch_of =
                |node: &Node| Some(node_fields(&Node { branch: node.branch.clone(), ..as_moved.clone() }));
            let [ours, theirs] = mover.pick([as_moved, &editor_row.node], [&editor_row.node, as_moved]);
            let versions = Versions { base: &*old.node, ours, theirs }.map(with_branch_of);
            self.merged.rows[wrapper].node =
                Cow::Owned(from_json(values::merge(Some(wrapper), &versions, self.conflicts)?)?);
        }
        Some(())
    }

    fn is_changed_in(&self, side: &Outline<'a>, id: &'a str) -> bool {
        // Moving children out of a node doesn't conflict with its deletion.
        let mut old_children = self.base.children(Parent::Node(id)).iter();
        let has_only_lost_children =
            side.children(Parent::Node(id)).iter().all(|child| old_children.any(|old| old == child));
        side.parent(id) != self.base.parent(id)
            || !has_only_lost_children
            || side.node(id).zip(self.base.node(id)).is_some_and(|(new, old)| !has_same_fields(new, old))
    }

    /// The nodes that one side deleted and the other still has, by the top of their branch.
    fn deleted_branches(&self, deleted_by: Side) -> IndexMap<&'a str, Vec<&'a str>> {
        let mut top_of = HashMap::new();
        let mut branches: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for (&id, row) in &self.outline(deleted_by.other()).rows {
            if self.base.has(id) && !self.outline(deleted_by).has(id) {
                // Parents come first, so a deleted parent's top is known by now.
                let top = row.parent.id().and_then(|parent| top_of.get(parent)).copied().unwrap_or(id);
                top_of.insert(id, top);
                branches.entry(top).or_default().push(id);
            }
        }
        branches
    }

    /// Brings back, whole, each branch that one side deleted and the other changed.
    fn restore_changed_branches(&mut self, deleted_by: Side) {
        let keeper = self.outline(deleted_by.other());
        for (top, members) in self.deleted_branches(deleted_by) {
            if !members.iter().any(|id| self.is_changed_in(keeper, id)) {
                continue;
            }
            // What the deleting side's edits have displaced: the branch itself as the root, and children moved out.
            let mut displaced = Vec::new();
            if keeper.parent(top) == Some(Parent::Root) {
                displaced.push(top);
            }
            for &child in members.iter().flat_map(|&id| keeper.children(Parent::Node(id))) {
                if self.merged.has(child) && self.merged.parent(child) != keeper.parent(child) {
                    displaced.push(child);
                }
            }
            let kept = self.placements(deleted_by.other(), &displaced);
            self.merged.rows.extend(members.iter().map(|&id| (id, keeper.rows[id].clone())));
            self.restored_tops.insert(top);
            // A new parent that holds nothing else goes with the branch.
            let above = std::iter::successors(Some(top), |&id| keeper.parent(id)?.id()).skip(1);
            let is_wrapper = |&id: &&'a str| {
                !self.base.has(id) && !self.outline(deleted_by).has(id) && keeper.children(Parent::Node(id)).len() == 1
            };
            let nodes = members.into_iter().chain(above.take_while(is_wrapper)).map(str::to_owned).collect();
            let copies = self.copies_of(top, deleted_by);
            self.conflicts.push(Conflict::Deletion { node: top.to_owned(), deleted_by, nodes, kept, copies });
        }
    }

    /// What runs the branch at `top` in another form, if `side` has extracted or inlined it.
    fn copies_of(&self, top: &str, side: Side) -> Vec<String> {
        let own = self.outline(side);
        let other = self.outline(side.other());
        let was_call = self.base.node(top).is_some_and(is_call);
        let new_nodes = stand_ins(self.base, own, top).into_iter().filter(|id| !other.has(id));
        new_nodes.filter(|id| was_call || own.node(id).is_some_and(is_call)).map(str::to_owned).collect()
    }

    /// Each side's moves make a tree, but together they can hang two nodes from each other.
    fn break_cycles(&mut self) {
        let mut outside_cycles: HashSet<&str> = HashSet::new();
        for start in self.merged.rows.keys().copied().collect::<Vec<_>>() {
            let mut path_upwards = IndexSet::new();
            let mut next = Some(start);
            while let Some(id) = next.filter(|id| !outside_cycles.contains(id)) {
                let (index, is_new) = path_upwards.insert_full(id);
                if is_new {
                    next = self.merged.parent(id).and_then(Parent::id);
                } else {
                    self.break_cycle(&path_upwards[index..].iter().copied().collect::<Vec<_>>());
                    path_upwards.clear();
                    next = Some(start);
                }
            }
            outside_cycles.extend(path_upwards);
        }
    }

    /// Puts one of its nodes back where we have it, or else disconnects one.
    fn break_cycle(&mut self, cycle: &[&'a str]) {
        let back_to_ours = cycle.iter().find_map(|&id| Some((id, self.our_other_parent(id)?)));
        let (id, parent) = back_to_ours.unwrap_or((cycle[0], Parent::Loose));
        self.merged.rows[id].parent = parent;
        let mut moved: Vec<_> =
            cycle.iter().copied().filter(|id| self.ours.parent(id) != self.theirs.parent(id)).collect();
        moved.sort_unstable();
        self.add_place_conflict(id, Sides { ours: &moved, theirs: &moved }, Vec::new());
    }

    /// A node's parent on our side, if that is in the result and isn't its parent there.
    fn our_other_parent(&self, id: &str) -> Option<Parent<'a>> {
        let ours = self.ours.parent(id)?;
        let is_in_result = ours.id().is_none_or(|parent| self.merged.has(parent));
        (is_in_result && self.merged.parent(id) != Some(ours)).then_some(ours)
    }

    /// Prefers a root that neither side deleted, and then ours. The others are disconnected.
    fn keep_one_root(&mut self) {
        let mut roots: Vec<&str> =
            self.merged.rows.iter().filter(|(_, row)| row.parent == Parent::Root).map(|(&id, _)| id).collect();
        roots.sort_by_key(|id| (self.restored_tops.contains(id), self.ours.parent(id) != Some(Parent::Root)));
        let Some((&root, others)) = roots.split_first() else { return };
        for &other in others {
            self.merged.rows[other].parent = Parent::Loose;
            if !self.restored_tops.contains(other) {
                self.add_place_conflict(root, Sides { ours: &[root], theirs: &[other] }, Vec::new());
            }
        }
    }

    /// Each new child of `parent`, with the former child that this side has wrapped in it.
    fn wrappers(&self, side: &Outline<'a>, parent: Parent<'a>) -> Wrappers<&'a str> {
        let mut wrappers = Wrappers::new();
        if self.base.children(parent).is_empty() {
            return wrappers;
        }
        for &child in side.children(parent).iter().filter(|child| !self.base.has(child)) {
            // Searches down through new nodes only.
            let mut below = vec![child];
            while let Some(id) = below.pop() {
                if !self.base.has(id) {
                    below.extend(side.children(Parent::Node(id)).iter().rev());
                } else if self.base.parent(id) == Some(parent) {
                    wrappers.insert(child, id);
                    break;
                }
            }
        }
        wrappers
    }

    fn order_children(&mut self) {
        let parents: IndexSet<Parent> = self.merged.rows.values().map(|row| row.parent).collect();
        let outlines = Versions { base: self.base, ours: self.ours, theirs: self.theirs };
        let mut listed = HashSet::new();
        for parent in parents {
            let wrappers = Sides { ours: self.wrappers(self.ours, parent), theirs: self.wrappers(self.theirs, parent) };
            let stays = |id| self.merged.parent(id) == Some(parent);
            let children = lists::merge(outlines.map(|outline| outline.children(parent)), &wrappers, stays);
            if let (Some(node), Some(orders)) = (parent.id(), children.rival_orders) {
                self.conflicts.push(Conflict::Order {
                    node: node.to_owned(),
                    ours: orders.ours.into_iter().map(str::to_owned).collect(),
                    theirs: orders.theirs.into_iter().map(str::to_owned).collect(),
                });
            }
            listed.extend(children.items.iter().copied());
            self.merged.child_lists.insert(parent, children.items);
        }
        // Nodes that the merge itself has disconnected are in neither side's list.
        for (&id, row) in &self.merged.rows {
            if !listed.contains(id) {
                self.merged.child_lists.entry(row.parent).or_default().push(id);
            }
        }
    }
}
