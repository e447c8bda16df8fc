//! Tells whether one sign is so for one NPC.

use regraft::{Event, NodeRef, NodeStatus, Problem};
use regraft_formats::{NodeAddress, Sign, Sources, did_you_mean};

use crate::simulation::Probe;
use crate::{AgentTick, Simulation, Tick};

/// A [`Sign`] that has been checked against the project and the scene.
pub(super) enum Sensor {
    /// One that the NPC's own tick tells.
    InTick(Sign),
    When(Box<Probe>),
    /// With the thing's index on the stage.
    Sees(usize),
}

impl Sensor {
    /// The problem has no file or field yet.
    pub fn new(sign: &Sign, npc: usize, simulation: &Simulation) -> Result<Self, Box<Problem>> {
        let refuse = |message: String, fix: String| Box::new(Problem::error("", message).with_fix(fix));
        let sources = simulation.sources();
        if let Some(NodeAddress { tree, node }) = sign.node() {
            let mut connected =
                sources.tree(tree).into_iter().flat_map(|tree| &tree.root).flat_map(|root| root.descendants());
            if !connected.any(|other| other.id == *node) {
                return Err(refuse(format!("`{tree}` has no node {node}"), "pick another node".to_owned()));
            }
        }
        Ok(match sign {
            Sign::Runs(_) | Sign::Succeeds(_) | Sign::Fails(_) | Sign::Aborted(_) => Self::InTick(sign.clone()),
            Sign::When(condition) => Self::When(Box::new(simulation.probe(npc, condition)?)),
            Sign::Event(name) => {
                let events = || sources.project().into_iter().flat_map(|project| project.events.keys());
                if !events().any(|event| event == name) {
                    let fix = did_you_mean(name, events().map(String::as_str), "pick another event");
                    return Err(refuse(format!("the project has no event `{name}`"), fix));
                }
                Self::InTick(sign.clone())
            }
            Sign::Sees(name) => Self::Sees(simulation.find_thing(name).map_err(|message| Problem::error("", message))?),
        })
    }

    /// Read it once in every tick.
    pub fn read(&mut self, simulation: &mut Simulation, tick: &Tick, npc: usize) -> bool {
        let tick = &tick.npcs[npc];
        match self {
            Self::InTick(sign) => read_in_tick(sign, tick) == Some(true),
            Self::When(probe) => probe.is_true(simulation, tick),
            Self::Sees(thing) => is_up(tick) && simulation.sees(npc, *thing),
        }
    }

    /// False for a node of a tree that this NPC doesn't have, and for the sight of an NPC that has no vision cone.
    pub fn could_be_so(&self, simulation: &Simulation, tick: &Tick, npc: usize) -> bool {
        match self {
            Self::InTick(sign) => {
                sign.node().is_none_or(|node| can_run(&tick.npcs[npc], &node.tree, simulation.sources()))
            }
            Self::Sees(_) => simulation
                .npc_names()
                .nth(npc)
                .and_then(|name| tick.stage.find(name))
                .is_some_and(|thing| tick.stage.things[thing].sight.is_some()),
            Self::When(_) => true,
        }
    }
}

/// Whether a sign tells of a moment, so that two ticks in a row are two happenings.
pub(crate) fn is_momentary(sign: &Sign) -> bool {
    matches!(sign, Sign::Succeeds(_) | Sign::Fails(_) | Sign::Aborted(_) | Sign::Event(_))
}

/// Whether a sign is so in an NPC's tick. None for one that takes more to tell.
pub(crate) fn read_in_tick(sign: &Sign, tick: &AgentTick) -> Option<bool> {
    Some(match sign {
        Sign::Runs(node) => {
            let is_instant = || has_started(tick, node) && has_ended(tick, node, NodeStatus::Success);
            is_up(tick) && (is_running(tick, node) || is_instant())
        }
        Sign::Succeeds(node) => has_ended(tick, node, NodeStatus::Success),
        Sign::Fails(node) => has_ended(tick, node, NodeStatus::Failure),
        Sign::Aborted(node) => has_ended(tick, node, NodeStatus::Aborted),
        Sign::Event(name) => {
            tick.events.iter().any(|event| matches!(event, Event::Fired { event, .. } if **event == **name))
        }
        Sign::When(_) | Sign::Sees(_) => return None,
    })
}

/// An NPC that is down isn't ticked, although its tree stands where it stood.
fn is_up(tick: &AgentTick) -> bool {
    tick.status.is_some()
}

/// Whether the NPC has `tree` mounted, or has a tree with an argument that names it, as a call or a swap does.
fn can_run(tick: &AgentTick, tree: &str, sources: &Sources) -> bool {
    let mounted = || tick.view.trees.iter().map(|copy| &*copy.tree);
    let mut nodes = mounted().filter_map(|name| sources.tree(name)).flat_map(|doc| doc.nodes());
    mounted().any(|name| name == tree)
        || nodes.any(|node| node.args.keys().any(|param| node.text_arg(param) == Some(tree)))
}

fn is_at(node: &NodeRef, address: &NodeAddress) -> bool {
    *node.id == *address.node && *node.tree == *address.tree
}

fn is_running(tick: &AgentTick, address: &NodeAddress) -> bool {
    let mut copies = tick.view.trees.iter().filter(|copy| *copy.tree == *address.tree);
    copies.any(|copy| copy.running.iter().any(|id| **id == *address.node))
}

fn has_started(tick: &AgentTick, address: &NodeAddress) -> bool {
    tick.events.iter().any(|event| matches!(event, Event::Entered { node } if is_at(node, address)))
}

fn has_ended(tick: &AgentTick, address: &NodeAddress, result: NodeStatus) -> bool {
    tick.events
        .iter()
        .any(|event| matches!(event, Event::Exited { node, status } if *status == result && is_at(node, address)))
}
