//! A running agent's instance, as the source of a move.

use std::sync::Arc;

use super::{Migrator, Past, PastKey, PastMount, PastTree, Reason, Target, is_protected};
use crate::base::NodeRef;
use crate::bind::{BoundTree, Step, Version};
use crate::program::ops::{CallSite, GameNode};
use crate::program::{Cursor, GameKindIndex, KeySource, Layout, Migration, NodeIndex, SiteIndex, Tree, Word};
use crate::state::standing::{Standings, find, standings};
use crate::state::{AgentCore, InstanceView, LooseCall, OuterScope, StateCell, Storage, TreeInstance, lasting};

pub(in crate::state) struct Running<'a> {
    pub view: InstanceView<'a>,
    pub cursor: Cursor,
}

impl<'a> Running<'a> {
    #[inline]
    pub fn new<S: Storage>(instance: &'a mut TreeInstance<S>, outer: OuterScope<'a>, cell: &'a mut StateCell) -> Self {
        Self { cursor: instance.cursor, view: instance.view(outer, cell) }
    }

    fn bound(&self) -> &'a BoundTree {
        self.view.scope.bound
    }

    fn game_node(&self, node: NodeIndex) -> Option<&'a GameNode> {
        self.view.node(node).op.calls_game()
    }

    /// The site of a game node that started before its literals changed.
    fn started_with(&self, node: NodeIndex) -> Option<&CallSite> {
        self.view.game_storage.as_ref()?.started_with.iter().find(|site| site.node == node).map(AsRef::as_ref)
    }
}

impl Migrator<'_> {
    /// Moves a running instance to a `target`. It had `old_cell` as its first.
    #[inline]
    pub(super) fn move_running<S: Storage>(
        &mut self,
        instance: &mut TreeInstance<S>,
        outer: OuterScope,
        old_cell: &mut StateCell,
        target: Target,
    ) {
        let version = instance.bound.version;
        let is_unchanged = Arc::ptr_eq(&instance.bound.tree, &target.bound.tree)
            && version.content == target.bound.version.content
            && self.reason == Reason::Reload
            && (target.may_run || instance.cursor.is_idle());
        if !is_unchanged {
            let new = self.carry(&mut Running::new(instance, outer, old_cell), target);
            *instance = new;
            return;
        }
        // Its own state stays where it is.
        if !target.bound.sites.is_empty() {
            self.move_mounts_in_place(Running::new(instance, outer, old_cell), &target.bound);
        }
        if old_cell.is_some() {
            *target.first_cell = old_cell.take();
        }
        self.announce(version, &target.bound, false, self.ended_actions);
        instance.bound = target.bound;
    }

    fn move_mounts_in_place(&mut self, mut past: Running, bound: &BoundTree) {
        for site in 0..bound.sites.len() {
            let orphans_before = self.orphan_count();
            let mut cell = None;
            past.view.mounts[site] = self.carry_mount(&mut past, site, (bound, site), &mut cell, true);
            if cell.is_some() {
                *past.view.cell(bound.tree.interface.sites[site].cell) = cell;
            }
            if self.orphan_count() > orphans_before
                && is_protected(past.layout(), &past.standings(), past.layout().sites[site])
            {
                self.protect_orphans(orphans_before);
            }
        }
    }
}

fn past_tree(bound: &BoundTree) -> PastTree<'_> {
    PastTree { known: bound.known(), compiled: Some(&bound.tree) }
}

impl Past for Running<'_> {
    #[inline]
    fn layout(&self) -> &Layout {
        &self.bound().tree.layout
    }

    #[inline]
    fn migration_to(&self, new: &Tree) -> Arc<Migration> {
        new.migration_from(&self.bound().tree)
    }

    fn version(&self) -> Version {
        self.bound().version
    }

    fn node_ref(&self, node: NodeIndex) -> NodeRef {
        self.bound().node_ref(node)
    }

    fn tree_name(&self) -> &Arc<str> {
        self.bound().name()
    }

    fn steps(&self) -> Vec<Step> {
        self.bound().steps()
    }

    #[inline]
    fn standings(&self) -> Standings {
        let mut standings = standings(self.view.nodes, self.cursor, &|word| self.view.word(word));
        for &(node, duty) in self.view.game_storage.iter().flat_map(|storage| &storage.duties) {
            if let Some(index) = find(&standings, node) {
                standings[index].duty = Some(duty);
            }
        }
        standings
    }

    #[inline]
    fn word(&self, word: Word) -> u64 {
        self.view.word(word)
    }

    fn after_use(&self, node: NodeIndex, core: &AgentCore) -> Option<u64> {
        lasting::after_use(&self.view.node(node).op, &self.view.scope, core)
    }

    #[inline]
    fn visit_keys(&self, all: bool, mut visit: impl FnMut(PastKey)) {
        let scope = &self.view.scope;
        for (index, address) in (0..).zip(self.bound().addresses.iter()) {
            if address.is_own() && (all || scope.is_written(index)) {
                let is_local = self.bound().key(index).source == KeySource::Local;
                visit(PastKey {
                    index,
                    value: scope.read(index, &mut 0),
                    is_written: scope.is_written(index),
                    is_local,
                });
            }
        }
    }

    fn take_state(&mut self, node: NodeIndex) -> StateCell {
        self.view.cell(self.game_node(node)?.state_cell()?).take()
    }

    fn loose_call(&self, node: NodeIndex) -> Option<(LooseCall, Option<GameKindIndex>)> {
        let game = self.game_node(node)?;
        let site = self.started_with(node).unwrap_or(&game.site);
        Some((LooseCall::of(site, Some(&self.view.scope)), Some(game.kind)))
    }

    #[inline]
    fn tuned_call(&self, node: NodeIndex, new: &CallSite, migration: &Migration) -> Option<Arc<CallSite>> {
        if let Some(older) = self.started_with(node) {
            return new.with_literals(older.literals());
        }
        let found = migration.tuned_calls.binary_search_by_key(&node, |&(node, _)| node).ok()?;
        Some(migration.tuned_calls[found].1.clone())
    }

    #[inline]
    fn mount(&self, site: SiteIndex) -> PastMount<'_> {
        let mount = &self.view.mounts[site];
        let bound_site = &self.bound().sites[site];
        PastMount {
            slot: bound_site.is_slot.then_some(&bound_site.path),
            tree: mount.instance.as_ref().map(|instance| past_tree(&instance.bound)),
            is_chosen: mount.is_chosen(),
            is_switching: mount.pending().is_some(),
            next: mount.pending().and_then(|swap| swap.bound.as_deref()).map(past_tree),
        }
    }

    #[inline]
    fn carry_mounted(&mut self, site: SiteIndex, target: Option<Target>, to: &mut Migrator) -> Option<TreeInstance> {
        let mut instance = self.view.mounts[site].instance.take()?;
        // Sites that never run together share a cell, so only a running one may take it.
        let cell = self.bound().tree.interface.sites[site].cell;
        let mut cell = if instance.cursor.is_idle() { None } else { self.view.cell(cell).take() };
        let outer = self.view.scope.as_outer();
        let Some(target) = target else {
            to.drop_instance(&mut Running::new(&mut instance, outer, &mut cell));
            return None;
        };
        to.move_running(&mut instance, outer, &mut cell, target);
        // The swap that waited in it is asked for anew.
        instance.storage.take_pending();
        Some(instance)
    }
}
