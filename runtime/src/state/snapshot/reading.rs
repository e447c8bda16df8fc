//! Turns a snapshot into an agent, by way of the same migration that a reload takes.

use std::sync::Arc;

use super::format_2::{SavedAgent, SavedDuty, SavedOrphan, SavedTree};
use super::{Restored, StateReader};
use crate::base::changes::RECHECK;
use crate::base::{Error, Event, Listen, Loss, LossCause, LossKind, NodeRef, hash};
use crate::bind::{BoundTree, KnownTree, Library, MAX_DEPTH, Step, Version};
use crate::program::ops::CallSite;
use crate::program::{Field, GameKindIndex, Layout, Migration, NodeIndex, Packing, SiteIndex, Tree, Word};
use crate::state::migrate::{Migrator, Past, PastKey, PastMount, PastTree, Target};
use crate::state::standing::{Standing, Standings};
use crate::state::{
    Activity, Agent, AgentCore, Duty, ExternalTask, LooseCall, Membership, Orphan, ReadState, Reason, StateCell,
    TreeInstance,
};

impl SavedAgent {
    /// `lost` has what was lost on the way to this format.
    pub fn restore(
        &self,
        mut lost: Vec<Loss>,
        library: &Library,
        stamp: u32,
        read_state: StateReader,
    ) -> Result<Restored, Error> {
        let bound = self.main_tree(library)?;
        if !self.is_sound() {
            lost.push(Loss::new(LossKind::Action, bound.name(), "", "", LossCause::Damaged));
            return self.with_keys_alone().restore(lost, library, stamp, read_state);
        }
        let reader = Reader { agent: self, library, read_state };
        let mut core = reader.core(stamp);
        let known_tags = |names: &[String]| {
            names.iter().filter_map(|name| library.layout.follow_tag(name)).fold(0, |tags, tag| tags | tag)
        };
        core.tags = known_tags(&self.tags);
        let mut first_cell = None;
        let mut past = reader.tree(0, Vec::new());
        let (main, mut losses) = Migrator::new(&mut core, library, Reason::Reload, true).restore(
            &mut past,
            bound,
            &mut first_cell,
            self.archetype.is_some(),
            known_tags(&self.chosen_tags),
        );
        lost.append(&mut losses);

        let fits = |name: &str, value| main.actor_key(hash(name)).is_some_and(|(_, key)| key.ty.fit(value).is_some());
        let misfits = self.actor_keys().filter(|key| !fits(&key.name, &key.value));
        let mut dropped: Vec<_> = misfits.map(|key| key.name.to_string()).collect();
        for tag in self.tags.iter().filter(|tag| library.layout.follow_tag(tag).is_none()) {
            dropped.push(tag.clone());
            lost.push(Loss::new(LossKind::Tag, "", tag, "", LossCause::Removed));
        }
        let restarted = lost.iter().find(|loss| loss.kind == LossKind::Action).map(Loss::to_string);
        let mut agent = Agent { core, first_cell, main };
        agent.abort_stray_tasks();
        Ok(Restored { agent, lost, restarted, dropped })
    }

    fn main_tree(&self, library: &Library) -> Result<Arc<BoundTree>, Error> {
        if let Some(archetype) = self.archetype.as_ref().and_then(|name| library.archetype(name)) {
            return archetype.cloned();
        }
        let main = self.trees.first().map(|main| library.follow(main.known()).unwrap_or(&main.name));
        library.main(main.map_or("", AsRef::as_ref)).cloned()
    }

    /// Whether every index is in range, and the trees nest as trees can.
    fn is_sound(&self) -> bool {
        let mut depths = vec![None; self.trees.len()];
        let Some(main_depth) = depths.first_mut() else { return false };
        *main_depth = Some(0);
        for (index, tree) in self.trees.iter().enumerate() {
            let Some(depth) = depths[index].filter(|&depth| depth < MAX_DEPTH && tree.is_sound()) else { return false };
            for inner in tree.sites.iter().filter_map(|site| site.tree) {
                let Some(inner_depth @ None) = depths.get_mut(inner as usize) else { return false };
                *inner_depth = Some(depth + 1);
            }
        }
        true
    }

    fn with_keys_alone(&self) -> Self {
        let main = self.trees.first().cloned().unwrap_or_default();
        let main = SavedTree { name: main.name, content: main.content, keys: main.keys, ..SavedTree::default() };
        Self { trees: vec![main], ..self.clone() }
    }
}

