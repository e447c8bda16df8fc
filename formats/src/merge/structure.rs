//! Merges which nodes there are, what each hangs from, and in what order.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::lists;
use super::values::Values;
use crate::outline::{Holder, Outline, fields, has_same_fields};
use crate::{Conflict, Node, Placement, Side};

pub(super) struct Structure<'a, 'm> {
    base: &'m Outline<'a>,
    /// Ours, then theirs.
    sides: [&'m Outline<'a>; 2],
    predecessors: [HashMap<&'a str, &'a str>; 2],
    merged: Outline<'a>,
    conflicts: &'m mut Vec<Conflict>,
    /// The tops of the branches that are kept although a side deleted them.
    disputed: HashSet<&'a str>,
}

impl<'a, 'm> Structure<'a, 'm> {
    pub fn merge([base, ours, theirs]: &'m [Outline<'a>; 3], conflicts: &'m mut Vec<Conflict>) -> Option<Outline<'a>> {
        let (sides, merged, disputed) = ([ours, theirs], Outline::default(), HashSet::new());
        let mut this =
            Self { base, sides, predecessors: sides.map(Outline::predecessors), merged, conflicts, disputed };
        this.take_nodes()?;
        [Side::Ours, Side::Theirs].into_iter().for_each(|side| this.dispute_deletions(side));
        this.break_cycles();
        this.keep_one_root();
        this.order();
        Some(this.merged)
    }

    fn placements(&self, side: usize, ids: impl IntoIterator<Item = &'a str>) -> Vec<Placement> {
        ids.into_iter().filter_map(|id| self.sides[side].placement(id, &self.predecessors[side])).collect()
    }

