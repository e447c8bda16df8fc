//! Follows a branch that has been moved to a file of its own, with a call or a slot left in its place.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Migrator, Past};
use crate::bind::BoundTree;
use crate::program::{Cursor, Layout, Lifetime, Migration, NodeIndex, NodeMove, NodeName, ROOT, SiteIndex};
use crate::state::standing::{Phase, Standing, Standings, find};

/// How many files, one inside the other, a branch is followed through.
pub(super) const MAX_LEVELS: u32 = 4;

pub(super) struct Extraction {
    /// The top of the branch, in the old tree.
    pub top: NodeIndex,
    /// The new site that runs it.
    pub site: SiteIndex,
    /// The tree there.
    pub bound: Arc<BoundTree>,
    /// How the branch stood, if it was running.
    pub standings: Standings,
}

/// The old nodes that one new instance answers for.
#[derive(Clone, Copy)]
pub(super) struct Share<'a> {
    /// With none, the whole tree.
    pub top: Option<NodeIndex>,
    /// These branches go to other instances.
    pub extractions: &'a [Extraction],
}

impl Share<'_> {
    pub const ALL: Self = Self { top: None, extractions: &[] };

    #[inline]
    pub fn has(self, layout: &Layout, node: NodeIndex) -> bool {
        self.top.is_none_or(|top| layout.is_in_branch(node, top))
            && !self.extractions.iter().any(|extraction| layout.is_in_branch(node, extraction.top))
    }
}

impl Migrator<'_> {
    /// Finds the branches that `outer` now has at a new site, among those that run or remember something. It takes the
    /// standings of those that run out of `before`.
    #[cold]
    pub(super) fn find_extractions(
        &self,
        past: &dyn Past,
        migration: &Migration,
        outer: &BoundTree,
        within: Option<NodeIndex>,
        before: &mut Standings,
    ) -> Vec<Extraction> {
        let old = &*migration.from;
        let mut found: Vec<Extraction> = Vec::new();
        for top in gone_nodes_with_state(past, migration, before) {
            if !(Share { top: within, extractions: &found }).has(old, top) {
                continue;
            }
            let Some((site, bound)) = self.new_home(top, migration, outer) else { continue };
            let mut branch = (top..old.nodes.len() as NodeIndex).take_while(|&node| old.is_in_branch(node, top));
            let has_moved_whole = branch.all(|node| migration.node(node).to.is_none());
            if has_moved_whole && found.iter().all(|other| other.site != site) {
                let is_running = find(before, top).is_some_and(|index| before[index].is_entered());
                let moves = |standing: &Standing| is_running && old.is_in_branch(standing.node, top);
                found.push(Extraction { top, site, bound, standings: before.iter().copied().filter(moves).collect() });
                before.retain(|standing| !moves(standing));
            }
        }
        found
    }

    /// Where `outer` stands at its new calls: those that run `extractions`, and those whose branches had finished or were
    /// next to start. It takes the latter's standings out of `before`.
    pub(super) fn places_at_calls(
        &self,
        migration: &Migration,
        outer: &BoundTree,
        extractions: &[Extraction],
        before: &mut Standings,
    ) -> Vec<Cursor> {
        let call = |site: SiteIndex| outer.tree.layout.sites[site];
        let running = extractions.iter().filter(|one| !one.standings.is_empty());
        let mut places: Vec<_> = running.map(|one| Cursor::running(call(one.site), true)).collect();
        before.retain(|standing| {
            let home = (!standing.is_entered()).then(|| self.new_home(standing.node, migration, outer)).flatten();
            let Some((site, _)) = home else { return true };
            places.push(match standing.phase {
                Phase::Finished(outcome) => Cursor::after(call(site), outcome.into()),
                _ => Cursor::parked(call(site)),
            });
            false
        });
        places
    }

    /// Where each old field goes, if that isn't as the `migration` says. What a parent remembers of a child that has
    /// been extracted, running or not, goes to the call.
    #[inline]
    pub(super) fn fields_after_extractions(
        &self,
        migration: &Migration,
        outer: &BoundTree,
    ) -> Option<Box<[Option<usize>]>> {
        if !migration.sites.contains(&None) {
            return None;
        }
        let children = migration.from.fields.iter().filter_map(|field| field.child);
        let call_for = |child| Some((child, outer.tree.layout.sites[self.new_home(child, migration, outer)?.0]));
        let calls: Vec<_> = children.filter_map(call_for).collect();
        (!calls.is_empty()).then(|| migration.fields_with_calls(&outer.tree.layout, calls.into_iter()))
    }

    /// The new site whose tree has an old node that is gone from its own file. Of several, it is the one in that
    /// node's place.
    fn new_home(
        &self,
        node: NodeIndex,
        migration: &Migration,
        outer: &BoundTree,
    ) -> Option<(SiteIndex, Arc<BoundTree>)> {
        let name = migration.from.node(node);
        let moved = migration.node(node);
        // An id that was made up says nothing outside its file.
        if moved.to.is_some() || name.content != 0 {
            return None;
        }
        let layout = &outer.tree.layout;
        let new_sites = (0..migration.sites.len()).filter(|&site| migration.sites[site].is_none());
        let homes = new_sites.filter(|&site| layout.node(layout.sites[site]).copy == name.copy).filter_map(|site| {
            let bound = outer.default_at(site, self.library).ok()??;
            self.holds(&bound, name, MAX_LEVELS).then_some((site, bound))
        });
        homes.min_by_key(|&(site, _)| distance_from_place(layout.sites[site], moved))
    }

    /// Whether this very node is in a tree, or in one that it runs by default.
    fn holds(&self, bound: &BoundTree, node: &NodeName, levels: u32) -> bool {
        let mut inner_trees = (0..bound.sites.len()).filter_map(|site| bound.default_at(site, self.library).ok()?);
        bound.tree.layout.nodes.iter().any(|other| other.id == node.id && other.kind == node.kind)
            || (levels > 1 && inner_trees.any(|inner| self.holds(&inner, node, levels - 1)))
    }
}

/// The nodes that their file has lost, and whose branches run, keep progress or hold a tree. Parents come first.
fn gone_nodes_with_state(past: &dyn Past, migration: &Migration, before: &[Standing]) -> BTreeSet<NodeIndex> {
    let old = &*migration.from;
    let running = before.iter().filter(|standing| standing.is_entered()).map(|standing| standing.node);
    let kept_progress = old.fields.iter().filter(|field| field.lifetime == Lifetime::Mount);
    let keepers = kept_progress.filter(|field| field.unpack(past.word(field.word)) != 0).map(|field| field.node);
    let owners = running.chain(keepers).chain(old.sites.iter().copied());
    let is_gone = |&node: &NodeIndex| migration.node(node).to.is_none();
    owners.flat_map(|owner| std::iter::once(owner).chain(old.ancestors(owner)).take_while(is_gone)).collect()
}

/// Orders new nodes by how near they are to where an old one stood that is `gone`. Those that come before it are last.
pub(super) fn distance_from_place(node: NodeIndex, gone: NodeMove) -> (bool, NodeIndex) {
    let place = if gone.without_it.is_idle() { ROOT } else { gone.without_it.node() };
    (node < place, node.abs_diff(place))
}
