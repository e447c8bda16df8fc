//! How an agent stands between two ticks, as plain data for a debugger.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entity, Message, NodeRef, Recipient, Value};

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
    /// Its group. Without one, its group keys are among its actor keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<GroupView>,
    /// The events that are on their way to it or from it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_flight: Vec<(Recipient, Message)>,
    /// The names that the game has given to the entities in this view.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entity_names: Vec<(Entity, Arc<str>)>,
}

/// A group, as one of its members sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupView {
    /// The group's name.
    pub name: Arc<str>,
    /// Its keys, with the member's own latest writes.
    pub keys: Blackboard,
    /// Its tokens, as they were last handed out.
    pub tokens: Vec<TokenView>,
}

/// One sort of token in one group. A member that stands for no entity is given as [`Entity::NONE`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TokenView {
    /// What the project calls it.
    pub name: Arc<str>,
    /// How many there are.
    pub count: u32,
    /// Who has one.
    pub holders: Vec<Entity>,
    /// Who waits for one, next first.
    pub waiting: Vec<Entity>,
}

impl AgentView {
    /// The keys of its group, if it is in one.
    #[doc(hidden)]
    pub fn group_keys(&self) -> &[(Arc<str>, Value)] {
        self.group.as_ref().map_or(&[], |group| &group.keys)
    }

    /// A value for people to read, with the names that the game has given to entities.
    #[doc(hidden)]
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Entity(entity) if let Some((_, name)) = self.entity_names.iter().find(|(one, _)| one == entity) => {
                name.to_string()
            }
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.show(item)).collect::<Vec<_>>().join(", "))
            }
            other => other.to_string(),
        }
    }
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
    /// The id of each wait, delay, timeout and cooldown whose time is running, and when that ends on the agent's clock.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timers: Vec<(Arc<str>, f64)>,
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
