//! Runs one scenario, tick by tick.

mod check;
mod events;
mod health;
mod probe;
mod ramps;
mod simulator;

use std::sync::Arc;

use regraft::{Agent, Entity, Event, Listen, NodeStatus, Problem, Recording, Reload, Runtime, Value, WorldMark};
use regraft_formats::{Property, ScenarioDoc, SourceFile, Sources, ThingKind, did_you_mean};

pub(crate) use self::probe::{PROBE_TREE, Probe, probe_sources};
pub use self::simulator::Simulator;
use crate::actions::{self, NpcContext, Sandbox};
use crate::node_stubs::{LoadedDice, NodeStubs};
use crate::stage::Pose;
use crate::stubs::{FunctionResults, LateWrite, ScriptPositions};
use crate::{Actor, AgentTick, Stage, Tick};

/// A scenario being run.
pub struct Simulation {
    runtime: Runtime<Sandbox>,
    /// If the runtime has loaded a bundle, the project, for its declarations.
    packed_from: Option<Sources>,
    /// The scenario's path, for problems.
    file: String,
    scenario: ScenarioDoc,
    state: State,
}

/// What changes from tick to tick, apart from the world keys.
#[derive(Clone)]
struct State {
    tick: u64,
    npcs: Vec<Npc>,
    stage: Stage,
    function_results: FunctionResults,
}

