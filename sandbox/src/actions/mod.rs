//! The sandbox game's own nodes. Their results come from the stage, not from a script.

mod fighting;
mod moving;
mod things;

use std::sync::LazyLock;

use regraft::{Call, Context, Entity, Key, Nodes, Registration, Status};
use regraft_formats::{ScenarioDoc, SourceFile, Sources};

use crate::stage::{Actor, Stage};
use crate::stubs::{LateWrite, ScriptPositions};

/// One NPC's turn: what the sandbox hands to its nodes.
pub(crate) struct Turn<'a> {
    /// The NPC's index on the stage.
    pub me: usize,
    pub stage: &'a mut Stage,
    pub scenario: &'a ScenarioDoc,
    pub scripts: &'a mut ScriptPositions,
    /// Keys that stubs have written, for the simulation to set once the agent is free again.
    pub writes: Vec<LateWrite>,
}

pub(crate) type Sandbox = Turn<'static>;

impl Context for Sandbox {
    type Of<'a> = Turn<'a>;
}

impl Turn<'_> {
    fn me(&mut self) -> &mut Actor {
        &mut self.stage.things[self.me]
    }

    /// The thing that a parameter names.
    fn thing(&self, call: &mut Call, param: Key<Entity>) -> Option<usize> {
        self.stage.index_of(call.get(param))
    }
}

const TARGET: Key<Entity> = Key::new("target");
const SECONDS: Key<f64> = Key::new("seconds");

/// How long an action has run.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct Elapsed(f64);

impl Elapsed {
    /// Adds this call's time, and gives the share of `seconds` that has passed, from 0 to 1.
    fn advance(&mut self, call: &Call, seconds: f64) -> f64 {
        self.0 += f64::from(call.dt());
        if self.0 >= seconds * (1.0 - 1e-6) { 1.0 } else { self.0 / seconds }
    }
}

fn until_done(done: bool) -> Status {
    if done { Status::Success } else { Status::Running }
}

/// Registers one node under the name that it is given.
type Register = for<'a> fn(&'a mut Nodes<Sandbox>, &str) -> Registration<'a, Sandbox>;

/// One of the sandbox's nodes: its name, icon, label, help and code.
struct Entry(&'static str, &'static str, &'static str, &'static str, Register);

fn register(nodes: &mut Nodes<Sandbox>, is_wanted: impl Fn(&str) -> bool) {
    let entries = moving::NODES.iter().chain(things::NODES).chain(fighting::NODES);
    for Entry(name, icon, label, help, register) in entries.filter(|entry| is_wanted(entry.0)) {
        register(nodes, name).help(help).describe(|node| (node.icon, node.label) = ((*icon).into(), (*label).into()));
    }
}

/// The text of a `*.nodes.json` file that declares the sandbox's nodes.
pub fn sandbox_nodes() -> String {
    let mut nodes = Nodes::new();
    register(&mut nodes, |_| true);
    nodes.export()
}

pub(crate) fn register_declared(nodes: &mut Nodes<Sandbox>, sources: &Sources, scenario: &ScenarioDoc) {
    register(nodes, |kind| is_simulated(sources, scenario, kind));
}

/// Whether `kind` is one of the sandbox's nodes, declared with the same parameters, in a scene and with no stub.
/// Another game's `walk_to` may mean something else, and so runs as a stub.
pub(crate) fn is_simulated(sources: &Sources, scenario: &ScenarioDoc, kind: &str) -> bool {
    static OWN: LazyLock<SourceFile> =
        LazyLock::new(|| SourceFile::parse("sandbox.nodes.json", sandbox_nodes().as_bytes()));
    let signature = |file: &SourceFile| {
        let node = file.nodes()?.nodes.get(kind)?;
        Some((
            node.role,
            node.params.iter().map(|(name, it)| (name.clone(), it.ty.clone(), it.direction)).collect::<Vec<_>>(),
        ))
    };
    let declared = sources.files().filter_map(|file| signature(file)).last();
    scenario.scene.is_some() && !scenario.stubs.contains_key(kind) && declared.is_some() && declared == signature(&OWN)
}