impl SavedTree {
    fn is_sound(&self) -> bool {
        let has = |node: NodeIndex| (node as usize) < self.nodes.len();
        (0..).zip(&self.nodes).all(|(index, node)| node.parent < index.max(1))
            && self.standings.is_sorted_by(|one, next| one.node < next.node)
            && self.standings.iter().all(|standing| has(standing.node))
            && self.fields.iter().all(|field| has(field.node) && field.child.is_none_or(has))
            && self.sites.iter().all(|site| has(site.node))
    }

    /// Each field has a word of its own.
    fn layout(&self) -> Layout {
        let fields = (0..).zip(&self.fields).map(|(word, field)| Field {
            node: field.node,
            child: field.child,
            name: field.name.clone(),
            lifetime: field.lifetime,
            word,
            packing: Packing::Whole,
        });
        Layout {
            nodes: self.nodes.as_slice().into(),
            fields: fields.collect(),
            keys: self.keys.iter().map(|key| key.name.clone()).collect(),
            old_key_names: self.keys.iter().map(|key| key.old_names.clone()).collect(),
            sites: self.sites.iter().map(|site| site.node).collect(),
            content: self.content,
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    agent: &'a SavedAgent,
    library: &'a Library,
    read_state: StateReader<'a>,
}

impl<'a> Reader<'a> {
    fn core(&self, stamp: u32) -> AgentCore {
        let saved = self.agent;
        let mut core = AgentCore::new(saved.dice, stamp);
        core.clock = if saved.clock.is_finite() { saved.clock } else { 0.0 };
        core.changed = saved.changed | RECHECK;
        let extras = core.extras();
        extras.listen = saved.listen;
        extras.serial = saved.serial;
        extras.firings.clone_from(&saved.firings);
        extras.tasks.clone_from(&saved.tasks);
        extras.shelf.clone_from(&saved.shelf);
        extras.membership = saved
            .card
            .clone()
            .map(|card| Box::new(Membership { agreed_keys: saved.agreed_keys.clone(), ..Membership::new(card, 0) }));
        for orphan in saved.orphans.iter().filter_map(|orphan| self.orphan(orphan)) {
            extras.unsettled.get_or_insert_default().orphans.push(orphan);
        }
        if saved.restart.is_some() {
            extras.unsettled.get_or_insert_default().restart = saved.restart;
        }
        core.extras.take_if(|extras| extras.is_unused());
        core
    }

    fn kind(&self, call: &LooseCall) -> Option<GameKindIndex> {
        let position = self.library.layout.game_kinds.iter().rposition(|kind| *kind.name == *call.kind)?;
        Some(position as GameKindIndex)
    }

    fn orphan(&self, saved: &SavedOrphan) -> Option<Orphan> {
        let kind = self.kind(&saved.call)?;
        let ReadState { cell, is_whole } = (self.read_state)(kind, &saved.state);
        let activity = if is_whole { saved.activity } else { Activity::Idle };
        Some(Orphan { node: saved.node.clone(), kind, call: saved.call.clone(), state: cell, activity })
    }

    fn tree(self, index: usize, steps: Vec<Step>) -> Box<Saved<'a>> {
        let tree = &self.agent.trees[index];
        let states = tree.calls.iter().map(|call| Some((self.read_state)(self.kind(&call.call)?, &call.state)));
        Box::new(Saved { reader: self, tree, layout: Arc::new(tree.layout()), steps, states: states.collect() })
    }
}

/// A saved instance, as the source of a move.
struct Saved<'a> {
    reader: Reader<'a>,
    tree: &'a SavedTree,
    layout: Arc<Layout>,
    steps: Vec<Step>,
    /// One for each of the tree's calls. None if the game has no such kind.
    states: Vec<Option<ReadState>>,
}

impl<'a> Saved<'a> {
    fn mounted(&self, site: SiteIndex) -> Option<Box<Saved<'a>>> {
        let site = &self.tree.sites[site];
        let index = site.tree? as usize;
        let inner = &self.reader.agent.trees[index];
        let node = self.layout.node(site.node);
        let mut steps = self.steps.clone();
        steps.push(Step {
            node: node.id.clone(),
            copy: node.copy,
            slot: node.detail.clone(),
            tree: inner.name.clone(),
            content: inner.content,
        });
        Some(self.reader.tree(index, steps))
    }

    fn call_index(&self, node: NodeIndex) -> Option<usize> {
        self.tree.calls.iter().position(|call| call.node == node)
    }
}

