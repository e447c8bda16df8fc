//! How an agent stands between two ticks, as plain data for a debugger.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{NodeRef, Value};

/// Keys with their values.
pub type Blackboard = Vec<(Arc<str>, Value)>;

/// How an agent stands between two ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentView {
    /// Its game time, in seconds.
    pub clock: f64,
    /// The world's keys.
    pub world: Blackboard,
    /// Its actor keys.
    pub actor: Blackboard,
    /// Its tags.
    pub tags: Vec<String>,
    /// Its main tree, then every subtree that is in place, outer ones first.
    pub trees: Vec<TreeView>,
    /// Its slots, outer ones first.
    pub slots: Vec<SlotView>,
    /// The game's nodes that a reload or a restart has taken out of their trees, and that have yet to end.
    #[serde(default)]
    pub ending: Vec<NodeRef>,
}

/// One copy of a tree in an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TreeView {
    /// The tree's name.
    pub tree: Arc<str>,
    /// Which copy. See [`NodeRef::mount`].
    pub mount: Arc<str>,
    /// Its locals.
    pub locals: Blackboard,
    /// The ids of its nodes that have started and not ended, each branch from its innermost node up.
    pub running: Vec<Arc<str>>,
}

/// One slot of an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SlotView {
    /// The names of the slots around it and its own, joined by `/`.
    pub path: Arc<str>,
    /// Whether it holds a tree, and whether that is about to change.
    pub state: SlotState,
    /// The tree that is mounted now.
    pub tree: Option<Arc<str>>,
    /// The tree that is pending.
    pub next: Option<Arc<str>>,
    /// The action that the pending tree waits for, if the agent has a listener.
    pub waits_for: Option<NodeRef>,
}

/// The state of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SlotState {
    /// Nothing is mounted.
    Empty,
    /// A tree is mounted.
    Active,
    /// A swap waits for a safe point, or a reload does for an action that it has removed.
    SwitchPending,
}
