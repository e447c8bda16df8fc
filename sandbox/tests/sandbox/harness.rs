//! A small project in memory, with the sandbox's nodes and some of an imaginary game's.

use std::collections::BTreeMap;

use regraft::debug::AgentTick;
use regraft::{NodeRef, Problem};
use regraft_formats::{Json, ScenarioEvent, SourceFile, Sources, to_text};
use regraft_sandbox::debug::{Part, Sentence};
use regraft_sandbox::{History, Simulation, sandbox_nodes};
use serde_json::json;

use crate::notation;

pub const SCENARIO: &str = "test.scenario.json";

#[derive(Clone)]
pub struct Project(BTreeMap<String, Json>);

impl Project {
    /// A project whose tree `main` is `root`, in the notation of the runtime's tests.
    pub fn new(root: &str) -> Self {
        let actor = json!({
            "stamina": { "type": "int", "default": 50 }, "scared": { "type": "bool" }, "name": { "type": "string" },
            "door": { "type": "entity" }, "foe": { "type": "entity" }, "found": { "type": "entity" },
            "numbers": { "type": "list<int>" },
        });
        let nodes = json!({
            "work": { "role": "action" }, "rest": { "role": "action" }, "is_ready": { "role": "condition" },
            "find": { "role": "action", "params": { "what": { "type": "entity", "direction": "out" } } },
            "scan": { "role": "service" }, "pick": { "role": "composite" }, "wrap": { "role": "decorator" },
        });
        let world = json!({ "alarm": { "type": "int" } });
        let files = [
            ("regraft.json", json!({ "format": 1, "world": world, "tags": ["mounted"], "events": { "noise": [] } })),
            ("game.nodes.json", json!({ "format": 1, "nodes": nodes })),
            ("sandbox.nodes.json", serde_json::from_str(&sandbox_nodes()).unwrap()),
            ("main.tree.json", json!({ "format": 1, "actor": actor, "root": notation::parse(root) })),
            (SCENARIO, json!({ "format": 1, "tree": "main" })),
        ];
        Self(files.into_iter().map(|(path, json)| (path.to_owned(), json)).collect())
    }

    /// Sets top-level fields of a file.
    pub fn with(mut self, path: &str, fields: Json) -> Self {
        let file = self.0.entry(path.to_owned()).or_insert(json!({ "format": 1 }));
        file.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self
    }

    pub fn subtree(self, name: &str, mut fields: Json, root: &str) -> Self {
        fields["root"] = notation::parse(root);
        self.with(&format!("{name}.tree.json"), fields)
    }

    pub fn scenario(self, fields: Json) -> Self {
        self.with(SCENARIO, fields)
    }

    pub fn stubs(self, stubs: Json) -> Self {
        self.scenario(json!({ "stubs": stubs }))
    }

    pub fn events(self, events: Json) -> Self {
        self.scenario(json!({ "events": events }))
    }

    pub fn things(self, things: Json) -> Self {
        self.scenario(json!({ "scene": { "size": [16, 10], "things": things } }))
    }

    pub fn sources(&self) -> Sources {
        self.0.iter().map(|(path, json)| SourceFile::parse(path, to_text(json).as_bytes())).collect()
    }

    pub fn try_start(&self) -> Result<Simulation, Vec<Problem>> {
        let sources = self.sources();
        Simulation::new(sources.clone(), sources.get(SCENARIO).unwrap())
    }

    /// The run, standing at this tick.
    pub fn at(&self, tick: u64) -> History {
        run_to(self.try_start().unwrap(), tick)
    }

    /// What the NPC did in each of its first ticks.
    pub fn did(&self, ticks: u64) -> Vec<String> {
        self.at(ticks).ticks().skip(1).map(|tick| tick.npcs[0].did().join(", ")).collect()
    }
}

pub fn run_to(simulation: Simulation, tick: u64) -> History {
    let mut history = History::new(simulation);
    step_by(&mut history, tick);
    history
}

pub fn step_by(history: &mut History, ticks: u64) {
    for _ in 0..ticks {
        history.step();
    }
}

/// The ticks of the scenario's own NPC, up to the history's position.
pub fn past(history: &History) -> Vec<&AgentTick> {
    let now = history.current().number;
    history.ticks().take_while(|tick| tick.number <= now).map(|tick| &tick.npcs[0]).collect()
}

/// An event to intervene with. Its tick is filled in when it is scheduled.
pub fn event(mut fields: Json) -> ScenarioEvent {
    fields["tick"] = 0.into();
    serde_json::from_value(fields).unwrap()
}

/// The node with this id in the main tree, or with `tree:mount/id`, in a subtree.
pub fn node(address: &str) -> NodeRef {
    let (tree, path) = address.split_once(':').unwrap_or(("main", address));
    let (mount, id) = path.rsplit_once('/').unwrap_or(("", path));
    NodeRef { tree: tree.into(), mount: mount.into(), id: id.into() }
}

/// Sentences as one text, with nodes by id.
pub fn text(sentences: &[Sentence]) -> String {
    let show = |part: &Part| match part {
        Part::Node(node) => node.id.to_string(),
        Part::Tick(number) => format!("tick {number}"),
        Part::Code(code) => format!("`{code}`"),
        Part::Value(value) => value.to_string(),
        Part::Text(text) => text.clone(),
    };
    sentences.iter().map(|sentence| sentence.to_text(show)).collect::<Vec<_>>().join(" ")
}
