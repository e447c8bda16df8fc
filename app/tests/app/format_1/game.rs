//! The game that the runs in `format-1/saved-games/` were played in. What its nodes do and write down is as frozen as
//! those files are.

use regraft::formats::{Json, Param};
use regraft::{Action, Agent, Call, Control, Event, Key, Next, Nodes, Runtime, Status, TaskId, Type, Value};
use serde::{Deserialize, Serialize};

const SECONDS_PER_TICK: f32 = 0.25;

const NAME: Key<String> = Key::new("name");
const TICKS: Key<i64> = Key::new("ticks");
const SUCCEEDS: Key<bool> = Key::new("succeeds");
const SAFE: Key<bool> = Key::new("safe");
const COUNT: Key<i64> = Key::new("count");
const FOUND: Key<i64> = Key::new("found");
const ROLL: Key<f64> = Key::new("roll");

#[derive(Default)]
pub struct Game {
    /// The answer of the `sees` condition.
    sees: bool,
    /// What the agent has asked of the game in this tick.
    calls: Vec<String>,
}

impl regraft::Context for Game {
    type Of<'a> = Game;
}

/// Runs for some ticks, and then gives the result that it was told to.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Act {
    calls: i64,
}

impl Action<Game> for Act {
    fn tick(&mut self, game: &mut Game, call: &mut Call) -> Status {
        self.calls += 1;
        let time = if call.dt() == 0.0 { " dt=0" } else { "" };
        let request = if call.yield_requested() { " yield" } else { "" };
        game.calls.push(format!("{} {}{time}{request}", call.get(NAME), self.calls));
        let is_safe = call.get(SAFE);
        call.set_safe(is_safe);
        if self.calls <= call.get(TICKS) {
            Status::Running
        } else if call.get(SUCCEEDS) {
            Status::Success
        } else {
            Status::Failure
        }
    }

    fn abort(&mut self, game: &mut Game, call: &mut Call) {
        game.calls.push(format!("{} aborted after {}", call.get(NAME), self.calls));
    }
}

/// Runs its child twice, and waits a tick after each run.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Twice(u8);

impl Control<Game> for Twice {
    fn next(&mut self, game: &mut Game, call: &mut Call) -> Next {
        game.calls.push(format!("twice {}", self.0));
        if call.finished_child().is_some() {
            self.0 += 1;
            return Next::Wait;
        }
        if self.0 < 2 { Next::Child(0) } else { Next::Success }
    }

    fn abort(&mut self, game: &mut Game, _call: &mut Call) {
        game.calls.push(format!("twice aborted after {}", self.0));
    }
}

/// Runs its children from the last to the first.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Backwards {
    finished: Vec<u32>,
}

impl Control<Game> for Backwards {
    fn next(&mut self, game: &mut Game, call: &mut Call) -> Next {
        if let Some((child, _)) = call.finished_child() {
            self.finished.push(child);
        }
        game.calls.push(format!("backwards {:?}", self.finished));
        let children_left = call.child_count() - self.finished.len() as u32;
        if children_left == 0 { Next::Success } else { Next::Child(children_left - 1) }
    }
}

/// Writes down its arguments, and then writes to its outputs.
fn survey(game: &mut Game, call: &mut Call) -> Status {
    let arguments: Json = call.args().map(|(_, value)| value.to_json()).collect();
    game.calls.push(format!("survey {arguments}"));
    let count = call.get(COUNT);
    call.set(COUNT, count + 1);
    let roll = call.random();
    call.set(ROLL, roll);
    Status::Success
}

