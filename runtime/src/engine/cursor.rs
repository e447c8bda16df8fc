//! Where a branch stands between ticks.

use regraft_formats::Status;

use crate::tree::NodeIndex;

/// A node, and the phase that it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cursor(pub u32);

const PHASE_BITS: u32 = 3;
const SAFE: u32 = 1;
const UNSAFE: u32 = 2;
const PARKED: u32 = 3;
const SUCCEEDED: u32 = 4;
const FAILED: u32 = 5;

impl Cursor {
    /// The branch isn't running.
    pub const IDLE: Self = Self(0);

    #[inline]
    fn new(node: NodeIndex, phase: u32) -> Self {
        Self(node << PHASE_BITS | phase)
    }

    /// `node` is running, and says whether it is at a safe point.
    #[inline]
    pub fn running(node: NodeIndex, safe: bool) -> Self {
        Self::new(node, if safe { SAFE } else { UNSAFE })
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
    pub fn is_live(self) -> bool {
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
}

/// What a node answers its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    Success,
    Failure,
    Running(Cursor),
}

impl Flow {
    /// `node` goes on running, at a safe point.
    #[inline]
    pub fn running(node: NodeIndex) -> Self {
        Self::Running(Cursor::running(node, true))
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

impl From<bool> for Flow {
    #[inline]
    fn from(success: bool) -> Self {
        if success { Self::Success } else { Self::Failure }
    }
}
