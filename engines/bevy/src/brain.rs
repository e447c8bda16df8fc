//! The component that makes an entity an NPC.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use regraft::{Agent, Error, Key, KeyValue, Listen, Runtime, TaskId, Value};

use crate::Turn;

type Order = Box<dyn FnOnce(&Runtime<Turn<'static>>, &mut Agent) -> Result<(), Error> + Send + Sync>;

/// Runs a tree for its entity. Removing or replacing it, or despawning the entity, aborts its actions.
///
/// What is asked of it happens before its next tick, so it can be set up before the project has loaded. What
/// fails then is logged.
#[derive(Component)]
pub struct Brain {
    tree: String,
    seed: Option<u64>,
    /// None until its tree can run, and during its own tick.
    pub(crate) agent: Option<Agent>,
    writes: HashMap<&'static str, Value>,
    orders: Vec<Order>,
    has_complained: bool,
    /// Whether its agent is out for a tick. A brain that has replaced it meanwhile isn't.
    pub(crate) is_thinking: bool,
    pub(crate) tasks: Vec<(TaskId, Entity)>,
}

impl Brain {
    /// For a tree or an archetype. Its dice are seeded by its entity.
    pub fn new(tree: &str) -> Self {
        let (seed, agent, writes, orders, has_complained, is_thinking, tasks) = Default::default();
        Self { tree: tree.to_owned(), seed, agent, writes, orders, has_complained, is_thinking, tasks }
    }

    /// Seeds its dice.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Gives an actor key its first value.
    pub fn with<T: KeyValue>(mut self, key: Key<T>, value: T) -> Self {
        self.set(key, value);
        self
    }

    /// Its agent, once its tree has loaded. It lacks what was asked since its last tick, so save it just after
    /// [`RegraftSystems`](crate::RegraftSystems).
    pub fn agent(&self) -> Option<&Agent> {
        self.agent.as_ref()
    }

    /// An actor key's value. None if there is no such key yet, or it has another type.
    pub fn get<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        self.writes.get(key.name()).map_or_else(|| self.agent()?.get(key), |value| T::from_value(value.clone()))
    }

    /// Sets an actor key.
    pub fn set<T: KeyValue>(&mut self, key: Key<T>, value: T) {
        self.writes.insert(key.name(), value.into_value());
    }

    /// Gives it a tag, or takes one away.
    pub fn set_tag(&mut self, tag: &str, has_it: bool) {
        let tag = tag.to_owned();
        self.orders.push(Box::new(move |runtime, agent| runtime.set_tag(agent, &tag, has_it)));
    }

    /// Fires one of the project's events at it, `with` a detail such as `sword`.
    pub fn fire(&mut self, event: &str, with: Option<&str>) {
        let (event, with) = (event.to_owned(), with.map(str::to_owned));
        self.orders.push(Box::new(move |runtime, agent| runtime.fire(agent, &event, with.as_deref())));
    }

    /// Asks for `tree` to be mounted in a slot at its next safe point, or with none, for the slot to be emptied.
    pub fn swap(&mut self, slot: &str, tree: Option<&str>) {
        let (slot, tree) = (slot.to_owned(), tree.map(str::to_owned));
        self.orders.push(Box::new(move |runtime, agent| runtime.swap(agent, &slot, tree.as_deref())));
    }

    /// Chooses how much it reports as [`BrainMessage`](crate::BrainMessage)s.
    pub fn listen(&mut self, level: Listen) {
        self.orders.push(Box::new(move |_, agent| (agent.listen(level), Ok(())).1));
    }

    /// Takes its agent out for a tick, with all that was asked of it done.
    pub(crate) fn take_agent(&mut self, runtime: &Runtime<Turn<'static>>, npc: Entity) -> Option<Agent> {
        let mut agent =
            match self.agent.take().map_or_else(|| runtime.spawn(&self.tree, self.seed.unwrap_or(npc.to_bits())), Ok) {
                Ok(agent) => agent,
                // A later save may put the tree right, so it goes on trying.
                Err(error) => {
                    if !std::mem::replace(&mut self.has_complained, true) {
                        tracing::error!("the brain of {npc} can't start: {error}");
                    }
                    return None;
                }
            };
        let complain = |error| tracing::warn!("the brain of {npc}: {error}");
        self.writes.drain().for_each(|(key, value)| agent.set_value(key, &value).unwrap_or_else(complain));
        self.orders.drain(..).for_each(|order| order(runtime, &mut agent).unwrap_or_else(complain));
        Some(agent)
    }
}

/// For an agent that was restored from a snapshot. The actions that it was in the middle of start again.
impl From<Agent> for Brain {
    fn from(mut agent: Agent) -> Self {
        agent.restart_tasks();
        let brain = Self::new(agent.tree());
        Self { agent: Some(agent), ..brain }
    }
}
