//! `*.scenario.json`: a tree, stand-ins for the game's nodes, and what happens when.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Conflict, FORMAT, Intent, Json, Noise, Outcome, Scene, Status, ThingChange, UnknownFields, is_default};

/// One simulated run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a scenario, which is an object with \"format\" and \"tree\"")]
pub struct ScenarioDoc {
    /// The file format's version.
    #[serde(deserialize_with = "crate::read::whole")]
    pub format: u32,
    /// What the scenario shows.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub help: String,
    /// The NPC's tree or archetype.
    pub tree: String,
    /// Seconds a tick.
    #[serde(default = "default_dt")]
    pub dt: f64,
    /// How long the run is.
    #[serde(default = "default_ticks", deserialize_with = "crate::read::whole")]
    pub ticks: u64,
    /// Seeds the NPC's dice.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "crate::read::whole")]
    pub seed: u64,
    /// How many seeds, from `seed` on, its intents must hold for. One, if it is left out.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::read::whole")]
    pub seeds: Option<u64>,
    /// How the game's nodes behave, by kind.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub stubs: IndexMap<String, Stub>,
    /// The sandbox world that the run takes place in. Without one, every game node is a stub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<Scene>,
    /// What the game does to the NPC.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<ScenarioEvent>,
    /// What the designer means to be so, however the trees are tuned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intents: Vec<Intent>,
    /// What must happen at exact ticks, for the scenario to pass as a test.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<Expectation>,
    /// What a merge has left to be settled. Until it is, the file is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

fn default_dt() -> f64 {
    0.25
}

fn default_ticks() -> u64 {
    40
}

impl ScenarioDoc {
    /// A run of `tree` in which nothing happens from outside.
    pub fn new(tree: &str) -> Self {
        Self {
            format: FORMAT,
            help: String::new(),
            tree: tree.to_owned(),
            dt: default_dt(),
            ticks: default_ticks(),
            seed: 0,
            seeds: None,
            stubs: IndexMap::new(),
            scene: None,
            events: Vec::new(),
            intents: Vec::new(),
            expect: Vec::new(),
            conflicts: Vec::new(),
            unknown: UnknownFields::new(),
        }
    }

    /// Whether it checks anything.
    pub fn is_test(&self) -> bool {
        !self.intents.is_empty() || !self.expect.is_empty()
    }

    /// The same run, with nothing checked.
    pub fn without_checks(&self) -> Self {
        Self { seeds: None, intents: Vec::new(), expect: Vec::new(), ..self.clone() }
    }

