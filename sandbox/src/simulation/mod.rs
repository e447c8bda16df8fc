//! Runs one scenario, tick by tick.

mod check;

use std::sync::Arc;

use regraft::{Agent, Entity, ErrorKind, Event, Listen, NodeStatus, Nodes, Problem, Reload, Runtime, Value, WorldMark};
use regraft_formats::{Json, Outcome, ScenarioDoc, ScenarioEvent, SourceFile, Sources, ThingKind, did_you_mean};

use crate::actions::{self, Sandbox, Turn};
use crate::stage::Pose;
use crate::stubs::{self, LateWrite, ScriptPositions};
use crate::{AgentTick, Stage, Tick};

/// A scenario being run.
pub struct Simulation {
    runtime: Runtime<Sandbox>,
    file: String,
    scenario: ScenarioDoc,
    state: State,
}

#[derive(Clone)]
struct State {
    tick: u64,
    npcs: Vec<Npc>,
    stage: Stage,
}

#[derive(Clone)]
struct Npc {
    /// Its index on the stage.
    thing: usize,
    agent: Agent,
    scripts: ScriptPositions,
}

/// All that it takes to go back to a tick.
pub(crate) struct Checkpoint {
    state: State,
    world: WorldMark,
}

impl Simulation {
    /// Sets up the scenario in `file`, for the project in `sources`. Only the trees that it uses must be valid.
    ///
    /// # Errors
    /// Every problem that stops it from running.
    pub fn new(sources: Sources, file: &SourceFile) -> Result<Self, Vec<Problem>> {
        let scenario = match (file.scenario(), file.document()) {
            (Some(scenario), _) => scenario.clone(),
            (None, Err(problem)) => return Err(vec![problem.clone()]),
            (None, Ok(_)) => {
                return Err(vec![
                    Problem::error(file.path(), "this isn't a scenario").with_fix("name a *.scenario.json file"),
                ]);
            }
        };
        let mut nodes = Nodes::new();
        stubs::register(&mut nodes);
        actions::register_declared(&mut nodes, &sources, &scenario);
        let state = State { tick: 0, npcs: Vec::new(), stage: Stage::new(scenario.scene.as_ref()) };
        let mut this =
            Self { runtime: Runtime::from_sources(sources, nodes), file: file.path().to_owned(), scenario, state };
        let mut problems = this.spawn();
        if problems.is_empty() {
            problems = this.check();
        }
        file.locate(&mut problems);
        if problems.is_empty() { Ok(this) } else { Err(problems) }
    }

    fn problem(&self, field: &[&str], message: impl Into<String>) -> Problem {
        Problem::error(&self.file, message).in_field(field)
    }

