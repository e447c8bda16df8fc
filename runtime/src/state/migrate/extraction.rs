//! Follows a running branch that has been moved to a file of its own, with a call or a slot left in its place.

use std::sync::Arc;

use super::{Migrator, Past};
use crate::bind::BoundTree;
use crate::program::{Layout, Migration, NodeIndex, NodeName, SiteIndex};
use crate::state::standing::{Standing, Standings};

/// How many new files, one inside the other, a branch is followed through.
const MAX_LEVELS: u32 = 4;

pub(super) struct Extraction {
    /// The top of the branch, in the old tree.
    pub top: NodeIndex,
    /// The new site that runs it.
    pub site: SiteIndex,
    /// The tree there.
    pub bound: Arc<BoundTree>,
    /// How the branch stood.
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
    /// Finds the running branches that `outer` now runs at a new site, and takes their standings out of `before`.
    #[inline]
    pub(super) fn find_extractions(
        &self,
        past: &impl Past,
        migration: &Migration,
        outer: &BoundTree,
        before: &mut Standings,
    ) -> Vec<Extraction> {
        let mut found = Vec::new();
        for site in (0..migration.sites.len()).filter(|&site| migration.sites[site].is_none()) {
            found.extend(self.extraction_at(past.layout(), migration, (outer, site), before));
        }
        found
    }

    #[cold]
    fn extraction_at(
        &self,
        old: &Layout,
        migration: &Migration,
        (outer, site): (&BoundTree, SiteIndex),
        before: &mut Standings,
    ) -> Option<Extraction> {
        let bound = outer.default_at(site, self.library).ok()??;
        let call = outer.tree.layout.node(outer.tree.layout.sites[site]);
        let is_gone = |node: NodeIndex| migration.node(node).to.is_none();
        let has_moved_there = |standing: &&Standing| {
            let name = old.node(standing.node);
            let mut branch = (0..old.nodes.len() as NodeIndex).filter(|&node| old.is_in_branch(node, standing.node));
            is_gone(standing.node)
                && name.copy == call.copy
                && self.holds(&bound, name, MAX_LEVELS)
                && branch.all(is_gone)
        };
        let top = before.iter().filter(|standing| standing.is_entered()).find(has_moved_there)?.node;
        let standings = before.iter().filter(|standing| old.is_in_branch(standing.node, top)).copied().collect();
        before.retain(|standing| !old.is_in_branch(standing.node, top));
        Some(Extraction { top, site, bound, standings })
    }

    /// Where each old field goes, if that isn't as the `migration` says. What a parent remembers of a child that has
    /// been extracted, running or not, goes to the call.
    #[inline]
    pub(super) fn fields_after_extractions(
        &self,
        migration: &Migration,
        outer: &BoundTree,
    ) -> Option<Box<[Option<usize>]>> {
        let mut calls = Vec::new();
        for site in (0..migration.sites.len()).filter(|&site| migration.sites[site].is_none()) {
            let Ok(Some(inner)) = outer.default_at(site, self.library) else { continue };
            let children = migration.from.fields.iter().filter_map(|field| field.child);
            let gone = children.filter(|&child| migration.node(child).to.is_none());
            let moved = gone.filter(|&child| self.holds(&inner, migration.from.node(child), MAX_LEVELS));
            calls.extend(moved.map(|child| (child, outer.tree.layout.sites[site])));
        }
        (!calls.is_empty()).then(|| migration.fields_with_calls(&outer.tree.layout, calls.into_iter()))
    }

    /// Whether this very node is in a tree, or in one that it runs by default.
    fn holds(&self, bound: &BoundTree, node: &NodeName, levels: u32) -> bool {
        // An id that was made up says nothing outside its file, so then the branch's content must.
        let is_same = |other: &NodeName| {
            other.kind == node.kind && other.content == node.content && (node.content != 0 || other.id == node.id)
        };
        let mut inner_trees = (0..bound.sites.len()).filter_map(|site| bound.default_at(site, self.library).ok()?);
        bound.tree.layout.nodes.iter().any(is_same)
            || (levels > 1 && inner_trees.any(|inner| self.holds(&inner, node, levels - 1)))
    }
}