    /// The tree and the id of each node that it names.
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = (&mut String, &str)> {
        let in_events = self.events.iter_mut().flat_map(|ScenarioEvent { force, stub, .. }| {
            let forced = force.as_mut().map(|force| (&mut force.tree, force.node.as_str()));
            forced.into_iter().chain(stub.as_mut().map(|stub| (&mut stub.tree, stub.node.as_str())))
        });
        let watched = self.intents.iter_mut().flat_map(Intent::signs_mut).filter_map(|sign| sign.node_mut());
        in_events.chain(watched.map(|node| (&mut node.tree, node.node.as_str())))
    }
}

/// A stand-in for one of the game's nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a stub such as {\"seconds\": 1.5}")]
pub struct Stub {
    /// One result for each call, round and round. It replaces `seconds` and `result`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub script: Vec<Status>,
    /// How long the action runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// When the action's unsafe window opens.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unsafe_from: f64,
    /// When the action's unsafe window closes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub safe_after: f64,
    /// How it finishes, if not with success.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Outcome>,
    /// The reason that it gives when it fails.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// For a function: what it gives, until an event's `set` names the function.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returns: Option<Json>,
    /// What it writes when it succeeds: to its output parameters, or else to actor or world keys.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub writes: IndexMap<String, Json>,
    /// For a composite or a decorator: the built-in kind that stands in for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub like: Option<String>,
}

/// What the game does just before one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an event such as {\"tick\": 2, \"set\": {\"health\": 10}}")]
pub struct ScenarioEvent {
    /// The tick, counted from 1.
    #[serde(deserialize_with = "crate::read::whole")]
    pub tick: u64,
    /// Which NPC of the scene, if not the scenario's own. `*` is each one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub npc: Option<String>,
    /// New values for actor, group or world keys, or for what a function's stub gives.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub set: IndexMap<String, Json>,
    /// Number keys that go on changing from now on, as a clock does.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub ramp: IndexMap<String, Ramp>,
    /// The agent's whole new set of tags.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    /// The group that the NPC joins. With an empty name, it leaves its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Things of the scene that are gone, so that no key holds them any more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forget: Vec<String>,
    /// A request to swap a slot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub swap: Option<Swap>,
    /// One of the project's events.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fire: Option<FiredEvent>,
    /// Whether the NPC starts from its root, with its cooldowns and use limits as new.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub restart: bool,
    /// A result to force on a node from now on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub force: Option<Force>,
    /// How one node behaves from now on, unlike the others of its kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stub: Option<NodeStub>,
    /// Things of the scene that move or change, by name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub change: IndexMap<String, ThingChange>,
    /// A noise in the scene, for every NPC that can hear it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
}

/// How a key changes as time passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a ramp such as {\"per_second\": 0.1, \"wraps_at\": 24}")]
pub struct Ramp {
    /// What is added to it in a second. With 0, it stops.
    pub per_second: f64,
    /// It starts again from 0 here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wraps_at: Option<f64>,
}

impl ScenarioEvent {
    /// Whether it happens to the NPC of this name, or with none, to the scenario's own.
    pub fn is_for(&self, npc: Option<&str>) -> bool {
        self.npc.as_deref() == npc || self.npc.as_deref() == Some(Intent::EVERY_NPC)
    }
}

/// A stub for a single node. What it leaves out stays as an earlier one, or else the stub of the node's kind, has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a stub for one node, which is an object with \"tree\" and \"node\"")]
pub struct NodeStub {
    /// The node's tree.
    pub tree: String,
    /// The node's id.
    pub node: String,
    /// The results of its next calls, each given once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<Status>,
    /// How the action finishes, or what the condition answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Outcome>,
    /// How long the action runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// What it writes to its output parameters when it succeeds.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub writes: IndexMap<String, Json>,
    /// For a composite or a decorator: the child that it runs, counted from 0. After that it gives its `next` result.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::read::whole")]
    pub child: Option<u32>,
    /// For a built-in node: its next rolls of the dice, each from 0 up to 1. A low one wins a chance.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rolls: Vec<f64>,
}

/// A result that is forced on a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Force {
    /// The node's tree.
    pub tree: String,
    /// The node's id.
    pub node: String,
    /// The result, or none to let the node run again.
    pub result: Option<Outcome>,
}

/// What must be so after one tick, or after each of several. Whatever it leaves out can be anything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an expectation such as {\"tick\": 3, \"status\": \"running\"}")]
pub struct Expectation {
    /// The tick, counted from 1.
    #[serde(deserialize_with = "crate::read::whole")]
    pub tick: u64,
    /// The last tick that it holds for, if there are several.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::read::whole")]
    pub through: Option<u64>,
    /// Which NPC of the scene, if not the scenario's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub npc: Option<String>,
    /// The root's status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// Every call to a game node that isn't a service, and every abort of one, in order, each like `open: failure`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub did: Option<Vec<String>>,
    /// The values of actor, group or world keys.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keys: IndexMap<String, Json>,
    /// What each slot holds: a tree's name, `empty`, or `old → new` while a swap is pending.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub slots: IndexMap<String, String>,
    /// The names of the NPCs that hold each sort of token in this one's group, in any order.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub tokens: IndexMap<String, Vec<String>>,
}

/// A request to swap a slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Swap {
    /// The slot's name or path.
    pub slot: String,
    /// The tree to mount, or none to empty the slot.
    pub tree: Option<String>,
}

/// One of the project's events, as the game fires it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct FiredEvent {
    /// The event's name.
    pub event: String,
    /// Its detail, such as `sword`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
    /// Its values. An entity is given as a thing's name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, Json>,
}
