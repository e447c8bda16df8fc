//! Lists the nodes that a tree's cursors stand at or under.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Duty;
use crate::program::{Cursor, Flow, Node, NodeIndex, Outcome, ROOT, Word};

/// In the order of the tree, so parents come first.
pub(crate) type Standings = SmallVec<[Standing; 8]>;

#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub node: NodeIndex,
    pub phase: Phase,
    /// Whether an interruption may go ahead, as far as this node is concerned.
    pub is_safe: bool,
    pub duty: Option<Duty>,
    /// Whether it is a game node whose state couldn't be read back.
    pub is_damaged: bool,
    /// For a migration: whether the node goes on in the new version, or has come from the old.
    pub is_carried: bool,
}

/// Snapshots store it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    /// It has started, and the tree stands somewhere below it.
    Above,
    /// It gets the next tick.
    Running,
    /// It is next to start.
    Parked,
    /// Its parent has yet to hear this result.
    Finished(Outcome),
}

impl Standing {
    #[inline]
    pub fn new(node: NodeIndex, phase: Phase, is_safe: bool) -> Self {
        Self { node, phase, is_safe, duty: None, is_damaged: false, is_carried: false }
    }

    /// Whether the debugger shows it as running.
    #[inline]
    pub fn is_entered(&self) -> bool {
        matches!(self.phase, Phase::Above | Phase::Running)
    }

    /// Whether it has done what it does on starting, and so must be told when it ends.
    #[inline]
    pub fn has_started(&self) -> bool {
        match self.duty {
            Some(Duty::Start) => false,
            Some(Duty::EndBranch { then }) => then.result_of(self.node).is_none(),
            _ => self.is_entered(),
        }
    }
}

#[inline]
pub(crate) fn find(standings: &[Standing], node: NodeIndex) -> Option<usize> {
    standings.binary_search_by_key(&node, |standing| standing.node).ok()
}

/// How a tree stands, whose root is `at` a cursor.
pub(crate) fn standings(nodes: &[Node], at: Cursor, word: &impl Fn(Word) -> u64) -> Standings {
    let mut found = Standings::new();
    add_branch(nodes, None, at, word, &mut found);
    found.reverse();
    found
}

/// Adds a branch's nodes, last first. `holder` has its cursor in a lane.
fn add_branch(
    nodes: &[Node],
    holder: Option<NodeIndex>,
    at: Cursor,
    word: &impl Fn(Word) -> u64,
    found: &mut Standings,
) {
    if at.is_idle() {
        return;
    }
    let mut node = at.node();
    let phase = if at.is_running() {
        let count = found.len();
        for lane in nodes[node as usize].lanes.clone().rev() {
            add_branch(nodes, Some(node), Cursor(word(lane) as u32), word, found);
        }
        if found.len() == count { Phase::Running } else { Phase::Above }
    } else {
        match at.result_of(node) {
            Some(Flow::Success) => Phase::Finished(Outcome::Success),
            Some(_) => Phase::Finished(Outcome::Failure),
            None => Phase::Parked,
        }
    };
    found.push(Standing::new(node, phase, !at.is_unsafe()));
    while node != ROOT && Some(nodes[node as usize].parent) != holder {
        node = nodes[node as usize].parent;
        found.push(Standing::new(node, Phase::Above, true));
    }
}