#[derive(Clone)]
struct Npc {
    /// Its index on the stage.
    thing: usize,
    agent: Agent,
    scripts: ScriptPositions,
    node_stubs: NodeStubs,
    dice: LoadedDice,
    /// The group that it left when it went down, so that its tokens went to others.
    left_group: Option<Arc<str>>,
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
        Simulator::new(sources).start(file)
    }

    fn in_runtime(
        runtime: Runtime<Sandbox>,
        packed_from: Option<Sources>,
        file: &SourceFile,
        scenario: ScenarioDoc,
    ) -> Result<Self, Vec<Problem>> {
        let stage = Stage::new(scenario.scene.as_ref());
        let state = State { tick: 0, npcs: Vec::new(), stage, function_results: FunctionResults::new() };
        let mut simulation = Self { runtime, packed_from, file: file.path().to_owned(), scenario, state };
        let mut problems = simulation.spawn_npcs();
        problems.extend(simulation.read_function_stubs());
        if problems.is_empty() {
            problems = simulation.check();
        }
        file.locate(&mut problems);
        if !problems.is_empty() {
            return Err(problems);
        }
        simulation.take_first_look();
        Ok(simulation)
    }

    /// Gives each NPC the sight that its first tick would, so that a scene shows it before it runs.
    fn take_first_look(&mut self) {
        if self.scenario.scene.is_none() {
            return;
        }
        let start = self.checkpoint();
        let first = self.step();
        self.restore(&start);
        for (actor, later) in self.state.stage.things.iter_mut().zip(first.stage.things) {
            actor.sight = later.sight;
        }
    }

    fn problem(&self, field: &[&str], message: impl Into<String>) -> Problem {
        Problem::error(&self.file, message).in_field(field)
    }

    /// Gives each NPC on the stage an agent. The scenario's own NPC comes first.
    fn spawn_npcs(&mut self) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut npcs: Vec<_> = self.state.stage.things.iter().cloned().enumerate().collect();
        npcs.retain(|(_, actor)| actor.thing.kind == ThingKind::Npc);
        npcs.sort_by_key(|(_, actor)| actor.thing.tree.is_some());
        for (number, (thing, actor)) in (0..).zip(npcs) {
            let tree = actor.thing.tree.as_ref().unwrap_or(&self.scenario.tree);
            match self.runtime.spawn(tree, self.scenario.seed.wrapping_add(number)) {
                Ok(agent) => problems.extend(self.add_npc(thing, &actor, agent)),
                Err(error) if error.problems().is_empty() => {
                    let own_field = ["scene", "things", &actor.name];
                    let field: &[&str] = if actor.thing.tree.is_some() { &own_field } else { &["tree"] };
                    problems.push(self.problem(field, error.message()));
                }
                Err(error) => {
                    // Several NPCs may run the same broken tree.
                    let mut new_problems = error.problems().to_vec();
                    new_problems.retain(|problem| !problems.contains(problem));
                    problems.extend(new_problems);
                }
            }
        }
        problems
    }

    /// Adds the NPC for `actor`, which is at index `thing` on the stage, and gives its keys their first values.
    fn add_npc(&mut self, thing: usize, actor: &Actor, mut agent: Agent) -> Vec<Problem> {
        self.runtime.set_entity(&mut agent, Entity(thing as u64));
        if let Some(group) = &actor.thing.group {
            self.runtime.set_group(&mut agent, Some(group.as_str()).filter(|group| !group.is_empty()));
        }
        // An entity key that is named after a thing starts out as that thing.
        for (index, other) in (0..).zip(&self.state.stage.things) {
            if agent.value(&other.name) == Some(Value::Entity(Entity::NONE)) {
                agent.set_value(&other.name, &Value::Entity(Entity(index))).ok();
            }
        }
        let npc = self.state.npcs.len();
        self.state.npcs.push(Npc {
            thing,
            agent,
            scripts: ScriptPositions::new(),
            node_stubs: NodeStubs::default(),
            dice: LoadedDice::default(),
            left_group: None,
        });
        let mut problems = Vec::new();
        for (key, json) in &actor.thing.keys {
            if let Err(message) = self.set_key(npc, key, json) {
                problems.push(self.problem(&["scene", "things", &actor.name, "keys", key], message));
            }
        }
        self.state.npcs[npc].agent.listen(Listen::Everything);
        problems
    }

    fn read_function_stubs(&mut self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (name, stub) in self.scenario.stubs.clone() {
            if let Some(Err(message)) = stub.returns.map(|json| self.set_function_result(&name, &json)) {
                problems.push(self.problem(&["stubs", &name, "returns"], message));
            }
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
        self.packed_from.as_ref().unwrap_or(self.runtime.sources())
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
        self.runtime.open_link(options)?;
        for (index, actor) in (0..).zip(&self.state.stage.things) {
            self.runtime.name_entity(Entity(index), &actor.name);
        }
        Ok(())
    }

    /// Answers the editor, and says whether there is one. See [`Runtime::serve`].
    #[cfg(feature = "live")]
    pub fn serve(&mut self) -> bool {
        let State { npcs, stage, .. } = &mut self.state;
        self.runtime
            .serve(npcs.iter_mut().map(|npc| (npc.thing as u64, &stage.things[npc.thing].name, &mut npc.agent)));
        self.runtime.has_editor()
    }

    /// Takes a new version of a file, as a game takes a save.
    pub fn reload(&mut self, file: Arc<SourceFile>) -> Reload {
        self.runtime.reload_sources([file])
    }

    /// Takes in the saves that the watcher has seen, its own scenario's among them.
    pub fn take_saves(&mut self) -> Vec<Reload> {
        let mut reloads = self.runtime.update();
        for reload in &mut reloads {
            if let Some(index) = reload.applied.iter().position(|path| *path == self.file) {
                let problems = self.take_saved_scenario();
                if problems.iter().any(Problem::is_error) {
                    reload.held.push(reload.applied.remove(index));
                }
                reload.problems.extend(problems);
            }
        }
        reloads
    }

    /// Goes on with the events and stubs of the scenario's file, unless they have errors. Gives its problems.
    fn take_saved_scenario(&mut self) -> Vec<Problem> {
        let Some(file) = self.sources().get(&self.file).cloned() else { return Vec::new() };
        let Some(saved) = file.scenario().cloned() else { return Vec::new() };
        let before = self.scenario.clone();
        let simulated = |scenario| actions::simulated_kinds(self.sources(), scenario);
        let has_same_nodes = simulated(&saved) == simulated(&before);
        let is_same_run =
            has_same_nodes && (&saved.tree, &saved.scene, saved.dt) == (&before.tree, &before.scene, before.dt);
        self.scenario.events = saved.events;
        self.scenario.ticks = saved.ticks;
        if has_same_nodes {
            self.scenario.stubs = saved.stubs;
        }
        let mut problems = self.check();
        if !problems.is_empty() {
            self.scenario = before;
        } else if !is_same_run {
            problems.push(Problem::warning(
                &self.file,
                "a running game keeps its scene, its NPCs and its `dt` until it starts again",
            ));
        }
        file.locate(&mut problems);
        problems
    }

    /// Records the scenario's own NPC from now on.
    pub fn record(&mut self) {
        self.state.npcs[0].agent.record(f64::INFINITY);
    }

    /// What has been recorded. None if that NPC hasn't been ticked.
    pub fn recording(&self) -> Option<Recording> {
        self.runtime.recording(&self.state.npcs[0].agent)
    }

    /// How things stand, as a tick in which nothing happened.
    pub fn state_as_tick(&self) -> Tick {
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
        self.state.stage.fade_noises(self.scenario.dt);
        self.advance_ramps(false);
        self.apply_due_events();
        self.state.stage.walk_to_destinations(self.scenario.dt);
        self.settle_health();
        self.runtime.update_groups();
        self.advance_ramps(true);
        let npcs = (0..self.state.npcs.len()).map(|npc| self.tick_npc(npc)).collect();
        self.settle_health();
        Tick { number: self.state.tick, npcs, stage: self.state.stage.clone() }
    }

    fn tick_npc(&mut self, npc: usize) -> AgentTick {
        let stage = &mut self.state.stage;
        let Npc { thing, agent, scripts, node_stubs, dice, .. } = &mut self.state.npcs[npc];
        #[cfg(feature = "live")]
        let keeps_pose = agent.is_paused();
        #[cfg(not(feature = "live"))]
        let keeps_pose = false;
        if !keeps_pose {
            stage.things[*thing].pose = Pose::Standing;
        }
        if stage.things[*thing].is(Property::Down) {
            let events = agent.events().collect();
            return AgentTick { number: self.state.tick, status: None, events, view: self.runtime.inspect(agent) };
        }
        let was_riding = stage.things[*thing].riding.is_some();
        let mut turn = NpcContext {
            npc: *thing,
            stage,
            scenario: &self.scenario,
            scripts,
            node_stubs,
            function_results: &self.state.function_results,
            writes: Vec::new(),
        };
        let dt = self.scenario.dt as f32;
        let status = if dice.is_empty() {
            self.runtime.tick(agent, &mut turn, dt)
        } else {
            self.runtime.tick_tapped(agent, &mut turn, dt, dice)
        };
        if !was_riding && turn.stage.things[*thing].riding.is_some() {
            // This fails only in a project that doesn't declare the tag, and so doesn't need it.
            self.runtime.set_tag(agent, "mounted", true).ok();
        }
        let mut events = agent.events().collect();
        for write in turn.writes {
            self.write_late(npc, &write, &mut events);
        }
        let view = self.runtime.inspect(&self.state.npcs[npc].agent);
        AgentTick { number: self.state.tick, status: Some(status), events, view }
    }

    /// Makes a stub's write, and adds it to the tick's `events` as the node's doing rather than the game's.
    fn write_late(&mut self, npc: usize, write: &LateWrite, events: &mut Vec<Event>) {
        let writer = events.iter().rev().find_map(|event| match event {
            Event::Called { node, kind, status: NodeStatus::Success, .. } if **kind == write.kind => Some(node.clone()),
            _ => None,
        });
        // Stubs are shared by all NPCs, and some may not have this key.
        self.set_key(npc, &write.key, &write.value).ok();
        for mut event in self.state.npcs[npc].agent.events() {
            if let Event::KeyChanged { by, .. } = &mut event {
                by.clone_from(&writer);
            }
            events.push(event);
        }
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { state: self.state.clone(), world: self.runtime.mark_world() }
    }

    pub(crate) fn restore(&mut self, checkpoint: &Checkpoint) {
        self.state = checkpoint.state.clone();
        self.runtime.rewind_world(&checkpoint.world);
    }
}
