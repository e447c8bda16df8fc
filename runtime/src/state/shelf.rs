//! What an agent remembers of nodes and keys that it doesn't have now: they were swapped out, or edited away.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lasting::unmeasured_since;
use super::{AgentCore, MainInstance, Storage, TreeInstance};
use crate::base::changes::{RECHECK, TREES};
use crate::base::{Blackboard, Value};
use crate::bind::{BoundTree, KnownTree, Library, Step};
use crate::program::{Lasting, Lifetime, NodeIndex, NodeName};

/// Snapshots store it as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shelf {
    pub counts: Vec<ShelvedCount>,
    /// Actor keys. They come back if an edit is undone.
    pub keys: Blackboard,
}

/// A use limit's count, a cooldown's end or a stimulus's last answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ShelvedCount {
    /// The way from the main tree to the node's.
    place: Vec<Step>,
    node: Arc<str>,
    /// See [`NodeName::content`].
    content: u64,
    lasting: Lasting,
    value: u64,
}

/// What a migration has added to an agent.
pub(super) struct Newcomer {
    pub mount: Arc<str>,
    /// None stands for all that is mounted there, at any depth.
    pub node: Option<NodeIndex>,
}

impl Newcomer {
    fn includes(&self, bound: &BoundTree, node: NodeIndex) -> bool {
        match self.node {
            Some(own) => own == node && self.mount == *bound.mount(),
            None => bound.is_within(&self.mount),
        }
    }
}

impl Shelf {
    /// Gives each tree on the counts' ways its present name, since a later tree may take up the old one.
    pub(super) fn follow_trees(&mut self, library: &Library) {
        for step in self.counts.iter_mut().flat_map(|count| &mut count.place) {
            if let Some(name) = library.follow(KnownTree { name: &step.tree, content: step.content }) {
                step.tree = name.clone();
            }
        }
    }

