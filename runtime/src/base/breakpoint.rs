//! Places where a run should pause.

use serde::{Deserialize, Serialize};

use super::{AgentTick, Event, NodeStatus};

/// Something to pause at. It names a node by tree and id, so it outlasts reloads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Breakpoint {
    /// A moment in the life of a node.
    Node {
        /// The node's tree.
        tree: String,
        /// The node's id.
        id: String,
        /// The moment.
        on: Moment,
    },
    /// Any change to a key of this name, in any blackboard.
    Key(String),
}

/// A moment in the life of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Moment {
    /// It starts.
    Entry,
    /// It succeeds or fails.
    Result,
    /// It is aborted.
    Abort,
}

impl Breakpoint {
    /// If `tick` hits this breakpoint, how many of its events have happened by then.
    pub fn hit(&self, before: Option<&AgentTick>, tick: &AgentTick) -> Option<usize> {
        if let Some(index) = tick.events.iter().position(|event| self.is_hit_by(event)) {
            return Some(index + 1);
        }
        // World keys change outside any one agent, so no event tells of them.
        let Self::Key(key) = self else { return None };
        let world_value = |tick: &AgentTick| tick.view.world.iter().find(|(name, _)| **name == **key).cloned();
        (world_value(before?) != world_value(tick)).then_some(0)
    }

    fn is_hit_by(&self, event: &Event) -> bool {
        let (node, moment) = match event {
            Event::KeyChanged { key, .. } => return matches!(self, Self::Key(name) if **name == **key),
            Event::Entered { node } => (node, Moment::Entry),
            Event::Exited { node, status: NodeStatus::Success | NodeStatus::Failure } => (node, Moment::Result),
            Event::Exited { node, status: NodeStatus::Aborted } => (node, Moment::Abort),
            _ => return false,
        };
        matches!(self, Self::Node { tree, id, on } if *on == moment && **tree == *node.tree && **id == *node.id)
    }
}