    fn spawn(&mut self) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut cast: Vec<_> = self.state.stage.things.iter().cloned().enumerate().collect();
        cast.retain(|(_, actor)| actor.thing.kind == ThingKind::Npc);
        cast.sort_by_key(|(_, actor)| actor.thing.tree.is_some());
        for (number, (thing, actor)) in (0..).zip(cast) {
            let field = ["scene", "things", &actor.name];
            let tree = actor.thing.tree.as_ref().unwrap_or(&self.scenario.tree);
            let mut agent = match self.runtime.spawn(tree, self.scenario.seed.wrapping_add(number)) {
                Ok(agent) => agent,
                Err(error) if error.problems().is_empty() => {
                    problems.push(
                        self.problem(if actor.thing.tree.is_some() { &field } else { &["tree"] }, error.message()),
                    );
                    continue;
                }
                Err(error) => {
                    problems.extend(
                        error.problems().iter().filter(|it| !problems.contains(it)).cloned().collect::<Vec<_>>(),
                    );
                    continue;
                }
            };
            for (index, other) in (0..).zip(&self.state.stage.things) {
                // Most things have no key of their name, and that is fine.
                if agent.value(&other.name) == Some(Value::Entity(Entity::NONE)) {
                    agent.set_value(&other.name, &Value::Entity(Entity(index))).ok();
                }
            }
            self.state.npcs.push(Npc { thing, agent, scripts: ScriptPositions::new() });
            let npc = self.state.npcs.len() - 1;
            for (key, json) in &actor.thing.keys {
                problems.extend(
                    self.set(npc, key, json).err().map(|it| self.problem(&[&field[..], &["keys", key]].concat(), it)),
                );
            }
            self.state.npcs[npc].agent.listen(Listen::Everything);
        }
        problems
    }

    /// The scenario, with the events that have been added by hand.
    pub fn scenario(&self) -> &ScenarioDoc {
        &self.scenario
    }

    /// Whether the scene decides this game node's results, rather than a stub.
    pub fn is_simulated(&self, kind: &str) -> bool {
        actions::is_simulated(self.sources(), &self.scenario, kind)
    }

    /// The files that the NPCs run.
    pub fn sources(&self) -> &Sources {
        self.runtime.sources()
    }

    /// The name of each NPC, in the order of [`Tick::npcs`].
    pub fn npc_names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.state.npcs.iter().map(|npc| &self.state.stage.things[npc.thing].name)
    }

    /// The index in [`Tick::npcs`] of the NPC called `name`, or with none, of the scenario's own.
    pub fn find_npc(&self, name: Option<&str>) -> Result<usize, String> {
        let Some(name) = name else { return Ok(0) };
        let known = || self.npc_names().map(AsRef::as_ref);
        let missing =
            || format!("the scene has no NPC `{name}`: {}", did_you_mean(name, known(), "add one, or name another"));
        known().position(|known: &str| known == name).ok_or_else(missing)
    }

    /// Reloads the files in `folder` whenever they are saved, as a game does. See [`Runtime::watch_and_wake`].
    ///
    /// # Errors
    /// If the folder can't be watched.
    #[cfg(feature = "live")]
    pub fn watch(&mut self, folder: &std::path::Path, wake: impl Fn() + Send + 'static) -> Result<(), regraft::Error> {
        self.runtime.watch_and_wake(folder, wake)
    }

    /// Lets an editor connect. See [`Runtime::open_link`].
    ///
    /// # Errors
    /// If the link can't be opened.
    #[cfg(feature = "live")]
    pub fn open_link(&mut self, options: regraft::live::LinkOptions) -> Result<(), regraft::Error> {
        self.runtime.open_link(options).map(drop)
    }

    /// Answers the editor, and says whether there is one. See [`Runtime::serve`].
    #[cfg(feature = "live")]
    pub fn serve(&mut self) -> bool {
        let State { npcs, stage, .. } = &mut self.state;
        self.runtime
            .serve(npcs.iter_mut().map(|npc| (npc.thing as u64, &stage.things[npc.thing].name, &mut npc.agent)));
        self.runtime.has_editor()
    }

    /// Takes in the saves that the watcher has seen.
    pub fn take_saves(&mut self) -> Vec<Reload> {
        self.runtime.update()
    }

    /// How things stand, as a tick in which nothing happened.
    pub fn still(&self) -> Tick {
        let still = |npc: &Npc| AgentTick {
            number: self.state.tick,
            status: None,
            events: Vec::new(),
            view: self.runtime.inspect(&npc.agent),
        };
        Tick {
            number: self.state.tick,
            npcs: self.state.npcs.iter().map(still).collect(),
            stage: self.state.stage.clone(),
        }
    }

    /// Applies the next tick's events, and ticks every NPC.
    pub fn step(&mut self) -> Tick {
        self.state.tick += 1;
        let number = self.state.tick;
        for event in self.scenario.events.iter().filter(|event| event.tick == number).cloned().collect::<Vec<_>>() {
            // Each was checked at the start. One that a reload has outdated since is dropped.
            self.apply(&event).ok();
        }
        let mut npcs = Vec::new();
        for index in 0..self.state.npcs.len() {
            let State { npcs: all, stage, .. } = &mut self.state;
            let Npc { thing, agent, scripts } = &mut all[index];
            #[cfg(feature = "live")]
            let keeps_pose = agent.is_paused();
            #[cfg(not(feature = "live"))]
            let keeps_pose = false;
            if !keeps_pose {
                stage.things[*thing].pose = Pose::Standing;
            }
            let was_riding = stage.things[*thing].riding.is_some();
            let mut turn = Turn { me: *thing, stage, scenario: &self.scenario, scripts, writes: Vec::new() };
            let status = self.runtime.tick(agent, &mut turn, self.scenario.dt as f32);
            if !was_riding && turn.stage.things[*thing].riding.is_some() {
                // A project without this tag has no use for it.
                self.runtime.set_tag(agent, "mounted", true).ok();
            }
            let mut events = agent.events().collect();
            turn.writes.into_iter().for_each(|write| self.write_late(index, &write, &mut events));
            let view = self.runtime.inspect(&self.state.npcs[index].agent);
            npcs.push(AgentTick { number, status: Some(status), events, view });
        }
        Tick { number, npcs, stage: self.state.stage.clone() }
    }

    /// Makes a stub's write, and adds it to the tick's `events` as the node's doing rather than the game's.
    fn write_late(&mut self, npc: usize, write: &LateWrite, events: &mut Vec<Event>) {
        let writer = events.iter().rev().find_map(|event| match event {
            Event::Called { node, kind, status: NodeStatus::Success, .. } if **kind == write.kind => Some(node.clone()),
            _ => None,
        });
        // An NPC without this key has no use for it.
        self.set(npc, &write.key, &write.value).ok();
        for mut event in self.state.npcs[npc].agent.events() {
            if let Event::KeyChanged { by, .. } = &mut event {
                by.clone_from(&writer);
            }
            events.push(event);
        }
    }

    /// Adds an event for the next tick.
    pub(crate) fn schedule(&mut self, event: ScenarioEvent) -> Result<(), String> {
        let event = ScenarioEvent { tick: self.state.tick + 1, ..event };
        let before = self.checkpoint();
        let result = self.apply(&event);
        self.restore(&before);
        let place =
            self.scenario.events.iter().rposition(|earlier| earlier.tick <= event.tick).map_or(0, |last| last + 1);
        result.map(|()| self.scenario.events.insert(place, event))
    }

    pub(crate) fn events_mut(&mut self) -> &mut Vec<ScenarioEvent> {
        &mut self.scenario.events
    }

    fn apply(&mut self, event: &ScenarioEvent) -> Result<(), String> {
        let npc = self.find_npc(event.npc.as_deref())?;
        event.set.iter().try_for_each(|(key, json)| self.set(npc, key, json))?;
        for (name, change) in &event.change {
            let thing = self.state.stage.find(name).ok_or_else(|| self.no_thing(name))?;
            change.at.into_iter().try_for_each(check::check_place)?;
            self.state.stage.things[thing].thing.apply(change);
        }
        let (runtime, agent) = (&self.runtime, &mut self.state.npcs[npc].agent);
        let message = |error: regraft::Error| error.message().to_owned();
        event
            .tags
            .iter()
            .try_for_each(|tags| runtime.set_tags(agent, tags.iter().map(String::as_str)))
            .map_err(message)?;
        if let Some(swap) = &event.swap {
            // A rejection is an event of the run, not a mistake in the scenario.
            runtime.swap(agent, &swap.slot, swap.tree.as_deref()).ok();
        }
        if let Some(force) = &event.force {
            let has_node =
                runtime.sources().tree(&force.tree).is_some_and(|tree| tree.nodes().any(|it| it.id == force.node));
            has_node.then_some(()).ok_or_else(|| format!("`{}` has no node {}", force.tree, force.node))?;
            agent.force(&force.tree, &force.node, force.result.map(|result| result == Outcome::Success));
        }
        event.fire.iter().try_for_each(|fire| runtime.fire(agent, &fire.event, fire.with.as_deref())).map_err(message)
    }

    /// Sets an actor key, or else a world key. Text can be a thing's name.
    fn set(&mut self, npc: usize, key: &str, json: &Json) -> Result<(), String> {
        let agent = &mut self.state.npcs[npc].agent;
        let is_world = agent.value(key).is_none() && self.runtime.world_values().any(|(name, _)| **name == *key);
        let holds_entity = matches!(agent.value(key), Some(Value::Entity(_)));
        let mut write = |value: &Value| {
            if is_world { self.runtime.set_world_value(key, value) } else { agent.set_value(key, value) }
        };
        let value = Value::from_json(json).ok_or_else(|| format!("`{key}` can't hold {json}"))?;
        let Err(error) = write(&value) else { return Ok(()) };
        let message = error.message().to_owned();
        match (self.state.stage.with_entities(json), json.as_str()) {
            (Some(things), _) if error.kind() == ErrorKind::WrongType => write(&things).map_err(|_| message),
            (None, Some(name)) if holds_entity => Err(self.no_thing(name)),
            _ => Err(message),
        }
    }

    fn no_thing(&self, name: &str) -> String {
        let known = self.state.stage.things.iter().map(|actor| &*actor.name);
        format!("the scene has no thing `{name}`: {}", did_you_mean(name, known, "add it, or name another"))
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { state: self.state.clone(), world: self.runtime.mark_world() }
    }

    pub(crate) fn restore(&mut self, checkpoint: &Checkpoint) {
        self.state = checkpoint.state.clone();
        self.runtime.rewind_world(&checkpoint.world);
    }
}
