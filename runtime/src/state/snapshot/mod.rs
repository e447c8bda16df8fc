//! Saves an agent, even mid-action, and restores it.

mod envelope;
mod format_1;
mod format_2;
mod reading;
mod writing;

use std::sync::Arc;

use format_2::{SavedAgent, SavedKey};

use super::standing::Phase;
use super::{Agent, ReadState, StateText};
use crate::base::{Entity, Error, ErrorKind, Loss, LossCause, LossKind, NodeRef, Value};
use crate::bind::Library;
use crate::program::GameKindIndex;

/// The version of the snapshots that are written.
const FORMAT: u32 = 2;

/// An agent as data, for any serde format.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot(Content);

#[derive(Clone, Debug, PartialEq)]
enum Content {
    Format1(Box<format_1::SavedAgent>),
    Format2(Box<SavedAgent>),
    /// Of this format, which is newer.
    Newer(u32),
}

/// An agent that was restored from a [`Snapshot`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The agent.
    pub agent: Agent,
    /// All that it couldn't take along to the trees as they are now.
    pub lost: Vec<Loss>,
    /// Why an action that was running can't go on, if one can't. It is the first such of `lost`.
    pub restarted: Option<String>,
    /// Saved actor keys and tags that the project no longer has, or has with another type.
    pub dropped: Vec<String>,
}

/// Reads the state of a game's kind of node.
pub(crate) type StateReader<'a> = &'a dyn Fn(GameKindIndex, &StateText) -> ReadState;

impl Snapshot {
    /// The name of the agent's main tree.
    pub fn tree(&self) -> &str {
        match &self.0 {
            Content::Format1(saved) => &saved.tree,
            Content::Format2(saved) => saved.trees.first().map_or("", |main| &main.name),
            Content::Newer(_) => "",
        }
    }

    /// Every actor key, with its value.
    pub fn keys(&self) -> Vec<(&str, &Value)> {
        match &self.0 {
            Content::Format1(saved) => saved.actor.iter().map(|(name, value)| (&**name, value)).collect(),
            Content::Format2(saved) => saved.actor_keys().map(|key| (&*key.name, &key.value)).collect(),
            Content::Newer(_) => Vec::new(),
        }
    }

    /// An actor key's value.
    pub fn value(&self, key: &str) -> Option<&Value> {
        self.keys().into_iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// Sets an actor key, or adds one. Restoring the agent checks it against the trees.
    pub fn set_value(&mut self, key: &str, value: Value) {
        let old_names = match &self.0 {
            Content::Format2(saved) => {
                saved.actor_keys().find(|saved| *saved.name == *key).map(|key| key.old_names.clone())
            }
            _ => None,
        };
        let old_names = old_names.unwrap_or_default();
        self.remove_key(key);
        match &mut self.0 {
            Content::Format1(saved) => saved.actor.push((key.into(), value)),
            Content::Format2(saved) => {
                if let Some(main) = saved.trees.first_mut() {
                    main.keys.push(SavedKey { name: key.into(), old_names, value, is_written: true, is_local: false });
                }
            }
            Content::Newer(_) => {}
        }
    }

    /// Takes an actor key out, so that the agent starts with its default. Gives the value that it had.
    pub fn remove_key(&mut self, key: &str) -> Option<Value> {
        let value = self.value(key).cloned();
        match &mut self.0 {
            Content::Format1(saved) => saved.actor.retain(|(name, _)| **name != *key),
            Content::Format2(saved) => {
                if let Some(main) = saved.trees.first_mut() {
                    main.keys.retain(|saved| saved.is_local || *saved.name != *key);
                    // Guards that read it must look again.
                    main.version.wiring = 0;
                }
            }
            Content::Newer(_) => {}
        }
        value
    }

    /// Replaces each entity that it holds, for a game whose entities have other numbers after a load. One that is gone
    /// can become [`Entity::NONE`]. An action's own state is left as it is.
    pub fn map_entities(&mut self, mut replace: impl FnMut(Entity) -> Entity) {
        match &mut self.0 {
            Content::Format1(saved) => {
                for (_, value) in &mut saved.actor {
                    value.map_entities(&mut replace);
                }
            }
            Content::Format2(saved) => saved.map_entities(&mut replace),
            Content::Newer(_) => {}
        }
    }

    /// The actions and waits that were running, each with its kind. A snapshot of format 1 doesn't say.
    pub fn running(&self) -> Vec<(NodeRef, Arc<str>)> {
        let Content::Format2(saved) = &self.0 else { return Vec::new() };
        let mut running: Vec<_> =
            saved.orphans.iter().map(|orphan| (orphan.node.clone(), orphan.call.kind.clone())).collect();
        for tree in &saved.trees {
            let is_site = |node| tree.sites.iter().any(|site| site.node == node);
            let actions =
                tree.standings.iter().filter(|standing| standing.phase == Phase::Running && !is_site(standing.node));
            running.extend(actions.filter_map(|action| tree.node_and_kind(action.node)));
        }
        running
    }

    /// Each running node whose state the game's type refused to write or to read back, with that type's reason.
    /// When the agent is restored, such a node is aborted with a default state, and starts again.
    pub fn unsaved(&self) -> Vec<(Loss, &str)> {
        let Content::Format2(saved) = &self.0 else { return Vec::new() };
        let in_trees = saved
            .trees
            .iter()
            .flat_map(|tree| tree.calls.iter().filter_map(|call| Some((tree.node_and_kind(call.node)?, &call.state))));
        let orphans =
            saved.orphans.iter().map(|orphan| ((orphan.node.clone(), orphan.call.kind.clone()), &orphan.state));
        let unsaved = in_trees.chain(orphans).filter_map(|((node, kind), state)| {
            let StateText::Unsaved(reason) = state else { return None };
            Some((Loss::new(LossKind::Action, &node.tree, &node.id, kind, LossCause::UnreadableState), reason.as_str()))
        });
        unsaved.collect()
    }

    pub(crate) fn restore(&self, library: &Library, stamp: u32, read_state: StateReader) -> Result<Restored, Error> {
        match &self.0 {
            Content::Format1(saved) => {
                let (upgraded, lost) = saved.upgrade(library)?;
                upgraded.restore(lost, library, stamp, read_state)
            }
            Content::Format2(saved) => saved.restore(Vec::new(), library, stamp, read_state),
            Content::Newer(format) => {
                let message = format!("the snapshot has format {format}, and this Regraft reads up to format {FORMAT}");
                Err(Error::new(ErrorKind::NewerFormat, message))
            }
        }
    }
}
