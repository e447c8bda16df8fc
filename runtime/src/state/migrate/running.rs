//! A running agent's instance, as the source of a move.

use std::sync::Arc;

use super::{Migrator, Past, PastKey, PastMount, PastTree, Target, is_protected};
use crate::base::{NodeRef, Value};
use crate::bind::{BoundTree, Step, Version};
use crate::program::ops::{CallSite, GameNode};
use crate::program::{Cursor, GameKindIndex, KeySource, Layout, Migration, NodeIndex, SiteIndex, Tree, Word};
use crate::state::standing::{Standings, find, standings};
use crate::state::{AgentCore, InstanceView, LooseCall, OuterScope, Scope, StateCell, Storage, TreeInstance, lasting};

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

    /// Takes out the instance at a site, with its first cell.
    #[inline]
    fn take_mounted(&mut self, site: SiteIndex) -> Option<(TreeInstance, StateCell)> {
        let instance = self.view.mounts[site].instance.take()?;
        // Sites that never run together share a cell, so only a running one may take it.
        let cell = self.bound().tree.site_cells[site];
        let cell = if instance.cursor.is_idle() { None } else { self.view.cell(cell).take() };
        Some((instance, cell))
    }

    /// The site of a game node that started before its literals changed.
    fn started_with(&self, node: NodeIndex) -> Option<&CallSite> {
        self.view.game_storage.as_ref()?.started_with.iter().find(|site| site.node == node).map(AsRef::as_ref)
    }
}

impl Migrator<'_> {
    /// Moves a running instance to `bound`. `cell` is its first.
    #[inline]
    pub(super) fn move_running<S: Storage>(
        &mut self,
        instance: &mut TreeInstance<S>,
        outer: OuterScope,
        cell: &mut StateCell,
        bound: &Arc<BoundTree>,
        may_run: bool,
    ) {
        let may_glide = (may_run || instance.cursor.is_idle()) && !self.adopts_archetype;
        if !(may_glide && self.glide(instance, bound)) {
            self.rebuild(instance, outer, Target { bound: bound.clone(), first_cell: cell, may_run });
        } else if !bound.sites.is_empty() {
            self.move_mounts_in_place(Running::new(instance, outer, cell));
        }
    }

    #[inline(never)]
    fn rebuild<S: Storage>(&mut self, instance: &mut TreeInstance<S>, outer: OuterScope, target: Target) {
        let mut old_cell = target.first_cell.take();
        let new = self.carry(&mut Running::new(instance, outer, &mut old_cell), target);
        *instance = new;
    }

    /// `outer` has moved already.
    #[inline(never)]
    fn move_mounts_in_place(&mut self, mut outer: Running) {
        let bound = outer.bound();
        for site in 0..bound.sites.len() {
            let mount = &mut outer.view.mounts[site];
            let is_plain = !mount.is_chosen() && mount.pending().is_none();
            if let Some(inner) = mount.instance.as_mut().filter(|_| is_plain)
                && let Some(default) = bound.newest_default(site, &inner.bound, self.library)
                && default.sites.is_empty()
                && self.glide(inner, default)
            {
                continue;
            }
            self.move_mount_in_place(&mut outer, site);
        }
    }

    #[inline(never)]
    fn move_mount_in_place(&mut self, outer: &mut Running, site: SiteIndex) {
        let bound = outer.bound();
        let orphans_before = self.orphan_count();
        let mut cell = None;
        outer.view.mounts[site] = self.carry_mount(outer, site, (bound, site), &mut cell, true);
        if cell.is_some() {
            *outer.view.cell(bound.tree.site_cells[site]) = cell;
        }
        if self.orphan_count() > orphans_before
            && is_protected(outer.layout(), &outer.standings(), outer.layout().sites[site])
        {
            self.protect_orphans(orphans_before);
        }
    }
}

fn past_tree(bound: &BoundTree) -> PastTree<'_> {
    PastTree { known: bound.known(), compiled: Some(&bound.tree) }
}

impl Past for Running<'_> {
    #[inline]
    fn layout(&self) -> &Arc<Layout> {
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

    fn copy_keys(&self, words: &mut [u64], objects: &mut [Value]) {
        let scope = &self.view.scope;
        for (new, old) in words.iter_mut().zip(&scope.words[..self.bound().tree.key_words as usize]) {
            *new = old.get();
        }
        // Orphans may yet read the old ones.
        for (new, old) in objects.iter_mut().zip(scope.objects) {
            *new = old.take();
            old.set(new.clone());
        }
    }

    #[inline]
    fn visit_keys(&self, all: bool, visit: &mut dyn FnMut(PastKey)) {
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
        migration.tuned_call(node).cloned()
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
        let (mut instance, mut cell) = self.take_mounted(site)?;
        let outer = self.view.scope.as_outer();
        let Some(target) = target else {
            to.drop_instance(&mut Running::new(&mut instance, outer, &mut cell));
            return None;
        };
        to.move_running(&mut instance, outer, &mut cell, &target.bound, target.may_run);
        *target.first_cell = cell;
        // The swap that waited in it is asked for anew.
        instance.storage.take_pending();
        Some(instance)
    }

    fn with_mounted(&mut self, site: SiteIndex, visit: &mut dyn FnMut(&mut dyn Past, &mut dyn Past)) {
        let Some((mut instance, mut cell)) = self.take_mounted(site) else { return };
        let scope = Scope { ..self.view.scope };
        visit(self, &mut Running::new(&mut instance, scope.as_outer(), &mut cell));
        self.view.mounts[site].instance = Some(instance);
        if cell.is_some() {
            *self.view.cell(scope.bound.tree.site_cells[site]) = cell;
        }
    }
}