impl Past for Box<Saved<'_>> {
    fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    fn migration_to(&self, new: &Tree) -> Arc<Migration> {
        Arc::new(Migration::between(&self.layout, new))
    }

    fn version(&self) -> Version {
        self.tree.version
    }

    fn node_ref(&self, node: NodeIndex) -> NodeRef {
        NodeRef { tree: self.tree.name.clone(), mount: self.tree.mount.clone(), id: self.layout.node(node).id.clone() }
    }

    fn tree_name(&self) -> &Arc<str> {
        &self.tree.name
    }

    fn steps(&self) -> Vec<Step> {
        self.steps.clone()
    }

    fn standings(&self) -> Standings {
        let standings = self.tree.standings.iter().map(|saved| {
            let state = self.call_index(saved.node).and_then(|index| self.states[index].as_ref());
            Standing {
                duty: saved.duty.map(|duty| if duty == SavedDuty::Start { Duty::Start } else { Duty::Retest }),
                is_damaged: state.is_some_and(|state| !state.is_whole),
                ..Standing::new(saved.node, saved.phase, saved.is_safe)
            }
        });
        standings.collect()
    }

    fn word(&self, word: Word) -> u64 {
        self.tree.fields[word as usize].value
    }

    fn after_use(&self, node: NodeIndex, _core: &AgentCore) -> Option<u64> {
        self.tree.standings.iter().find(|standing| standing.node == node)?.after_use
    }

    fn visit_keys(&self, all: bool, visit: &mut dyn FnMut(PastKey)) {
        for (index, key) in (0..).zip(&self.tree.keys).filter(|(_, key)| all || key.is_written) {
            visit(PastKey { index, value: key.value.clone(), is_written: key.is_written, is_local: key.is_local });
        }
    }

    fn take_state(&mut self, node: NodeIndex) -> StateCell {
        let index = self.call_index(node)?;
        self.states[index].as_mut()?.cell.take()
    }

    fn loose_call(&self, node: NodeIndex) -> Option<(LooseCall, Option<GameKindIndex>)> {
        let call = &self.tree.calls[self.call_index(node)?].call;
        Some((call.clone(), self.reader.kind(call)))
    }

    fn tuned_call(&self, node: NodeIndex, new: &CallSite, _migration: &Migration) -> Option<Arc<CallSite>> {
        new.with_literals(self.tree.calls[self.call_index(node)?].call.literals())
    }

    fn mount(&self, site: SiteIndex) -> PastMount<'_> {
        let site = &self.tree.sites[site];
        let uncompiled = |known| PastTree { known, compiled: None };
        PastMount {
            slot: site.slot.as_ref(),
            tree: site.tree.map(|inner| uncompiled(self.reader.agent.trees[inner as usize].known())),
            is_chosen: site.is_chosen,
            is_switching: site.is_switching,
            next: site.next.as_ref().map(|(name, content)| uncompiled(KnownTree { name, content: *content })),
        }
    }

    fn carry_mounted(&mut self, site: SiteIndex, target: Option<Target>, to: &mut Migrator) -> Option<TreeInstance> {
        let mut past = self.mounted(site)?;
        let Some(target) = target else {
            to.drop_instance(&mut past);
            return None;
        };
        Some(to.carry(&mut past, target))
    }

    fn with_mounted(&mut self, site: SiteIndex, visit: &mut dyn FnMut(&mut dyn Past, &mut dyn Past)) {
        if let Some(mut mounted) = self.mounted(site) {
            visit(self, &mut mounted);
        }
    }
}

impl Agent {
    /// Tells the game to stop each external action that no node or orphan stands for.
    fn abort_stray_tasks(&mut self) {
        let Some(extras) = self.core.extras.as_mut().filter(|extras| !extras.tasks.is_empty()) else { return };
        let in_trees = self.main.all_instances().flat_map(|instance| instance.later_cells());
        let of_orphans = extras.unsettled.iter().flat_map(|unsettled| &unsettled.orphans).map(|orphan| &orphan.state);
        let states = in_trees.chain([&self.first_cell]).chain(of_orphans).flatten();
        let owned: Vec<_> = states.filter_map(|state| state.get::<ExternalTask>()).map(|external| external.0).collect();
        let strays: Vec<_> = extras.tasks.extract_if(.., |task| !owned.contains(&task.id)).collect();
        for task in strays {
            self.core.report(Listen::Off, || Event::TaskAborted { task: task.id });
        }
    }
}
