//! A scenario's events: what the game does to the NPCs and the stage between ticks.

use regraft::{Entity, ErrorKind, Message, Value};
use regraft_formats::{FiredEvent, Json, Outcome, Role, ScenarioEvent, did_you_mean};

use super::Simulation;
use super::check::check_place;
use crate::actions::declaration_of;

impl Simulation {
    /// Adds an event for the next tick, unless it can't be applied.
    pub(crate) fn schedule(&mut self, event: ScenarioEvent) -> Result<(), String> {
        let event = ScenarioEvent { tick: self.state.tick + 1, ..event };
        let before = self.checkpoint();
        let trial = self.apply(&event);
        self.restore(&before);
        trial?;
        let last_earlier = self.scenario.events.iter().rposition(|other| other.tick <= event.tick);
        self.scenario.events.insert(last_earlier.map_or(0, |index| index + 1), event);
        Ok(())
    }

    /// Takes back an event that was scheduled.
    pub(crate) fn unschedule(&mut self, event: &ScenarioEvent) {
        if let Some(index) = self.scenario.events.iter().position(|other| other == event) {
            self.scenario.events.remove(index);
        }
    }

    /// Applies the events of the tick that is about to run.
    pub(super) fn apply_due_events(&mut self) {
        let due: Vec<_> = self.scenario.events.iter().filter(|event| event.tick == self.state.tick).cloned().collect();
        for event in due {
            // Each was checked at the start. One that a reload has made invalid since is dropped.
            self.apply(&event).ok();
        }
    }

    /// Does what `event` says. After an error, some of it may have been done.
    pub(super) fn apply(&mut self, event: &ScenarioEvent) -> Result<(), String> {
        let npc = self.find_npc(event.npc.as_deref())?;
        if let Some(group) = &event.group {
            self.runtime
                .set_group(&mut self.state.npcs[npc].agent, Some(group.as_str()).filter(|name| !name.is_empty()));
        }
        for (key, json) in &event.set {
            let is_function =
                declaration_of(self.sources(), key).is_some_and(|declared| declared.role == Role::Function);
            if is_function && self.state.npcs[npc].agent.value(key).is_none() {
                self.set_function_result(key, json)?;
            } else {
                self.set_key(npc, key, json)?;
            }
        }
        for name in &event.forget {
            let thing = self.state.stage.find(name).ok_or_else(|| self.no_such_thing(name))?;
            self.runtime.forget_entity(Entity(thing as u64), self.state.npcs.iter_mut().map(|npc| &mut npc.agent));
        }
        let fired = event.fire.as_ref().map(|fire| self.message(fire)).transpose()?;
        for (name, change) in &event.change {
            let thing = self.state.stage.find(name).ok_or_else(|| self.no_such_thing(name))?;
            if let Some(at) = change.at {
                check_place(at)?;
            }
            self.state.stage.things[thing].thing.apply(change);
        }
        let agent = &mut self.state.npcs[npc].agent;
        let message = |error: regraft::Error| error.message().to_owned();
        if event.restart {
            self.runtime.restart(agent);
            agent.reset_limits();
        }
        if let Some(tags) = &event.tags {
            self.runtime.set_tags(agent, tags.iter().map(String::as_str)).map_err(message)?;
        }
        if let Some(swap) = &event.swap {
            // A rejection is an event of the run, not a mistake in the scenario.
            self.runtime.swap(agent, &swap.slot, swap.tree.as_deref()).ok();
        }
        if let Some(force) = &event.force {
            let tree = self.packed_from.as_ref().unwrap_or(self.runtime.sources()).tree(&force.tree);
            if !tree.is_some_and(|tree| tree.nodes().any(|node| node.id == force.node)) {
                return Err(format!("`{}` has no node {}", force.tree, force.node));
            }
            agent.force(&force.tree, &force.node, force.result.map(|result| result == Outcome::Success));
        }
        if let Some(fired) = &fired {
            self.runtime.fire_message(agent, fired).map_err(message)?;
        }
        Ok(())
    }

    fn message(&self, fire: &FiredEvent) -> Result<Message, String> {
        let declared = self.sources().project().and_then(|project| project.events.get(&fire.event));
        let mut message = Message::new(&fire.event).with(fire.with.as_deref());
        for (name, json) in &fire.values {
            let ty = declared.and_then(|event| event.values.get(name)).map(|value| &value.ty);
            let value = self.state.stage.value_of_type(json, ty).ok_or_else(|| match json.as_str() {
                Some(thing) => self.no_such_thing(thing),
                None => format!("`{name}` can't hold {json}"),
            })?;
            message = message.set_value(name, value);
        }
        Ok(message)
    }

    /// Says what the stub of the function `name` gives from now on.
    pub(super) fn set_function_result(&mut self, name: &str, json: &Json) -> Result<(), String> {
        let returns = declaration_of(self.sources(), name).and_then(|declared| declared.returns.clone());
        let ty = returns.ok_or_else(|| format!("`{name}` isn't one of the game's functions"))?;
        if self.is_simulated(name) {
            return Err(format!("the scene decides what `{name}` gives: add a stub for it"));
        }
        let value =
            self.state.stage.value_of_type(json, Some(&ty)).and_then(|value| regraft::fit(&value, &ty, self.sources()));
        let value = value.ok_or_else(|| format!("`{name}` gives {ty}, and {json} isn't one"))?;
        self.state.function_results.insert(name.to_owned(), value);
        Ok(())
    }

    /// Sets an actor or a group key, or else a world key. If the key holds entities, text is read as things' names.
    pub(super) fn set_key(&mut self, npc: usize, key: &str, json: &Json) -> Result<(), String> {
        let agent = &mut self.state.npcs[npc].agent;
        let is_world_key = agent.value(key).is_none() && self.runtime.world_values().any(|(name, _)| **name == *key);
        let holds_entity = matches!(agent.value(key), Some(Value::Entity(_)));
        let mut write = |value: &Value| {
            if is_world_key { self.runtime.set_world_value(key, value) } else { agent.set_value(key, value) }
        };
        let value = Value::from_json(json).ok_or_else(|| format!("`{key}` can't hold {json}"))?;
        let Err(error) = write(&value) else { return Ok(()) };
        let message = error.message().to_owned();
        match (self.state.stage.with_entities(json), json.as_str()) {
            (Some(entities), _) if error.kind() == ErrorKind::WrongType => write(&entities).map_err(|_| message),
            (None, Some(name)) if holds_entity => Err(self.no_such_thing(name)),
            _ => Err(message),
        }
    }

    fn no_such_thing(&self, name: &str) -> String {
        let known = self.state.stage.things.iter().map(|actor| &*actor.name);
        format!("the scene has no thing `{name}`: {}", did_you_mean(name, known, "add it, or name another"))
    }
}
