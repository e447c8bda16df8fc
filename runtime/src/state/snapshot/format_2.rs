//! Snapshot format 2, which names everything. The field names here, and their order, are those of the format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::changes::Changes;
use crate::base::{Blackboard, Entity, Listen, NodeRef, Value};
use crate::bind::{KnownTree, Version};
use crate::program::{Lifetime, NodeIndex, NodeName};
use crate::state::Firing;
use crate::state::membership::Card;
use crate::state::standing::Phase;
use crate::state::{Activity, LooseCall, Restart, Shelf, StateText, Task};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedAgent {
    pub archetype: Option<Arc<str>>,
    pub clock: f64,
    pub dice: u64,
    pub tags: Vec<String>,
    /// The tags that the game has given or taken away, which don't follow the archetype.
    pub chosen_tags: Vec<String>,
    /// The main tree, then each that is mounted, outer ones first. Formats limit nesting, so it is a flat list.
    pub trees: Vec<SavedTree>,
    pub orphans: Vec<SavedOrphan>,
    pub restart: Option<Restart>,
    pub shelf: Shelf,
    pub firings: Vec<Firing>,
    pub tasks: Vec<Task>,
    pub serial: u64,
    pub changed: Changes,
    pub listen: Listen,
    pub card: Option<Card>,
    /// Its group keys, as it last took them from the group or gave them to it.
    pub agreed_keys: Blackboard,
}

/// One instance. Each `node` and `child` below is a place in `nodes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedTree {
    pub name: Arc<str>,
    pub mount: Arc<str>,
    /// Finds a file that has moved.
    pub content: u64,
    pub version: Version,
    pub keys: Vec<SavedKey>,
    /// The nodes that have state, those above them, and the children of those that run. Parents come first.
    pub nodes: Vec<NodeName>,
    pub standings: Vec<SavedStanding>,
    pub fields: Vec<SavedField>,
    pub calls: Vec<SavedCall>,
    pub sites: Vec<SavedSite>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedKey {
    pub name: Arc<str>,
    pub old_names: Vec<Arc<str>>,
    pub value: Value,
    /// One that isn't follows its default.
    pub is_written: bool,
    pub is_local: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedStanding {
    pub node: NodeIndex,
    pub phase: Phase,
    pub is_safe: bool,
    pub duty: Option<SavedDuty>,
    /// Its lasting word, if its run were to end now.
    pub after_use: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedDuty {
    Start,
    Retest,
}

/// A time is the bits of its `f64`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedField {
    pub node: NodeIndex,
    pub child: Option<NodeIndex>,
    pub name: Arc<str>,
    pub lifetime: Lifetime,
    pub value: u64,
}

/// A game node that has started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedCall {
    pub node: NodeIndex,
    pub call: LooseCall,
    pub state: StateText,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedOrphan {
    pub node: NodeRef,
    pub call: LooseCall,
    pub state: StateText,
    pub activity: Activity,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedSite {
    pub node: NodeIndex,
    /// The slot's path. A subtree call has none.
    pub slot: Option<Arc<str>>,
    /// What is mounted, as a place in [`SavedAgent::trees`].
    pub tree: Option<u32>,
    pub is_chosen: bool,
    /// Whether a swap is pending.
    pub is_switching: bool,
    /// That swap's tree, with its content.
    pub next: Option<(Arc<str>, u64)>,
}

impl SavedAgent {
    pub fn map_entities(&mut self, replace: &mut dyn FnMut(Entity) -> Entity) {
        let mut values: Vec<&mut Value> = Vec::new();
        let mut calls: Vec<_> = self.orphans.iter_mut().map(|orphan| &mut orphan.call).collect();
        for tree in &mut self.trees {
            values.extend(tree.keys.iter_mut().map(|key| &mut key.value));
            calls.extend(tree.calls.iter_mut().map(|saved| &mut saved.call));
        }
        values.extend(calls.into_iter().flat_map(|call| &mut call.arguments).map(|argument| &mut argument.value));
        let mut boards = vec![&mut self.shelf.keys, &mut self.agreed_keys];
        boards.extend(self.firings.iter_mut().map(|firing| &mut firing.values));
        for task in &mut self.tasks {
            boards.push(&mut task.args);
            values.extend(task.outputs.iter_mut().map(|(_, value)| value));
        }
        values.extend(boards.into_iter().flatten().map(|(_, value)| value));

        let mut has_lost_one = false;
        let mut replace = |entity| {
            let new = replace(entity);
            has_lost_one |= !new.is_set();
            new
        };
        for value in values {
            value.map_entities(&mut replace);
        }
        if let Some(card) = self.card.as_mut().filter(|card| card.entity.is_set()) {
            card.entity = replace(card.entity);
        }
        if has_lost_one {
            // Guards that read it must look again.
            self.changed = Changes::MAX;
        }
    }

    pub fn actor_keys(&self) -> impl Iterator<Item = &SavedKey> {
        self.trees.iter().take(1).flat_map(|main| &main.keys).filter(|key| !key.is_local)
    }
}

impl SavedTree {
    pub fn known(&self) -> KnownTree<'_> {
        KnownTree { name: &self.name, content: self.content }
    }

    pub fn node_and_kind(&self, node: NodeIndex) -> Option<(NodeRef, Arc<str>)> {
        let name = self.nodes.get(node as usize)?;
        Some((NodeRef { tree: self.name.clone(), mount: self.mount.clone(), id: name.id.clone() }, name.kind.clone()))
    }
}
