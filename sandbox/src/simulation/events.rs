//! A scenario's events: what the game does to the NPCs and the stage between ticks.

use std::ops::Range;

use regraft::{Entity, ErrorKind, Message, Value};
use regraft_formats::{FiredEvent, Intent, Json, Noise, Outcome, Role, ScenarioEvent, ThingChange, Type, did_you_mean};

use super::check::{check_place, find_node};
use super::{Simulation, State};
use crate::actions::declaration_of;

impl Simulation {
    /// Adds an event to the scenario for the next tick, in place of those that it overrules.
    ///
    /// # Errors
    /// What is wrong with the event. Nothing is changed then.
    pub fn schedule(&mut self, event: ScenarioEvent) -> Result<(), String> {
        let event = ScenarioEvent { tick: self.state.tick + 1, ..event };
        let before = self.checkpoint();
        let trial = self.apply(&event);
        self.restore(&before);
        trial?;
        self.scenario.ticks = self.scenario.ticks.max(event.tick);
        let events = &mut self.scenario.events;
        events.retain(|other| !overrules(&event, other));
        let last_earlier = events.iter().rposition(|other| other.tick <= event.tick);
        events.insert(last_earlier.map_or(0, |index| index + 1), event);
        Ok(())
    }

    /// Whether an event changes only the NPCs that it is for, and nothing of the scene, the world or a group.
    pub fn is_personal(&self, event: &ScenarioEvent) -> bool {
        let Ok(npcs) = self.npcs_of(event) else { return false };
        let group_keys = self.sources().project().into_iter().flat_map(|project| project.group_keys.values());
        let is_actor_key = |key: &String| {
            self.state.npcs[npcs.clone()].iter().all(|npc| npc.agent.value(key).is_some())
                && !group_keys.clone().any(|set| set.contains_key(key))
        };
        let changes_scene = event.noise.is_some() || !event.change.is_empty() || !event.forget.is_empty();
        !changes_scene && event.set.keys().chain(event.ramp.keys()).all(is_actor_key)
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
        let npcs = self.npcs_of(event)?;
        let first = npcs.start;
        npcs.into_iter().try_for_each(|npc| self.apply_to(npc, event, npc == first))
    }

    pub(super) fn npcs_of(&self, event: &ScenarioEvent) -> Result<Range<usize>, String> {
        match event.npc.as_deref() {
            Some(Intent::EVERY_NPC) => Ok(0..self.state.npcs.len()),
            name => self.find_npc(name).map(|npc| npc..npc + 1),
        }
    }

    /// What happens to the scene is done only for the NPC that `is_first`.
    fn apply_to(&mut self, npc: usize, event: &ScenarioEvent, is_first: bool) -> Result<(), String> {
        self.check_ramps(npc, event)?;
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
            let thing = self.find_thing(name)?;
            self.runtime.forget_entities([Entity(thing as u64)], self.state.npcs.iter_mut().map(|npc| &mut npc.agent));
        }
        let fired = event.fire.as_ref().map(|fire| self.message(fire)).transpose()?;
        for (name, change) in event.change.iter().filter(|_| is_first) {
            let thing = self.find_thing(name)?;
            change.at.into_iter().chain(change.walk_to).try_for_each(check_place)?;
            let actor = &mut self.state.stage.things[thing];
            if change.hurt.is_some() && actor.health.is_none() {
                return Err(format!("`{name}` has no health to lose: give it some, or give its tree a key `health`"));
            }
            actor.apply(change);
        }
        if let Some(noise) = event.noise.filter(|_| is_first) {
            self.make_noise(noise)?;
        }
        if let Some(stub) = &event.stub {
            self.check_node_stub(stub)?;
            self.state.npcs[npc].node_stubs.add(stub);
            self.state.npcs[npc].dice.load(stub);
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
            find_node(self.packed_from.as_ref().unwrap_or(self.runtime.sources()), &force.tree, &force.node)?;
            agent.force(&force.tree, &force.node, force.result.map(|result| result == Outcome::Success));
        }
        if let Some(fired) = &fired {
            self.runtime.fire_message(agent, fired).map_err(message)?;
        }
        Ok(())
    }

    fn make_noise(&mut self, noise: Noise) -> Result<(), String> {
        check_place(noise.at)?;
        let declared = self.sources().project().and_then(|project| project.events.get(Noise::EVENT));
        let declared = declared.ok_or("nobody can hear a noise until the project has an event `noise`")?;
        let mut message = Message::new(Noise::EVENT);
        if declared.values.get(Noise::PLACE).is_some_and(|value| value.ty == Type::Vec2) {
            message = message.set_value(Noise::PLACE, Value::Vec2(noise.at.map(|metres| metres as f32)));
        }
        let State { npcs, stage, .. } = &mut self.state;
        for npc in npcs.iter_mut().filter(|npc| stage.hears(npc.thing, noise)) {
            self.runtime.fire_message(&mut npc.agent, &message).map_err(|error| error.message().to_owned())?;
        }
        stage.noises.push((noise, 0.0));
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

    /// The index on the stage of the thing called `name`.
    pub(crate) fn find_thing(&self, name: &str) -> Result<usize, String> {
        self.state.stage.find(name).ok_or_else(|| self.no_such_thing(name))
    }

    fn no_such_thing(&self, name: &str) -> String {
        let known = self.state.stage.things.iter().map(|actor| &*actor.name);
        format!("the scene has no thing `{name}`: {}", did_you_mean(name, known, "add it, or name another"))
    }
}

/// Whether a `new` event makes an `old` one pointless. A value that is being dragged arrives many times, and only the
/// last matters. Steering someone again, after going back, replaces the way that they went from there.
fn overrules(new: &ScenarioEvent, old: &ScenarioEvent) -> bool {
    let has_keys = !new.set.is_empty() || !new.ramp.is_empty();
    let has_same_keys = has_keys && old.set.keys().eq(new.set.keys()) && old.ramp.keys().eq(new.ramp.keys());
    if has_same_keys && (ScenarioEvent { set: new.set.clone(), ramp: new.ramp.clone(), ..old.clone() }) == *new {
        return true;
    }
    old.tick >= new.tick && steered(new).is_some() && steered(new) == steered(old)
}

/// The thing that an event sends somewhere, if that is all it does.
fn steered(event: &ScenarioEvent) -> Option<&String> {
    let (name, change) = event.change.first()?;
    let only_walk = ThingChange { walk_to: Some(change.walk_to?), ..ThingChange::default() };
    let only_that = ScenarioEvent {
        tick: event.tick,
        npc: event.npc.clone(),
        change: [(name.clone(), only_walk)].into(),
        ..ScenarioEvent::default()
    };
    (*event == only_that).then_some(name)
}