pub fn nodes() -> Nodes<Game> {
    let mut nodes = Nodes::<Game>::new();
    nodes.stateful_action::<Act>("act").input(NAME).input_or(TICKS, 1).input_or(SUCCEEDS, true).input_or(SAFE, true);
    nodes
        .action("idle", |game, call| {
            game.calls.push(if call.is_first() { "idle starts" } else { "idle" }.to_owned());
            Status::Running
        })
        .on_abort(|game, _| game.calls.push("idle aborted".to_owned()));
    nodes
        .action("survey", survey)
        .in_out(COUNT)
        .output(ROLL)
        .input_or(Key::<bool>::new("flag"), true)
        .input_or(Key::<f64>::new("speed"), 1.5)
        .input_or(Key::<[f32; 2]>::new("spot"), [1.0, 2.0])
        .input_or(Key::<[f32; 3]>::new("aim"), [0.0, 0.0, 1.0])
        .input_or(Key::new("target"), regraft::Entity::NONE)
        .input_or(Key::<Vec<i64>>::new("posts"), vec![1])
        .describe(|description| {
            description.params.insert("mood".to_owned(), Param::new(Type::Enum("Mood".into())));
        });
    // A condition may be asked at any time, so its calls aren't written down.
    nodes.condition("sees", |game, _| game.sees);
    nodes.service("scan", |game, call| game.calls.push(format!("scan {}", call.get(NAME)))).input(NAME);
    nodes.decorator::<Twice>("twice");
    nodes.composite::<Backwards>("backwards");
    nodes.external_action("fetch").input(NAME).output(FOUND);
    nodes
}

/// A change to what a snapshot doesn't hold.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LevelInput {
    World { key: String, value: Json },
    Sees(bool),
}

/// Something that the game does to the agent between two ticks.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentInput {
    Set { key: String, value: Json },
    Tag { name: String, has_it: bool },
    Fire { event: String, with: Option<String> },
    Swap { slot: String, tree: Option<String> },
    Report { task: TaskId, status: Status, safe: bool },
    Found { task: TaskId, value: i64 },
}

pub struct Level {
    pub runtime: Runtime<Game>,
    pub game: Game,
}

impl Level {
    pub fn change(&mut self, input: &LevelInput) {
        match input {
            LevelInput::World { key, value } => {
                self.runtime.set_world_value(key, &Value::from_json(value).unwrap()).unwrap();
            }
            LevelInput::Sees(sees) => self.game.sees = *sees,
        }
    }

    pub fn tell(&self, agent: &mut Agent, input: &AgentInput) {
        match input {
            AgentInput::Set { key, value } => agent.set_value(key, &Value::from_json(value).unwrap()).unwrap(),
            AgentInput::Tag { name, has_it } => self.runtime.set_tag(agent, name, *has_it).unwrap(),
            AgentInput::Fire { event, with } => self.runtime.fire(agent, event, with.as_deref()).unwrap(),
            AgentInput::Swap { slot, tree } => self.runtime.swap(agent, slot, tree.as_deref()).unwrap(),
            AgentInput::Report { task, status, safe } => agent.report(*task, *status, *safe),
            AgentInput::Found { task, value } => agent.report_output(*task, FOUND.name(), Value::Int(*value)),
        }
    }

    /// Gives the root's status, and all that the agent asked of the game.
    pub fn tick(&mut self, agent: &mut Agent) -> (Status, Vec<String>) {
        let status = self.runtime.tick(agent, &mut self.game, SECONDS_PER_TICK);
        let mut calls = std::mem::take(&mut self.game.calls);
        for event in agent.events() {
            match event {
                Event::TaskStarted { task, args, .. } => {
                    calls.push(format!("task {} starts {}", task.0, args[0].1.to_json()));
                }
                Event::TaskYield { task, requested } => calls.push(format!("task {} yield {requested}", task.0)),
                Event::TaskAborted { task } => calls.push(format!("task {} aborted", task.0)),
                _ => {}
            }
        }
        (status, calls)
    }

    pub fn actor_keys(&self, agent: &Agent) -> serde_json::Map<String, Json> {
        self.runtime.inspect(agent).actor.iter().map(|(name, value)| (name.to_string(), value.to_json())).collect()
    }
}