    fn dispute_places(&mut self, node: &str, [ours, theirs]: [&[&'a str]; 2], wrappers: Vec<String>) {
        let (ours, theirs) = (self.placements(0, ours.to_vec()), self.placements(1, theirs.to_vec()));
        self.conflicts.push(Conflict::Place { node: node.to_owned(), ours, theirs, wrappers });
    }

    /// Takes every node that neither side has deleted.
    fn take_nodes(&mut self) -> Option<()> {
        let (base, [ours, theirs]) = (self.base, self.sides);
        for (&id, (our_node, our_holder)) in &ours.nodes {
            let Some((their_node, their_holder)) = theirs.nodes.get(id) else {
                self.merged.nodes.extend(base.node(id).is_none().then(|| (id, (our_node.clone(), *our_holder))));
                continue;
            };
            let node = if has_same_fields(our_node, their_node) {
                our_node.clone()
            } else {
                let versions = [base.node(id), Some(our_node), Some(their_node)].map(|node| node.map(fields));
                let merged = Values { node: Some(id), conflicts: self.conflicts }
                    .merge(&mut Vec::new(), versions.each_ref().map(Option::as_ref));
                Cow::Owned(crate::read::from_json::<Node>(merged?)?)
            };
            let was = base.holder(id);
            if our_holder != their_holder && was != Some(*our_holder) && was != Some(*their_holder) {
                let new_parents = [our_holder, their_holder]
                    .into_iter()
                    .filter_map(|it| it.id().filter(|id| base.node(id).is_none()));
                self.dispute_places(id, [&[id], &[id]], new_parents.map(str::to_owned).collect());
            }
            self.merged.nodes.insert(id, (node, if was == Some(*our_holder) { *their_holder } else { *our_holder }));
        }
        let added = theirs.nodes.iter().filter(|(id, _)| base.node(id).is_none() && ours.node(id).is_none());
        self.merged.nodes.extend(added.map(|(&id, entry)| (id, entry.clone())));
        Some(())
    }

    fn is_changed_in(&self, side: &Outline<'a>, id: &'a str) -> bool {
        let (now, was) = (side.list(Holder::Node(id)), self.base.list(Holder::Node(id)));
        // Taking children out of a node doesn't speak against deleting it.
        let mut earlier = was.iter();
        side.holder(id) != self.base.holder(id)
            || !now.iter().all(|child| earlier.any(|it| it == child))
            || side.node(id).zip(self.base.node(id)).is_some_and(|(now, was)| !has_same_fields(now, was))
    }

    /// Brings back, whole, each branch that one side deleted and the other changed.
    fn dispute_deletions(&mut self, deleted_by: Side) {
        let keeping = usize::from(deleted_by == Side::Ours);
        let (keeper, deleter) = (self.sides[keeping], self.sides[1 - keeping]);
        let (mut top_of, mut branches) = (HashMap::new(), IndexMap::<&str, Vec<&str>>::new());
        // An outline lists parents before their children.
        for (&id, (_, holder)) in
            keeper.nodes.iter().filter(|(id, _)| self.base.node(id).is_some() && deleter.node(id).is_none())
        {
            let top = holder.id().and_then(|parent| top_of.get(parent)).copied().unwrap_or(id);
            top_of.insert(id, top);
            branches.entry(top).or_default().push(id);
        }
        for (top, members) in branches {
            if !members.iter().any(|id| self.is_changed_in(keeper, id)) {
                continue;
            }
            let children = members.iter().flat_map(|&id| keeper.list(Holder::Node(id))).copied();
            let moved_out =
                children.filter(|child| self.merged.holder(child).is_some_and(|it| Some(it) != keeper.holder(child)));
            let kept = self.placements(
                keeping,
                Some(top).filter(|top| keeper.holder(top) == Some(Holder::Root)).into_iter().chain(moved_out),
            );
            self.merged.nodes.extend(members.iter().map(|&id| (id, keeper.nodes[id].clone())));
            self.disputed.insert(top);
            let nodes = members.into_iter().map(str::to_owned).collect();
            self.conflicts.push(Conflict::Deletion { node: top.to_owned(), deleted_by, nodes, kept });
        }
    }

    /// Each side's moves make a tree, but together they can hang two nodes from each other.
    fn break_cycles(&mut self) {
        let mut rooted: HashSet<&str> = HashSet::new();
        for start in self.merged.nodes.keys().copied().collect::<Vec<_>>() {
            let (mut path, mut next) = (IndexSet::new(), Some(start));
            while let Some(id) = next.filter(|id| !rooted.contains(id)) {
                if let (first, false) = path.insert_full(id) {
                    self.break_cycle(&path[first..].iter().copied().collect::<Vec<_>>());
                    (path, next) = (IndexSet::new(), Some(start));
                } else {
                    next = self.merged.holder(id).and_then(Holder::id);
                }
            }
            rooted.extend(path);
        }
    }

    fn break_cycle(&mut self, cycle: &[&'a str]) {
        let [ours, theirs] = self.sides;
        let is_alive = |holder: &Holder| holder.id().is_none_or(|id| self.merged.node(id).is_some());
        let ours_instead = |id: &'a str| {
            Some((
                id,
                ours.holder(id).filter(|it| {
                    is_alive(it) && Some(*it) != self.merged.holder(id) && self.merged.holder(id) != Some(Holder::Loose)
                })?,
            ))
        };
        let (id, holder) = cycle.iter().find_map(|id| ours_instead(id)).unwrap_or((cycle[0], Holder::Loose));
        self.merged.nodes[id].1 = holder;
        let mut moved: Vec<_> = cycle.iter().copied().filter(|id| ours.holder(id) != theirs.holder(id)).collect();
        moved.sort_unstable();
        self.dispute_places(id, [&moved, &moved], Vec::new());
    }

    fn keep_one_root(&mut self) {
        let mut roots: Vec<&str> =
            self.merged.nodes.iter().filter(|(_, it)| it.1 == Holder::Root).map(|(&id, _)| id).collect();
        roots.sort_by_key(|id| (self.disputed.contains(id), self.sides[0].holder(id) != Some(Holder::Root)));
        for &other in roots.iter().skip(1) {
            self.merged.nodes[other].1 = Holder::Loose;
            if !self.disputed.contains(other) {
                self.dispute_places(roots[0], [&roots[..1], &[other]], Vec::new());
            }
        }
    }

    /// Each new child of `holder`, with the former child that this side has wrapped in it.
    fn wrapped(&self, side: &Outline<'a>, holder: Holder<'a>) -> HashMap<&'a str, &'a str> {
        let inner = |wrapper: &'a str| {
            let mut below = vec![wrapper];
            while let Some(id) = below.pop() {
                match self.base.holder(id) {
                    None => below.extend(side.list(Holder::Node(id)).iter().rev()),
                    Some(was) if was == holder && id != wrapper => return Some((wrapper, id)),
                    Some(_) => {}
                }
            }
            None
        };
        side.list(holder)
            .iter()
            .filter(|_| !self.base.list(holder).is_empty())
            .filter_map(|wrapper| inner(wrapper))
            .collect()
    }

    fn order(&mut self) {
        let holders: IndexSet<Holder> = self.merged.nodes.values().map(|(_, holder)| *holder).collect();
        let mut listed = HashSet::new();
        for holder in holders {
            let versions = [self.base, self.sides[0], self.sides[1]].map(|outline| outline.list(holder));
            let (list, rivals) =
                lists::merge_with(versions, &self.sides.map(|side| self.wrapped(side, holder)), |id| {
                    self.merged.holder(id) == Some(holder)
                });
            if let Some((node, rivals)) = holder.id().zip(rivals) {
                let [ours, theirs] = rivals.map(|order| order.into_iter().map(str::to_owned).collect());
                self.conflicts.push(Conflict::Order { node: node.to_owned(), ours, theirs });
            }
            listed.extend(list.iter().copied());
            self.merged.lists.insert(holder, list);
        }
        for (&id, (_, holder)) in self.merged.nodes.iter().filter(|(id, _)| !listed.contains(*id)) {
            self.merged.lists.entry(*holder).or_default().push(id);
        }
    }
}
