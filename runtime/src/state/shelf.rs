//! What an agent remembers of nodes and keys that it doesn't have now: they were swapped out, or edited away.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{AgentCore, MainInstance, Storage, TreeInstance};
use crate::base::changes::{RECHECK, TREES};
use crate::base::{Blackboard, Value};
use crate::bind::{KnownTree, Library, Step};
use crate::program::{Lasting, Lifetime, NodeName};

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

impl Shelf {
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
        let has_run_out = lasting == Lasting::ReadyAt && f64::from_bits(value) <= self.clock;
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
        self.take_counts_if(shelf, &|count, place| {
            count.place.len() == place.len() && count.leads_along(place, library)
        });
    }

    /// Takes the counts from the `first` on whose nodes are now in a tree inside their old one, or around it. A branch
    /// that is extracted to a subtree, or inlined from one, keeps its ids.
    pub fn take_moved_counts(&mut self, shelf: &mut Shelf, first: usize, library: &Library) {
        let mut fresh = Shelf { counts: shelf.counts.split_off(first), keys: Vec::new() };
        self.take_own_counts(&mut fresh, library);
        self.take_counts_if(&mut fresh, &|count, place| count.leads_along(place, library));
        shelf.counts.append(&mut fresh.counts);
    }

    fn take_counts_if(&mut self, shelf: &mut Shelf, belongs_at: &impl Fn(&ShelvedCount, &[Step]) -> bool) {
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
                        && belongs_at(count, &self.bound.steps())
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
    fn reset_limits(&mut self) {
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

impl ShelvedCount {
    /// Whether its way and the way to a present `place` agree, as far as the shorter one goes.
    fn leads_along(&self, place: &[Step], library: &Library) -> bool {
        self.place.iter().zip(place).all(|(shelved, present)| {
            let is_same_site = shelved.node == present.node || (shelved.slot.is_some() && shelved.slot == present.slot);
            let known = KnownTree { name: &shelved.tree, content: shelved.content };
            is_same_site
                && shelved.copy == present.copy
                && (shelved.tree == present.tree || library.follow(known) == Some(&present.tree))
        })
    }
}
