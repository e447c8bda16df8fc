//! Tells whether one sign is so for one NPC.

use regraft::{Event, NodeRef, NodeStatus, Problem};
use regraft_formats::{NodeAddress, Sign, did_you_mean};

use crate::simulation::Probe;
use crate::{AgentTick, Simulation, Tick};

/// A [`Sign`] that has been checked against the project and the scene.
pub(super) enum Sensor {
    Runs(NodeAddress),
    Ends(NodeAddress, NodeStatus),
    When(Box<Probe>),
    Event(String),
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
            Sign::Runs(node) => Self::Runs(node.clone()),
            Sign::Succeeds(node) => Self::Ends(node.clone(), NodeStatus::Success),
            Sign::Fails(node) => Self::Ends(node.clone(), NodeStatus::Failure),
            Sign::When(condition) => Self::When(Box::new(simulation.probe(npc, condition)?)),
            Sign::Event(name) => {
                let events = || sources.project().into_iter().flat_map(|project| project.events.keys());
                if !events().any(|event| event == name) {
                    let fix = did_you_mean(name, events().map(String::as_str), "pick another event");
                    return Err(refuse(format!("the project has no event `{name}`"), fix));
                }
                Self::Event(name.clone())
            }
            Sign::Sees(name) => Self::Sees(simulation.find_thing(name).map_err(|message| Problem::error("", message))?),
        })
    }

    /// Read it once in every tick.
    pub fn read(&mut self, simulation: &mut Simulation, tick: &Tick, npc: usize) -> bool {
        let tick = &tick.npcs[npc];
        // An NPC that is down isn't ticked, although its tree stands where it stood.
        let is_up = tick.status.is_some();
        match self {
            Self::Runs(node) => {
                let is_instant = || has_started(tick, node) && has_ended(tick, node, NodeStatus::Success);
                is_up && (is_running(tick, node) || is_instant())
            }
            Self::Ends(node, status) => has_ended(tick, node, *status),
            Self::When(probe) => probe.is_true(simulation, tick),
            Self::Event(name) => {
                tick.events.iter().any(|event| matches!(event, Event::Fired { event, .. } if **event == **name))
            }
            Self::Sees(thing) => is_up && simulation.sees(npc, *thing),
        }
    }

    /// Whether it tells of a moment, so that two ticks in a row are two happenings.
    pub fn is_momentary(&self) -> bool {
        matches!(self, Self::Ends(..) | Self::Event(_))
    }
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
