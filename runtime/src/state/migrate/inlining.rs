//! Follows a call or a slot that has been replaced by a copy of its tree. The two old instances then move as one.

use std::sync::Arc;

use super::extraction::{MAX_LEVELS, distance_from_place};
use super::{Migrator, Past, PastKey, PastMount, Target};
use crate::base::{Event, Listen, NodeRef, NodeStatus};
use crate::bind::{Step, Version};
use crate::program::ops::CallSite;
use crate::program::{GameKindIndex, Layout, Migration, NodeIndex, Origin, SiteIndex, Splice, Tree, Word};
use crate::state::standing::{Phase, Standing, Standings, find};
use crate::state::{AgentCore, LooseCall, StateCell, Storage, TreeInstance};

/// How many inlined calls one move follows. Each takes some of the stack.
const MAX_INLINED: u32 = 64;

/// An instance and one that is mounted in it, as the one instance that they would have been inline.
struct Inlined<'a> {
    outer: &'a mut dyn Past,
    inner: &'a mut dyn Past,
    splice: Arc<Splice>,
}

impl Migrator<'_> {
    /// Moves an instance together with one that has been inlined in it. If there is none, it does nothing.
    #[cold]
    pub(super) fn carry_inlined<S: Storage>(
        &mut self,
        past: &mut dyn Past,
        migration: &Migration,
        target: &mut Target,
    ) -> Option<TreeInstance<S>> {
        if self.inlined_calls == MAX_INLINED {
            return None;
        }
        let tree = target.bound.tree.clone();
        // Of several calls of one tree, the copy stands for the one in whose place it is.
        let inlined = migration.lost_sites().filter_map(|site| {
            let copy = self.find_copy(past, migration, site, &tree, MAX_LEVELS)?;
            Some((distance_from_place(copy, migration.node(migration.from.sites[site])), site))
        });
        let (_, site) = inlined.min()?;
        self.inlined_calls += 1;
        self.leave_call(past, site);
        let mut carried = None;
        with_inlined(past, migration, site, &tree, &mut |both| {
            let target = Target { bound: target.bound.clone(), first_cell: target.first_cell, may_run: target.may_run };
            carried = Some(self.carry(both, target));
        });
        carried
    }

    fn leave_call(&mut self, past: &dyn Past, site: SiteIndex) {
        let was = past.mount(site);
        if was.is_switching {
            self.keep_choice(&was);
        }
        let call = past.layout().sites[site];
        if past.standings().iter().any(|standing| standing.node == call && standing.is_entered()) {
            let exit = || Event::Exited { node: past.node_ref(call), status: NodeStatus::Ready };
            self.core.report(Listen::Everything, exit);
        }
    }

    /// The first node of `new` that comes from the tree at a lost `site`, or from one inside that.
    fn find_copy(
        &self,
        past: &mut dyn Past,
        migration: &Migration,
        site: SiteIndex,
        new: &Tree,
        levels: u32,
    ) -> Option<NodeIndex> {
        // It is a slot's default that is inlined. Another tree there may share some of its ids, as a copied file does.
        let was = past.mount(site);
        let may_be_other_tree = was.is_chosen || (was.slot.is_some() && self.had_archetype);
        let mut copy = None;
        with_inlined(past, migration, site, new, &mut |both| {
            let Splice { first_copied, is_copied_whole, sites, .. } = *both.splice;
            if may_be_other_tree {
                copy = first_copied.filter(|_| is_copied_whole);
            } else if first_copied.is_some() {
                copy = first_copied;
            } else if sites.count > 0 && levels > 1 {
                let migration = both.migration_to(new);
                let mut inner_sites = site..site + sites.count as usize;
                copy = inner_sites.find_map(|site| self.find_copy(both, &migration, site, new, levels - 1));
            }
        });
        copy
    }
}

fn with_inlined(
    past: &mut dyn Past,
    migration: &Migration,
    site: SiteIndex,
    new: &Tree,
    visit: &mut dyn FnMut(&mut Inlined),
) {
    past.with_mounted(site, &mut |outer, inner| {
        let splice = migration.splice(site, inner.layout(), new);
        visit(&mut Inlined { outer, inner, splice });
    });
}

