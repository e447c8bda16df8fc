//! What nodes are, and what they answer.

use serde::{Deserialize, Serialize};

/// What a node answers when it is ticked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Not done yet: tick it again.
    Running,
    /// Done, and it worked.
    Success,
    /// Done, and it didn't work.
    Failure,
}

impl From<bool> for Status {
    fn from(worked: bool) -> Self {
        if worked { Self::Success } else { Self::Failure }
    }
}

/// A way for a branch to finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It worked.
    Success,
    /// It didn't work.
    Failure,
}

/// What a node does in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A leaf that does something, perhaps over several ticks.
    Action,
    /// A leaf that answers yes or no at once, and changes nothing.
    Condition,
    /// Changes how its one child runs.
    Decorator,
    /// Chooses among its children.
    Composite,
    /// Does something at an interval while its one child runs.
    Service,
    /// No node, but a function that expressions can call. It changes nothing.
    Function,
}

/// Which way a parameter's value goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// The node reads it.
    #[default]
    In,
    /// The node writes it, so the argument is a key.
    Out,
    /// The node reads and writes it, so the argument is a key.
    InOut,
}

/// What a node does with a gate below it that wants to pre-empt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Preemption {
    /// Nothing: a gate below it can't pre-empt anything outside it.
    #[default]
    Blocks,
    /// It fails when its child fails, so the gate acts on the selector above as if this node weren't there.
    PassesThrough,
    /// A child's gate pre-empts later children if it is set to, as in a selector.
    OnRequest,
    /// Every child's gate pre-empts later children and aborts its own, as in a priority list.
    Always,
}
