//! Ops that have no children in their own tree.

use std::sync::Arc;

use crate::program::{CellIndex, Condition, Expr, KeyIndex, NodeIndex, Outcome, Word};

pub(crate) struct Constant {
    /// With none, it runs for ever.
    pub outcome: Option<Outcome>,
}

pub(crate) struct Test {
    pub condition: Box<Condition>,
}

/// A wait, or with a child, a delay.
pub(crate) struct Wait {
    pub timer: Timer,
}

/// A length of time, and when it next runs out.
pub(crate) struct Timer {
    pub length: Box<TimerLength>,
    pub deadline: Word,
}

pub(crate) struct TimerLength {
    pub seconds: Expr,
    /// Up to this many seconds more or less, at random.
    pub jitter: Expr,
}

pub(crate) struct WaitUntil {
    pub condition: Box<Condition>,
}

pub(crate) struct Set {
    pub key: KeyIndex,
    pub value: Box<Expr>,
}

pub(crate) struct Push {
    pub list: KeyIndex,
    pub value: Box<Expr>,
}

pub(crate) struct Pop {
    pub list: KeyIndex,
    pub item: Option<KeyIndex>,
}

pub(crate) struct Log {
    /// The message, and the value if there is one.
    pub parts: Box<[Expr]>,
}

/// Makes the cooldowns and use limits in a branch as new.
pub(crate) struct Reset {
    /// The id of the branch's top.
    pub target_id: Arc<str>,
    /// That node, which is found once the whole tree is compiled. None if it is disabled.
    pub target: Option<NodeIndex>,
}

/// Runs another tree: a subtree call, or a slot.
pub(crate) struct Subtree {
    /// Its place in the tree's sites.
    pub site: u32,
    /// Same as the tree's `site_cells` has; saves a lookup per tick.
    pub cell: CellIndex,
    pub is_slot: bool,
    pub keeps_locals: bool,
    /// Whether an impulse has made another site of the same node.
    pub has_twins: bool,
    pub when_empty: Outcome,
}

pub(crate) struct Swap {
    /// Its place in the tree's swap targets.
    pub target: u32,
}
