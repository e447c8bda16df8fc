//! The messages between a game and an editor. `docs/link.md` says how they travel.

use std::collections::BTreeMap;
use std::sync::Arc;

use regraft_formats::Json;
use serde::{Deserialize, Serialize};

use crate::base::Reload;
use crate::base::{AgentTick, Breakpoint, Loss, NodeRef};
pub use crate::state::RecordedTick;

/// The protocol's version. Messages and fields may be added without changing it.
pub const VERSION: u32 = 1;

/// The most bytes that a message may take.
pub const MAX_MESSAGE: usize = 16 << 20;

/// The most bytes that a request without files may take.
pub const MAX_REQUEST: usize = 64 << 10;

/// Files' texts, by their names in the project. A name is never used as a path.
pub type Files = BTreeMap<String, String>;

/// A connection's first message.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub version: u32,
    pub token: String,
}

/// What an editor asks of a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToGame {
    /// List only the agents whose name or main tree holds this text.
    Filter(String),
    /// Send every tick of this agent, and let go of the one before.
    Follow(Option<u64>),
    /// Pause the followed agent at these. With `anyone` and nobody followed, follow the first agent to hit one.
    Breakpoints { list: Vec<Breakpoint>, anyone: bool },
    /// Pause the followed agent, or let it go on.
    Pause(bool),
    /// Let the followed agent tick once, and pause it.
    Step,
    /// Set a key of the followed agent, or of the world.
    Set { key: String, value: Json },
    /// Replace the followed agent's tags.
    Tags(Vec<String>),
    /// Fire an event at the followed agent.
    Fire {
        event: String,
        with: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        values: Vec<(String, Json)>,
    },
    /// Request a swap in the followed agent.
    Swap { slot: String, tree: Option<String> },
    /// Force a node's result in the followed agent, for as long as it is followed.
    Force { tree: String, node: String, success: Option<bool> },
    /// Reload these files, for every agent.
    Save(Files),
    /// As `Save`, and take the files at the `removed` paths out in the same step.
    SaveAndRemove { files: Files, removed: Vec<String> },
    /// Start the followed agent, or `all`, from the root, with cooldowns and use limits as new.
    Restart { all: bool },
    /// Run these trees in the followed agent alone. With no files, take them back.
    Try(Files),
}

/// What a game tells an editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToEditor {
    /// The answer to a good hello.
    Welcome(Welcome),
    /// The first agents that match the filter, how many are `matching`, and the `total`.
    Agents { listed: Vec<Listed>, matching: usize, total: usize },
    /// Which agent is followed, and how it stands. Its ticks come after this.
    Following(Option<Following>),
    /// A tick of the followed agent.
    Tick(Box<AgentTick>),
    /// What it takes to replay the tick that is sent next.
    Recorded(Box<RecordedTick>),
    /// How far the latest save has come. It is sent again whenever that changes.
    Saved(SaveReport),
    /// Why a hello or a request was turned down.
    Refused(String),
}

/// A game, as it introduces itself: its name, its nodes as a `*.nodes.json`, and whether it sees saves by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Welcome {
    pub game: String,
    pub nodes: String,
    pub watches_files: bool,
}

/// One agent: the id and name that the game gave it, its main tree, and its archetype if it has one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listed {
    pub id: u64,
    pub name: String,
    pub tree: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archetype: Option<String>,
}

/// The followed agent, whether it is paused and by which breakpoint, and whether it runs unsaved trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Following {
    pub agent: Listed,
    pub is_paused: bool,
    pub hit: Option<Breakpoint>,
    pub is_trying: bool,
}

/// What became of a save: how many agents have `updated` and so run it, and how many are `waiting` for which action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SaveReport {
    pub reload: Reload,
    pub updated: usize,
    pub waiting: Vec<Waiting>,
    /// How many agents keep an old tree because the new one breaks its slot's contract, and the first such cause.
    pub kept: Option<(usize, String)>,
    /// How many of the updated agents couldn't go on with something that they were doing.
    #[serde(default)]
    pub restarted: usize,
    /// What agents have lost, the commonest first.
    #[serde(default)]
    pub losses: Vec<CountedLoss>,
}

/// One agent's loss, and how many agents have lost the same thing, each with its own value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CountedLoss {
    pub loss: Loss,
    pub count: usize,
}

/// How many agents wait for one game node, and that node's kind, which the save may have changed. Without one, they
/// wait for something else, such as an `uninterruptible` branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waiting {
    pub action: Option<(NodeRef, Arc<str>)>,
    pub count: usize,
}