    /// Gives the steps that lead on from `outer` their sites' present names. Each of `sites` is an old with a new.
    /// Only the `first` counts are changed: a later one's site may have passed to another call in this very move.
    pub(super) fn follow_sites(&mut self, first: usize, outer: &[Step], sites: &[(&NodeName, &NodeName)]) {
        for count in self.counts.iter_mut().take(first) {
            let leads_here =
                count.place.iter().zip(outer).all(|(one, other)| one.node == other.node && one.tree == other.tree);
            let Some(step) = count.place.get_mut(outer.len()).filter(|_| leads_here) else { continue };
            if let Some((_, new)) = sites.iter().find(|(old, _)| old.id == step.node && old.copy == step.copy) {
                step.node = new.id.clone();
                step.slot.clone_from(&new.detail);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty() && self.keys.is_empty()
    }

    pub fn put_key(&mut self, name: &Arc<str>, value: Value) {
        self.keys.retain(|(other, _)| other != name);
        self.keys.push((name.clone(), value));
    }
}

impl AgentCore {
    /// `place` is only asked if there is something to keep.
    pub fn shelve(&mut self, place: impl FnOnce() -> Vec<Step>, node: &NodeName, lasting: Lasting, value: u64) {
        let has_run_out =
            lasting == Lasting::ReadyAt && unmeasured_since(value).is_none() && f64::from_bits(value) <= self.clock;
        if value == 0 || has_run_out {
            return;
        }
        let count = ShelvedCount { place: place(), node: node.id.clone(), content: node.content, lasting, value };
        let counts = &mut self.extras().shelf.counts;
        // An impulse's copy of a node has the same count.
        match counts.iter_mut().find(|other| **other == ShelvedCount { value: other.value, ..count.clone() }) {
            Some(twin) => twin.value = twin.value.max(value),
            None => counts.push(count),
        }
    }

    /// Its shelf, unless that is empty.
    #[inline]
    pub fn shelf(&mut self) -> Option<&mut Shelf> {
        self.extras.as_mut().map(|extras| &mut extras.shelf).filter(|shelf| !shelf.is_empty())
    }
}

impl<S: Storage> TreeInstance<S> {
    /// Shelves all that belongs to the agent in this idle instance, and in those inside it.
    pub fn shelve(&self, core: &mut AgentCore) {
        let tree = &self.bound.tree;
        for field in &tree.layout.fields {
            if let Lifetime::Agent(lasting) = field.lifetime {
                core.shelve(
                    || self.bound.steps(),
                    tree.layout.node(field.node),
                    lasting,
                    self.words()[field.word as usize],
                );
            }
        }
        for inner in self.mounts().iter().filter_map(|mount| mount.instance.as_ref()) {
            inner.shelve(core);
        }
    }

    /// Takes the counts off the shelf whose nodes are in this instance, or in one inside it.
    pub fn take_own_counts(&mut self, shelf: &mut Shelf, library: &Library) {
        self.take_counts_if(shelf, &|count, bound, _| is_same_way(&count.place, &bound.steps(), library));
        // The slot that it ran in may have been extracted to a subtree meanwhile, or inlined from one.
        self.take_counts_if(shelf, &|count, bound, _| {
            let place = bound.steps();
            let last_steps = count.place.last().zip(place.last());
            // Two files may use one id, so the slot's name must agree too.
            let is_same_slot = |(old, new): (&Step, &Step)| {
                old.slot.is_some() && old.slot == new.slot && old.node == new.node && old.tree == new.tree
            };
            last_steps.is_some_and(is_same_slot) && is_same_way_but_for_calls(&count.place, &place, library)
        });
    }

    /// Takes the counts from the `first` on whose nodes are now in a tree inside their old one, or around it. A branch
    /// that is extracted to a subtree, or inlined from one, keeps its ids. Only `newcomers` can be such nodes.
    pub(super) fn take_moved_counts(
        &mut self,
        shelf: &mut Shelf,
        first: usize,
        newcomers: &[Newcomer],
        library: &Library,
    ) {
        let mut fresh = Shelf { counts: shelf.counts.split_off(first), keys: Vec::new() };
        self.take_counts_if(&mut fresh, &|count, bound, _| is_same_way(&count.place, &bound.steps(), library));
        self.take_counts_if(&mut fresh, &|count, bound, node| {
            newcomers.iter().any(|newcomer| newcomer.includes(bound, node))
                && is_same_way_but_for_calls(&count.place, &bound.steps(), library)
        });
        shelf.counts.append(&mut fresh.counts);
    }

    fn take_counts_if(
        &mut self,
        shelf: &mut Shelf,
        belongs_at: &impl Fn(&ShelvedCount, &BoundTree, NodeIndex) -> bool,
    ) {
        let parts = self.storage.parts_mut();
        let tree = &self.bound.tree;
        // A made-up id may have passed to another node, so what a branch holds comes first.
        for (needs_id, needs_content) in [(true, true), (false, true), (true, false)] {
            for field in &tree.layout.fields {
                let node = tree.layout.node(field.node);
                let is_its = |count: &ShelvedCount| {
                    field.lifetime == Lifetime::Agent(count.lasting)
                        && if needs_id { count.node == node.id } else { node.content != 0 }
                        && (!needs_content || count.content == node.content)
                        && belongs_at(count, &self.bound, field.node)
                };
                let is_free = parts.words[field.word as usize] == 0 || (needs_id && needs_content);
                if let Some(index) = shelf.counts.iter().position(is_its).filter(|_| is_free) {
                    field.pack(shelf.counts.remove(index).value, parts.words);
                }
            }
        }
        for inner in parts.mounts.iter_mut().filter_map(|mount| mount.instance.as_mut()) {
            inner.take_counts_if(shelf, belongs_at);
        }
    }

    /// Makes every use limit and cooldown as new, here and inside.
    pub fn reset_limits(&mut self) {
        let parts = self.storage.parts_mut();
        for field in &self.bound.tree.layout.fields {
            if matches!(field.lifetime, Lifetime::Agent(Lasting::Uses | Lasting::ReadyAt)) {
                parts.words[field.word as usize] = 0;
            }
        }
        for inner in parts.mounts.iter_mut().filter_map(|mount| mount.instance.as_mut()) {
            inner.reset_limits();
        }
    }
}

impl MainInstance {
    /// See [`Agent::reset_limits`](super::Agent::reset_limits).
    pub fn reset_all_limits(&mut self, core: &mut AgentCore) {
        self.reset_limits();
        if let Some(extras) = &mut core.extras {
            extras.shelf.counts.retain(|count| count.lasting == Lasting::Answered);
            if let Some(restart) = extras.unsettled.as_mut().and_then(|unsettled| unsettled.restart.as_mut()) {
                restart.resets_limits = true;
            }
        }
        core.changed |= RECHECK | TREES;
    }
}

fn is_same_step(shelved: &Step, present: &Step, library: &Library) -> bool {
    let is_same_site = shelved.node == present.node || (shelved.slot.is_some() && shelved.slot == present.slot);
    let known = KnownTree { name: &shelved.tree, content: shelved.content };
    is_same_site
        && shelved.copy == present.copy
        && (shelved.tree == present.tree || library.follow(known) == Some(&present.tree))
}

fn is_same_way(shelved: &[Step], present: &[Step], library: &Library) -> bool {
    shelved.len() == present.len() && shelved.iter().zip(present).all(|(old, new)| is_same_step(old, new, library))
}

/// Whether one way is the other with more steps put in, as extracting a branch does.
fn is_same_way_but_for_calls(shelved: &[Step], present: &[Step], library: &Library) -> bool {
    let mut shelved_steps = shelved.iter();
    let mut present_steps = present.iter();
    if shelved.len() < present.len() {
        shelved_steps.all(|old| present_steps.any(|new| is_same_step(old, new, library)))
    } else {
        present_steps.all(|new| shelved_steps.any(|old| is_same_step(old, new, library)))
    }
}
