//! The component that makes an entity an NPC.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use regraft::{Agent, Error, Key, KeyValue, Listen, Message, Runtime, Value};

use crate::task::RunningTask;
use crate::{Target, Turn};

/// Something that the game has asked of a brain, to be done before its next tick.
type Request = Box<dyn FnOnce(&Runtime<Turn<'static>>, &mut Agent) -> Result<(), Error> + Send + Sync>;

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
    /// The group that it is to move to, which may be none.
    new_group: Option<Option<String>>,
    writes: HashMap<&'static str, Value>,
    requests: Vec<Request>,
    has_logged_failure: bool,
    /// Whether its agent has been taken out for a tick. If a node replaces the brain in that tick, the new one has
    /// false here, and so isn't given the old agent.
    pub(crate) is_ticking: bool,
    pub(crate) tasks: Vec<RunningTask>,
}

impl Brain {
    /// For a tree or an archetype. Its dice are seeded by its entity.
    pub fn new(tree: &str) -> Self {
        Self {
            tree: tree.to_owned(),
            seed: None,
            agent: None,
            new_group: None,
            writes: HashMap::new(),
            requests: Vec::new(),
            has_logged_failure: false,
            is_ticking: false,
            tasks: Vec::new(),
        }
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

    /// Puts it in a group from the start.
    pub fn in_group(mut self, group: &str) -> Self {
        self.set_group(Some(group));
        self
    }

    /// Its agent, once its tree has loaded. It lacks what was asked since its last tick, so save it just after
    /// [`RegraftSystems`](crate::RegraftSystems).
    pub fn agent(&self) -> Option<&Agent> {
        self.agent.as_ref()
    }

    /// An actor key's value. None if there is no such key yet, or it has another type.
    pub fn get<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        match self.writes.get(key.name()) {
            Some(written) => T::from_value(written.clone()),
            None => self.agent()?.get(key),
        }
    }

    /// Sets an actor key.
    pub fn set<T: KeyValue>(&mut self, key: Key<T>, value: T) {
        self.writes.insert(key.name(), value.into_value());
    }

    /// Gives it a tag, or takes one away.
    pub fn set_tag(&mut self, tag: &str, has_it: bool) {
        let tag = tag.to_owned();
        self.requests.push(Box::new(move |runtime, agent| runtime.set_tag(agent, &tag, has_it)));
    }

    /// Fires one of the project's events at it, `with` a detail such as `sword`.
    pub fn fire(&mut self, event: &str, with: Option<&str>) {
        let event = event.to_owned();
        let with = with.map(str::to_owned);
        self.requests.push(Box::new(move |runtime, agent| runtime.fire(agent, &event, with.as_deref())));
    }

    /// As [`Self::fire`], for an event that has values.
    pub fn fire_message(&mut self, message: Message) {
        self.requests.push(Box::new(move |runtime, agent| runtime.fire_message(agent, &message)));
    }

    /// Puts it in the group of this name, or with none, takes it out of its group.
    pub fn set_group(&mut self, group: Option<&str>) {
        self.new_group = Some(group.map(str::to_owned));
    }

    /// Asks for `tree` to be mounted in a slot at its next safe point, or with none, for the slot to be emptied.
    pub fn swap(&mut self, slot: &str, tree: Option<&str>) {
        let slot = slot.to_owned();
        let tree = tree.map(str::to_owned);
        self.requests.push(Box::new(move |runtime, agent| runtime.swap(agent, &slot, tree.as_deref())));
    }

    /// See [`Runtime::restart`].
    pub fn restart(&mut self) {
        self.requests.push(Box::new(|runtime, agent| {
            runtime.restart(agent);
            Ok(())
        }));
    }

    /// Makes all its cooldowns and use limits as new.
    pub fn reset_limits(&mut self) {
        self.requests.push(Box::new(|_, agent| {
            agent.reset_limits();
            Ok(())
        }));
    }

    /// Chooses how much it reports as [`BrainMessage`](crate::BrainMessage)s.
    pub fn listen(&mut self, level: Listen) {
        self.requests.push(Box::new(move |_, agent| {
            agent.listen(level);
            Ok(())
        }));
    }

    /// Takes its agent out for a tick, with all that was asked of it done.
    pub(crate) fn take_agent(&mut self, runtime: &Runtime<Turn<'static>>, npc: Entity) -> Option<Agent> {
        self.do_requests(runtime, npc)?;
        self.agent.take()
    }

    /// Does all that was asked of it, if its tree can run.
    pub(crate) fn do_requests(&mut self, runtime: &Runtime<Turn<'static>>, npc: Entity) -> Option<&mut Agent> {
        let mut agent = self.agent.take().or_else(|| self.spawn_agent(runtime, npc))?;
        let entity = Target(Some(npc)).into();
        if agent.entity() != entity {
            runtime.set_entity(&mut agent, entity);
        }
        // Before the writes, since joining a group replaces the values of its keys.
        if let Some(group) = self.new_group.take() {
            runtime.set_group(&mut agent, group.as_deref());
        }
        let log_error = |error| tracing::warn!("the brain of {npc}: {error}");
        for (key, value) in self.writes.drain() {
            agent.set_value(key, &value).unwrap_or_else(log_error);
        }
        for request in self.requests.drain(..) {
            request(runtime, &mut agent).unwrap_or_else(log_error);
        }
        Some(self.agent.insert(agent))
    }

    /// It is tried on every tick, since a later save may put the tree right. A failure is logged once.
    fn spawn_agent(&mut self, runtime: &Runtime<Turn<'static>>, npc: Entity) -> Option<Agent> {
        let spawned = runtime.spawn(&self.tree, self.seed.unwrap_or(npc.to_bits()));
        if let Err(error) = &spawned
            && !self.has_logged_failure
        {
            tracing::error!("the brain of {npc} can't start: {error}");
            self.has_logged_failure = true;
        }
        spawned.ok()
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