impl Inlined<'_> {
    fn part(&self, origin: Origin) -> (&dyn Past, u32) {
        match origin {
            Origin::Outer(index) => (self.outer, index),
            Origin::Inner(index) => (self.inner, index),
        }
    }

    fn part_mut(&mut self, origin: Origin) -> (&mut dyn Past, u32) {
        match origin {
            Origin::Outer(index) => (self.outer, index),
            Origin::Inner(index) => (self.inner, index),
        }
    }

    /// The instance that has a node, and its index there.
    fn owner(&self, node: NodeIndex) -> (&dyn Past, NodeIndex) {
        self.part(self.splice.nodes.origin(node))
    }
}

impl Past for Inlined<'_> {
    fn layout(&self) -> &Arc<Layout> {
        &self.splice.layout
    }

    fn migration_to(&self, new: &Tree) -> Arc<Migration> {
        self.splice.migration_to(new)
    }

    fn version(&self) -> Version {
        self.outer.version()
    }

    fn node_ref(&self, node: NodeIndex) -> NodeRef {
        let (owner, node) = self.owner(node);
        owner.node_ref(node)
    }

    fn tree_name(&self) -> &Arc<str> {
        self.outer.tree_name()
    }

    fn steps(&self) -> Vec<Step> {
        self.outer.steps()
    }

    fn standings(&self) -> Standings {
        let nodes = self.splice.nodes;
        let mut standings = self.outer.standings();
        for standing in &mut standings {
            standing.node = nodes.of_outer(standing.node);
        }
        // A call that is next to start, or has finished, stands for the subtree's root as it is.
        if let Some(call) = find(&standings, nodes.first).filter(|&call| standings[call].is_entered()) {
            let inner = self.inner.standings();
            let inner = inner.iter().map(|&standing| Standing { node: nodes.first + standing.node, ..standing });
            standings.remove(call);
            standings.insert_many(call, inner);
            if find(&standings, nodes.first).is_none() {
                standings.insert(call, Standing::new(nodes.first, Phase::Parked, true));
            }
        }
        standings
    }

    fn word(&self, word: Word) -> u64 {
        match word.checked_sub(self.splice.first_inner_word) {
            Some(word) => self.inner.word(word),
            None => self.outer.word(word),
        }
    }

    fn after_use(&self, node: NodeIndex, core: &AgentCore) -> Option<u64> {
        let (owner, node) = self.owner(node);
        owner.after_use(node, core)
    }

    fn visit_keys(&self, all: bool, visit: &mut dyn FnMut(PastKey)) {
        self.outer.visit_keys(all, visit);
        let first = self.splice.first_inner_key;
        self.inner.visit_keys(false, &mut |key| visit(PastKey { index: first + key.index, is_local: true, ..key }));
    }

    fn take_state(&mut self, node: NodeIndex) -> StateCell {
        let (owner, node) = self.part_mut(self.splice.nodes.origin(node));
        owner.take_state(node)
    }

    fn loose_call(&self, node: NodeIndex) -> Option<(LooseCall, Option<GameKindIndex>)> {
        let (owner, node) = self.owner(node);
        owner.loose_call(node)
    }

    fn tuned_call(&self, node: NodeIndex, new: &CallSite, _migration: &Migration) -> Option<Arc<CallSite>> {
        new.with_literals(self.loose_call(node)?.0.literals())
    }

    fn mount(&self, site: SiteIndex) -> PastMount<'_> {
        let (owner, site) = self.part(self.splice.sites.origin(site as u32));
        owner.mount(site as SiteIndex)
    }

    fn carry_mounted(&mut self, site: SiteIndex, target: Option<Target>, to: &mut Migrator) -> Option<TreeInstance> {
        let (owner, site) = self.part_mut(self.splice.sites.origin(site as u32));
        owner.carry_mounted(site as SiteIndex, target, to)
    }

    fn with_mounted(&mut self, site: SiteIndex, visit: &mut dyn FnMut(&mut dyn Past, &mut dyn Past)) {
        let Self { outer, inner, splice } = self;
        match splice.sites.origin(site as u32) {
            Origin::Outer(site) => outer.with_mounted(site as SiteIndex, &mut |outer, mounted| {
                visit(&mut Inlined { outer, inner: *inner, splice: splice.clone() }, mounted);
            }),
            Origin::Inner(site) => inner.with_mounted(site as SiteIndex, &mut |inner, mounted| {
                visit(&mut Inlined { outer: *outer, inner, splice: splice.clone() }, mounted);
            }),
        }
    }
}
