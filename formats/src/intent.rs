//! Tests of intent: what a designer means to be so, in terms that outlast tuning.

use serde::{Deserialize, Serialize};

/// One thing that must hold in every run of a scenario.
///
/// `npc` names the NPC that it is about, if not the scenario's own. With [`Intent::EVERY_NPC`], it holds for each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum Intent {
    /// Each time that `of` begins, `then` is so within `seconds`. Without `of`, the time counts from the start.
    /// If `of` is seeing something, losing sight of that stops the clock.
    Within {
        seconds: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        of: Option<Sign>,
        then: Sign,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        npc: Option<String>,
    },
    /// `what` is never so, or never `while` something else is.
    Never {
        what: Sign,
        #[serde(default, rename = "while", skip_serializing_if = "Option::is_none")]
        during: Option<Sign>,
        /// It may be so for up to this many seconds at a stretch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        longer_than: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        npc: Option<String>,
    },
    /// Each of the `steps` is so in its turn. Anything else may happen between them.
    InOrder {
        steps: Vec<Sign>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        npc: Option<String>,
    },
    /// `what` is so for no more than `count` NPCs at once.
    AtMost {
        #[serde(deserialize_with = "crate::read::whole")]
        count: u32,
        what: Sign,
    },
}

/// Something that is so for an NPC in a tick, or isn't.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    /// The node is running at the end of the tick, or has started and succeeded in it.
    Runs(NodeAddress),
    /// The node has succeeded in this tick.
    Succeeds(NodeAddress),
    /// The node has failed in this tick.
    Fails(NodeAddress),
    /// The node has been aborted in this tick.
    Aborted(NodeAddress),
    /// This condition on the NPC's actor, group and world keys is true at the end of the tick.
    When(String),
    /// This event has reached the NPC in this tick.
    Event(String),
    /// The thing of this name is in the NPC's sight, whether its tree has noticed or not.
    Sees(String),
}

/// A node of one of the project's trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a node such as {\"tree\": \"guard\", \"node\": \"k3f9\"}")]
pub struct NodeAddress {
    /// The node's tree.
    pub tree: String,
    /// The node's id.
    pub node: String,
}

impl Intent {
    /// The `npc` that stands for each NPC of the scene.
    pub const EVERY_NPC: &str = "*";

    /// Its signs, in the order of its fields.
    pub fn signs(&self) -> Vec<&Sign> {
        match self {
            Self::Within { of, then, .. } => of.iter().chain([then]).collect(),
            Self::Never { what, during, .. } => [what].into_iter().chain(during).collect(),
            Self::InOrder { steps, .. } => steps.iter().collect(),
            Self::AtMost { what, .. } => vec![what],
        }
    }

    /// As [`Self::signs`], to change them.
    pub fn signs_mut(&mut self) -> Vec<&mut Sign> {
        match self {
            Self::Within { of, then, .. } => of.iter_mut().chain([then]).collect(),
            Self::Never { what, during, .. } => [what].into_iter().chain(during).collect(),
            Self::InOrder { steps, .. } => steps.iter_mut().collect(),
            Self::AtMost { what, .. } => vec![what],
        }
    }

    /// Whom it is about. None is the scenario's own NPC.
    pub fn npc(&self) -> Option<&str> {
        match self {
            Self::Within { npc, .. } | Self::Never { npc, .. } | Self::InOrder { npc, .. } => npc.as_deref(),
            Self::AtMost { .. } => Some(Self::EVERY_NPC),
        }
    }

    /// Its `npc` field, if it has one.
    pub fn npc_mut(&mut self) -> Option<&mut Option<String>> {
        match self {
            Self::Within { npc, .. } | Self::Never { npc, .. } | Self::InOrder { npc, .. } => Some(npc),
            Self::AtMost { .. } => None,
        }
    }
}

impl Sign {
    /// The node that it is about, if any.
    pub fn node(&self) -> Option<&NodeAddress> {
        match self {
            Self::Runs(node) | Self::Succeeds(node) | Self::Fails(node) | Self::Aborted(node) => Some(node),
            Self::When(_) | Self::Event(_) | Self::Sees(_) => None,
        }
    }

    /// As [`Self::node`], to change it.
    pub fn node_mut(&mut self) -> Option<&mut NodeAddress> {
        match self {
            Self::Runs(node) | Self::Succeeds(node) | Self::Fails(node) | Self::Aborted(node) => Some(node),
            Self::When(_) | Self::Event(_) | Self::Sees(_) => None,
        }
    }
}
