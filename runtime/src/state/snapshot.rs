//! Saves an agent, even mid-action, and restores it. The field names here are those of the snapshot format.

use std::sync::Arc;

use regraft_formats::FORMAT;
use serde::{Deserialize, Serialize};

use super::agent_core::Firing;
use super::instance::AnyInstance;
use super::slots::Choice;
use super::{
    Agent, AgentCore, Cursor, MainInstance, Mount, PendingTree, StateCell, Storage, StoredState, Task, TreeInstance,
    cell_at,
};
use crate::base::changes::{Changes, RECHECK};
use crate::base::{Blackboard, Error, ErrorKind, hash};
use crate::bind::{BoundTree, Library};
use crate::program::{GameKindIndex, KeySource, NodeIndex};

const DAMAGED: &str = "the snapshot is damaged";

/// An agent as data, for any serde format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    format: u32,
    tree: String,
    clock: f64,
    dice: u64,
    tags: Vec<String>,
    actor: Blackboard,
    /// The trees that swaps put in its slots.
    choices: Vec<Choice>,
    firings: Vec<Firing>,
    serial: u64,
    progress: Progress,
    /// A hash of `progress`, whose numbers index into trees and so are only trusted if they are as they were saved.
    checksum: u64,
}

/// The part that only fits the trees that it was saved with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Progress {
    /// The main tree, then each that is mounted, outer ones first. Formats limit nesting, so it is a flat list.
    frames: Vec<SavedInstance>,
    changed: Changes,
    tasks: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "SavedFrame")]
struct SavedInstance {
    tree: Arc<str>,
    shape: u64,
    cursor: u32,
    keys: Blackboard,
    /// The words after its keys.
    words: Vec<u64>,
    /// Each running game node and its state, the state as JSON so that formats without field names work too.
    states: Vec<(NodeIndex, Option<String>)>,
    mounts: Vec<SavedMount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedMount {
    is_filled: bool,
    chosen: bool,
    /// Whether a swap is pending.
    is_switching: bool,
    /// That swap's tree.
    next: Option<Arc<str>>,
}

/// An agent that was restored from a [`Snapshot`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The agent.
    pub agent: Agent,
    /// Why it couldn't keep its place, if it couldn't. It then starts from its root, with its actor keys, its tags
    /// and the trees in its slots; the actions that were running get no abort call.
    pub restarted: Option<String>,
    /// Saved actor keys and tags that the project no longer has, or has with another type.
    pub dropped: Vec<String>,
}

/// Reads the state of a game's kind of node from JSON.
type ReadState<'a> = &'a dyn Fn(GameKindIndex, &str) -> Option<StoredState>;

impl Progress {
    fn checksum(&self) -> u64 {
        let describe = |saved: &SavedInstance| {
            let words: Vec<_> = saved.words.iter().map(u64::to_string).collect();
            let filled: String = saved.mounts.iter().map(|mount| if mount.is_filled { '1' } else { '0' }).collect();
            format!("{} {} {} ({filled})", saved.shape, saved.cursor, words.join(" "))
        };
        hash(&self.frames.iter().map(describe).collect::<String>())
    }
}

impl Snapshot {
    /// `agent` must have caught up with `library`.
    pub(crate) fn of(agent: Agent, library: &Library) -> Self {
        let Agent { core, first_cell, main } = agent;
        let extras = core.extras.unwrap_or_default();
        let mut progress = Progress { frames: Vec::new(), changed: core.changed, tasks: extras.tasks };
        save_instances(&main, &first_cell, &mut progress.frames);
        Self {
            format: FORMAT,
            tree: main.bound.name().to_string(),
            clock: core.clock,
            dice: core.dice.state(),
            tags: library.layout.tag_names(core.tags).map(str::to_owned).collect(),
            actor: main.actor_blackboard(),
            choices: main.choices(),
            firings: extras.firings,
            serial: extras.serial,
            checksum: progress.checksum(),
            progress,
        }
    }

    pub(crate) fn restore(&self, library: &Library, stamp: u32, read_state: ReadState) -> Result<Restored, Error> {
        if self.format > FORMAT {
            let message = format!("the snapshot has format {}, and this Regraft reads format {FORMAT}", self.format);
            return Err(Error::new(ErrorKind::NewerFormat, message));
        }
        let bound = library.main(&self.tree)?;
        let mut core = AgentCore::new(self.dice, stamp);
        core.clock = if self.clock.is_finite() { self.clock } else { 0.0 };
        let mut first_cell = None;
        let mut reader = Reader { saved: self.progress.frames.iter(), library, read_state };
        let in_place = if self.progress.checksum() == self.checksum {
            reader.instance(bound.clone(), &mut first_cell)
        } else {
            Err(DAMAGED.to_owned())
        };
        let restarted = in_place.as_ref().err().cloned();
        let mut main = in_place.unwrap_or_else(|_| {
            let mut fresh = MainInstance::new(bound.clone());
            fresh.mount_choices(&self.choices, &mut core, library);
            fresh
        });
        if self.serial > 0 {
            let extras = core.extras();
            extras.serial = self.serial;
            extras.firings.clone_from(&self.firings);
            if restarted.is_none() {
                extras.tasks.clone_from(&self.progress.tasks);
            }
        }
        core.changed = self.progress.changed | RECHECK;
        let mut dropped = Vec::new();
        for (name, value) in &self.actor {
            if !main.restore_actor_key(name, value) {
                dropped.push(name.to_string());
            }
        }
        for tag in &self.tags {
            match library.layout.tag_bit(tag) {
                Some(bit) => core.tags |= bit,
                None => dropped.push(tag.clone()),
            }
        }
        Ok(Restored { agent: Agent { core, first_cell, main }, restarted, dropped })
    }
}

