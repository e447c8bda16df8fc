//! Where a branch stands between ticks.

use regraft_terms::Status;

use super::{Node, NodeIndex, Outcome};

/// A node's index in the high 29 bits, and the phase that it is in, in the low 3. Format 1 of snapshots stores it as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cursor(pub u32);

const PHASE_BITS: u32 = 3;
/// The node is running, and may be interrupted.
const SAFE: u32 = 1;
/// The node is running, and an interruption must wait.
const UNSAFE: u32 = 2;
/// The node hasn't started, and is the next to.
const PARKED: u32 = 3;
/// The node has finished, and its parent hasn't heard yet.
const SUCCEEDED: u32 = 4;
const FAILED: u32 = 5;

impl Cursor {
    /// The branch isn't running.
    pub const IDLE: Self = Self(0);

    #[inline]
    fn new(node: NodeIndex, phase: u32) -> Self {
        debug_assert!(node < 1 << (u32::BITS - PHASE_BITS));
        Self(node << PHASE_BITS | phase)
    }

    /// `node` is running, and says whether it is at a safe point.
    #[inline]
    pub fn running(node: NodeIndex, is_safe: bool) -> Self {
        Self::new(node, if is_safe { SAFE } else { UNSAFE })
    }

    /// `node` is next to start.
    #[inline]
    pub fn parked(node: NodeIndex) -> Self {
        Self::new(node, PARKED)
    }

    /// Where a branch stands once its top `node` has answered `flow`. A result waits there for its parent.
    #[inline]
    pub fn after(node: NodeIndex, flow: Flow) -> Self {
        match flow {
            Flow::Running(at) => at,
            Flow::Success => Self::new(node, SUCCEEDED),
            Flow::Failure => Self::new(node, FAILED),
        }
    }

    /// The same phase, at another node.
    #[inline]
    pub fn moved_to(self, node: NodeIndex) -> Self {
        Self::new(node, self.phase())
    }

    #[inline]
    pub fn node(self) -> NodeIndex {
        self.0 >> PHASE_BITS
    }

    #[inline]
    fn phase(self) -> u32 {
        self.0 & ((1 << PHASE_BITS) - 1)
    }

    #[inline]
    pub fn is_idle(self) -> bool {
        self == Self::IDLE
    }

    /// Whether its node has started and not finished.
    #[inline]
    pub fn is_running(self) -> bool {
        matches!(self.phase(), SAFE | UNSAFE)
    }

    #[inline]
    pub fn is_unsafe(self) -> bool {
        self.phase() == UNSAFE
    }

    /// The result of `node`, if that is what waits here.
    #[inline]
    pub fn result_of(self, node: NodeIndex) -> Option<Flow> {
        [Flow::Success, Flow::Failure].into_iter().find(|&result| self == Self::after(node, result))
    }

    /// The child of `parent` whose branch this points into.
    #[inline]
    pub fn child_of(self, parent: NodeIndex, nodes: &[Node]) -> NodeIndex {
        let mut child = self.node();
        while nodes[child as usize].parent > parent {
            child = nodes[child as usize].parent;
        }
        child
    }
}

/// The nodes of `branch` that have started and not ended while it stands `at` a cursor, innermost first.
/// It doesn't follow lanes.
#[inline]
pub(crate) fn entered(nodes: &[Node], branch: NodeIndex, at: Cursor) -> impl Iterator<Item = NodeIndex> {
    let above = move |node: NodeIndex| (node > branch).then(|| nodes[node as usize].parent);
    let innermost = if at.is_running() { Some(at.node()) } else { above(at.node()).filter(|_| !at.is_idle()) };
    std::iter::successors(innermost, move |&node| above(node))
}

/// What a node answers its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    Success,
    Failure,
    /// The next tick goes on from this cursor.
    Running(Cursor),
}

impl Flow {
    /// `node` goes on running, at a safe point.
    #[inline]
    pub fn running(node: NodeIndex) -> Self {
        Self::Running(Cursor::running(node, true))
    }

    #[inline]
    pub fn success_if(is_success: bool) -> Self {
        if is_success { Self::Success } else { Self::Failure }
    }

    #[inline]
    pub fn is_running(self) -> bool {
        matches!(self, Self::Running(_))
    }

    /// What to keep for the next tick.
    #[inline]
    pub fn cursor(self) -> Cursor {
        if let Self::Running(at) = self { at } else { Cursor::IDLE }
    }

    #[inline]
    pub fn status(self) -> Status {
        match self {
            Self::Success => Status::Success,
            Self::Failure => Status::Failure,
            Self::Running(_) => Status::Running,
        }
    }
}

impl From<Outcome> for Flow {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Success => Self::Success,
            Outcome::Failure => Self::Failure,
        }
    }
}
