//! The component that makes an entity an NPC.

use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use regraft::{Agent, Crowd, Error, Key, KeyValue, Listen, Message, Runtime, Value};

use crate::seat::Seat;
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
    /// An agent from a snapshot, until it has its seat.
    restored: Option<Box<Agent>>,
    /// None until its tree can run.
    pub(crate) seat: Option<Arc<Seat>>,
    /// What [`Self::agent`] has given since the last tick.
    copy: OnceLock<Option<Box<Agent>>>,
    /// The group that it is to move to, which may be none.
    new_group: Option<Option<String>>,
    writes: Vec<(&'static str, Value)>,
    requests: Vec<Request>,
    has_logged_failure: bool,
}

impl Brain {
    /// For a tree or an archetype. Its dice are seeded by its entity.
    pub fn new(tree: &str) -> Self {
        Self {
            tree: tree.to_owned(),
            seed: None,
            restored: None,
            seat: None,
            copy: OnceLock::new(),
            new_group: None,
            writes: Vec::new(),
            requests: Vec::new(),
            has_logged_failure: false,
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

    /// A copy of its agent, once its tree has loaded. It lacks what was asked since its last tick, so save it just after
    /// [`RegraftSystems`](crate::RegraftSystems).
    pub fn agent(&self) -> Option<&Agent> {
        let Some(seat) = &self.seat else { return self.restored.as_deref() };
        let index = seat.index()?;
        let copy = || {
            seat.shared.copied().push(seat.npc);
            seat.shared.write().agent(index).cloned().map(Box::new)
        };
        self.copy.get_or_init(copy).as_deref()
    }

    /// An actor key's value. None if there is no such key yet, or it has another type.
    pub fn get<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        if let Some((_, written)) = self.writes.iter().find(|(name, _)| *name == key.name()) {
            return T::from_value(written.clone());
        }
        match &self.seat {
            Some(seat) => seat.shared.read().get(seat.index()?, key),
            None => self.restored.as_ref()?.get(key),
        }
    }

    /// Sets an actor key.
    pub fn set<T: KeyValue>(&mut self, key: Key<T>, value: T) {
        self.writes.retain(|(name, _)| *name != key.name());
        self.writes.push((key.name(), value.into_value()));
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

    /// See [`Agent::record`].
    pub fn record(&mut self, seconds: f64) {
        self.requests.push(Box::new(move |_, agent| {
            agent.record(seconds);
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

    /// Its agent's place in the crowd.
    pub(crate) fn index(&self) -> Option<usize> {
        self.seat.as_ref()?.index()
    }

    pub(crate) fn leave_seat(&mut self) -> Option<Arc<Seat>> {
        self.forget_copy();
        self.seat.take()
    }

    pub(crate) fn forget_copy(&mut self) {
        self.copy.take();
    }

    /// Does all that was asked of it. Its agent sleeps on through writes that change no test's answer.
    pub(crate) fn do_requests(&mut self, crowd: &mut Crowd, runtime: &Runtime<Turn<'static>>) {
        let Some((npc, index)) = self.seat.as_ref().and_then(|seat| Some((seat.npc, seat.index()?))) else { return };
        // Before the writes, since joining a group replaces the values of its keys.
        if let Some(group) = self.new_group.take()
            && let Some(agent) = crowd.agent_mut(index)
        {
            runtime.set_group(agent, group.as_deref());
        }
        let log_error = |error| tracing::warn!("the brain of {npc}: {error}");
        for (key, value) in self.writes.drain(..) {
            crowd.set_value(index, key, &value).unwrap_or_else(log_error);
        }
        for request in self.requests.drain(..) {
            if let Some(agent) = crowd.agent_mut(index) {
                request(runtime, agent).unwrap_or_else(log_error);
            }
        }
    }

    /// The agent that it starts with, if its tree can run.
    pub(crate) fn first_agent(&mut self, runtime: &Runtime<Turn<'static>>, npc: Entity) -> Option<Agent> {
        let mut agent = self.restored.take().map(|restored| *restored).or_else(|| self.spawn_agent(runtime, npc))?;
        let entity = Target(Some(npc)).into();
        if agent.entity() != entity {
            runtime.set_entity(&mut agent, entity);
        }
        Some(agent)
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
        Self { restored: Some(Box::new(agent)), ..brain }
    }
}