/// Turns saved instances back into running ones. An error is the reason why the agent can't keep its place.
struct Reader<'a> {
    saved: std::slice::Iter<'a, SavedInstance>,
    library: &'a Library,
    read_state: ReadState<'a>,
}

impl Reader<'_> {
    /// The next saved instance, with all that is mounted in it.
    fn instance<S: Storage>(
        &mut self,
        bound: Arc<BoundTree>,
        first_cell: &mut StateCell,
    ) -> Result<TreeInstance<S>, String> {
        let saved = self.saved.next().ok_or(DAMAGED)?;
        let mut instance = self.own_state::<S>(bound.clone(), first_cell, saved)?;
        let view = instance.view_alone(first_cell);
        let later_cells = view.game_storage.map_or(&mut [][..], |storage| &mut storage.cells);
        for (site, (mount, was)) in view.mounts.iter_mut().zip(&saved.mounts).enumerate() {
            let library = self.library;
            let bind = |name: &str| bound.bind_at(site, name, library).map_err(|error| error.message().to_owned());
            mount.instance = None;
            if was.chosen {
                mount.mark_chosen();
            }
            if was.is_filled {
                let inner = bind(&self.saved.as_slice().first().ok_or(DAMAGED)?.tree)?;
                let cell = cell_at(bound.tree.interface.sites[site].cell, view.first_cell, later_cells);
                mount.instance = Some(self.instance(inner, cell)?);
            }
            if was.is_switching {
                let next = was.next.as_deref().map(bind).transpose()?;
                let swap = PendingTree::swap(bound.sites[site].path.clone(), next);
                mount.replace_when_safe(swap, &mut AgentCore::new(0, 0), library);
            }
        }
        Ok(instance)
    }

    fn own_state<S: Storage>(
        &self,
        bound: Arc<BoundTree>,
        first_cell: &mut StateCell,
        saved: &SavedInstance,
    ) -> Result<TreeInstance<S>, String> {
        let tree = bound.tree.clone();
        let name = &tree.interface.name;
        let mut instance = TreeInstance::<S>::new(bound);
        let parts = instance.storage.parts_mut();
        let words = &mut parts.words[tree.key_words as usize..];
        if saved.shape != tree.shape || saved.words.len() != words.len() || saved.mounts.len() != parts.mounts.len() {
            return Err(format!("`{name}` has changed since the snapshot"));
        }
        words.copy_from_slice(&saved.words);
        instance.cursor = Cursor(saved.cursor);
        for (name, value) in &saved.keys {
            instance.restore_key(name, value);
        }
        for node in instance.running_nodes() {
            let Some(game) = tree.nodes[node as usize].op.game_node().filter(|game| game.has_state) else { continue };
            let json = saved.states.iter().find(|(saved, _)| *saved == node).and_then(|(_, json)| json.as_deref());
            let Some(state) = json.and_then(|json| (self.read_state)(game.kind, json)) else {
                return Err(format!("the state of node {} in `{name}` can't be read", tree.ids[node as usize]));
            };
            *instance.view_alone(first_cell).cell(game.cell) = Some(state);
        }
        Ok(instance)
    }
}

/// Saves an instance, and then all that is mounted in it.
fn save_instances(instance: &AnyInstance, first_cell: &StateCell, saved: &mut Vec<SavedInstance>) {
    saved.push(save_instance(instance, first_cell));
    for (site, mount) in instance.bound.tree.interface.sites.iter().zip(instance.mounts()) {
        if let (Some(inner), Some(cell)) = (mount.any_instance(), instance.cell(site.cell, first_cell)) {
            save_instances(inner, cell, saved);
        }
    }
}

fn save_instance(instance: &AnyInstance, first_cell: &StateCell) -> SavedInstance {
    let tree = &instance.bound.tree;
    let state_of = |node: NodeIndex| {
        let cell = instance.cell(tree.nodes[node as usize].op.game_node()?.state_cell()?, first_cell)?;
        Some((node, cell.as_ref().and_then(StoredState::to_json)))
    };
    // The main tree's other keys are saved as the actor's.
    let is_main = instance.bound.mount().is_empty();
    SavedInstance {
        tree: instance.bound.name().clone(),
        shape: tree.shape,
        cursor: instance.cursor.0,
        keys: instance.blackboard(|key| !is_main || key.source == KeySource::Local),
        words: instance.words()[tree.key_words as usize..].to_vec(),
        states: instance.running_nodes().into_iter().filter_map(state_of).collect(),
        mounts: instance.mounts().iter().map(save_mount).collect(),
    }
}

fn save_mount(mount: &Mount) -> SavedMount {
    let swap = mount.pending().filter(|pending| pending.is_swap());
    SavedMount {
        is_filled: mount.instance.is_some(),
        chosen: mount.is_chosen(),
        is_switching: swap.is_some(),
        next: swap.and_then(PendingTree::tree_name),
    }
}
