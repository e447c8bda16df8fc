//! The sandbox game's own nodes. Their results come from the stage, not from a script.

mod fighting;
mod moving;
mod senses;
mod things;

use std::sync::LazyLock;

use regraft::{Call, Context, Entity, Key, KeyValue, Nodes, Registration, Status};
use regraft_formats::{NodeDescription, Param, ScenarioDoc, SourceFile, Sources};

use crate::node_stubs::NodeStubs;
use crate::stage::{Actor, REACH, Stage};
use crate::stubs::{FunctionResults, LateWrite, ScriptPositions};

/// What the sandbox hands to its nodes while it ticks one NPC.
pub(crate) struct NpcContext<'a> {
    /// The NPC's index on the stage.
    pub npc: usize,
    pub stage: &'a mut Stage,
    pub scenario: &'a ScenarioDoc,
    pub scripts: &'a mut ScriptPositions,
    pub node_stubs: &'a mut NodeStubs,
    pub function_results: &'a FunctionResults,
    /// Keys that stubs have written, for the simulation to set once the agent is free again.
    pub writes: Vec<LateWrite>,
}

/// The sandbox's [`Context`] type. Its nodes get a `NpcContext` with a shorter lifetime.
pub(crate) type Sandbox = NpcContext<'static>;

impl Context for Sandbox {
    type Of<'a> = NpcContext<'a>;
}

impl NpcContext<'_> {
    /// The NPC that is being ticked.
    fn actor(&mut self) -> &mut Actor {
        &mut self.stage.things[self.npc]
    }

    /// The index on the stage of the thing that a parameter names.
    fn thing(&self, call: &mut Call, param: Key<Entity>) -> Option<usize> {
        self.stage.index_of(call.get(param))
    }

    /// The call's target, if it is near enough to touch.
    fn target_in_reach(&self, call: &mut Call) -> Option<usize> {
        self.thing(call, TARGET).filter(|&target| self.stage.distance(self.npc, target) <= 2.0 * REACH)
    }
}

const TARGET: Key<Entity> = Key::new("target");
const SECONDS: Key<f64> = Key::new("seconds");
const DISTANCE: Key<f64> = Key::new("distance");

/// Parameters that a project's declarations may lack. A node then does no damage, sees all round, and so on.
const OPTIONAL_PARAMS: [&str; 3] = [fighting::DAMAGE, senses::ANGLE, senses::LAST_SEEN];

/// The argument for one of the [`OPTIONAL_PARAMS`] that is a number.
fn optional_number(call: &Call, param: &str) -> Option<f64> {
    f64::from_value(call.value(param)?)
}

/// How long an action has run.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
struct Elapsed {
    seconds: f64,
}

impl Elapsed {
    /// Adds this call's time, and gives the action's progress through `duration`, from 0 to 1.
    fn advance(&mut self, duration: f64, call: &Call) -> f64 {
        self.seconds += f64::from(call.dt());
        if self.has_reached(duration) { 1.0 } else { self.seconds / duration }
    }

    /// Allows for the rounding of each tick's time to an `f32`.
    fn has_reached(self, seconds: f64) -> bool {
        self.seconds >= seconds * (1.0 - 1e-6)
    }
}

fn until_done(done: bool) -> Status {
    if done { Status::Success } else { Status::Running }
}

/// Registers one node under the name that it is given.
type Register = for<'a> fn(&'a mut Nodes<Sandbox>, &str) -> Registration<'a, Sandbox>;

/// One of the sandbox's kinds of node.
struct SandboxNode {
    name: &'static str,
    icon: &'static str,
    label: &'static str,
    help: &'static str,
    register: Register,
}

fn all_nodes() -> impl Iterator<Item = &'static SandboxNode> {
    moving::NODES.iter().chain(things::NODES).chain(fighting::NODES).chain(senses::NODES)
}

/// Registers these `kinds`, with the defaults that the project gives their parameters.
pub(crate) fn register_as_declared(nodes: &mut Nodes<Sandbox>, sources: &Sources, kinds: &[&str]) {
    for node in all_nodes().filter(|node| kinds.contains(&node.name)) {
        if let Some(declared) = declaration_of(sources, node.name) {
            (node.register)(nodes, node.name).describe(|description| description.clone_from(declared));
        }
    }
}

/// The text of a `*.nodes.json` file that declares the sandbox's nodes.
pub fn sandbox_nodes() -> String {
    let mut nodes = Nodes::new();
    for node in all_nodes() {
        (node.register)(&mut nodes, node.name).help(node.help).describe(|description| {
            description.icon = node.icon.into();
            description.label = node.label.into();
        });
    }
    nodes.export()
}

/// The kinds that the scene simulates. All others run as stubs.
pub(crate) fn simulated_kinds(sources: &Sources, scenario: &ScenarioDoc) -> Vec<&'static str> {
    all_nodes().map(|node| node.name).filter(|kind| is_simulated(sources, scenario, kind)).collect()
}

/// Whether `kind` is one of the sandbox's nodes, declared with the same parameters, in a scene and with no stub.
/// Another game's `walk_to` may mean something else, and so runs as a stub.
pub(crate) fn is_simulated(sources: &Sources, scenario: &ScenarioDoc, kind: &str) -> bool {
    static OWN: LazyLock<SourceFile> =
        LazyLock::new(|| SourceFile::parse("sandbox.nodes.json", sandbox_nodes().as_bytes()));
    if scenario.scene.is_none() || scenario.stubs.contains_key(kind) {
        return false;
    }
    let Some(own) = OWN.nodes().and_then(|doc| doc.nodes.get(kind)) else { return false };
    declaration_of(sources, kind).is_some_and(|declared| fits(declared, own))
}

/// How the project declares a game's `kind`. If several files do, the last one counts.
pub(crate) fn declaration_of<'a>(sources: &'a Sources, kind: &str) -> Option<&'a NodeDescription> {
    sources.files().filter_map(|file| file.nodes()?.nodes.get(kind)).last()
}

/// Whether a declaration has the role and the parameters of the sandbox's `own`. Order, defaults and help may differ.
fn fits(declared: &NodeDescription, own: &NodeDescription) -> bool {
    let is_own = |(name, param): (&String, &Param)| {
        own.params.get(name).is_some_and(|other| param.ty == other.ty && param.direction == other.direction)
    };
    let is_covered = |name: &String| declared.params.contains_key(name) || OPTIONAL_PARAMS.contains(&name.as_str());
    declared.role == own.role
        && declared.returns == own.returns
        && declared.params.iter().all(is_own)
        && own.params.keys().all(is_covered)
}
