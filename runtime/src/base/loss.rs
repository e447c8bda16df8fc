//! What an agent couldn't take along to another version of its trees.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One thing that a reload, a save or a restore couldn't carry over. It costs only that thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loss {
    /// What sort of thing it is.
    pub kind: LossKind,
    /// The tree that it was in. It is empty for a tag or a world key.
    pub tree: Arc<str>,
    /// A key's or a tag's name, a slot's path, or a node's id. It is empty where a snapshot doesn't say.
    pub name: Arc<str>,
    /// What the key or the slot held, or the node's kind.
    pub value: String,
    /// Why it is lost.
    pub cause: LossCause,
}

/// The sorts of [`Loss`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LossKind {
    /// An action or a wait that was running.
    Action,
    /// A key's value.
    Key,
    /// A tag that the agent had.
    Tag,
    /// The tree that a swap chose for a slot.
    Slot,
    /// The counts and timers of a whole tree.
    Progress,
}

/// The reasons for a [`Loss`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LossCause {
    /// The new version doesn't have it.
    Removed,
    /// It is still there, but can't run beside what else goes on.
    Displaced,
    /// A new or changed node above it has stopped it.
    Stopped,
    /// Its value doesn't fit its new type, or its tree doesn't fit its slot.
    Misfit,
    /// The game's type for its state can't be written, or can't read what was written.
    UnreadableState,
    /// The snapshot is of format 1, which has no node ids, and its tree has changed.
    OldSnapshot,
    /// The snapshot's numbers make no sense.
    Damaged,
}

impl Loss {
    pub(crate) fn new(kind: LossKind, tree: &str, name: &str, value: impl ToString, cause: LossCause) -> Self {
        Self { kind, tree: tree.into(), name: name.into(), value: value.to_string(), cause }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, tree, name, value, cause } = self;
        match kind {
            LossKind::Action if name.is_empty() => write!(f, "what `{tree}` was running can't go on")?,
            LossKind::Action => write!(f, "`{value}` (node {name} of `{tree}`) can't go on")?,
            LossKind::Key if tree.is_empty() => write!(f, "the world key `{name}` has lost its value {value}")?,
            LossKind::Key => write!(f, "the key `{name}` of `{tree}` has lost its value {value}")?,
            LossKind::Tag => write!(f, "the tag `{name}` is lost")?,
            LossKind::Slot => write!(f, "the slot `{name}` has lost its tree `{value}`")?,
            LossKind::Progress => write!(f, "the counts and timers of `{tree}` start afresh")?,
        }
        write!(f, ": {cause}")?;
        if *kind == LossKind::Action && name.is_empty() && !value.is_empty() {
            write!(f, " (its state was {value})")?;
        }
        Ok(())
    }
}

impl fmt::Display for LossCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Removed => "it was removed",
            Self::Displaced => "it no longer runs beside the others",
            Self::Stopped => "a new or changed node above it stopped it",
            Self::Misfit => "it no longer fits",
            Self::UnreadableState => "its state can't be saved and read back",
            Self::OldSnapshot => "the tree has changed, and a snapshot of format 1 has no node ids",
            Self::Damaged => "the snapshot is damaged",
        })
    }
}
