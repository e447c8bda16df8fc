//! The game, as a tick sees it.

use regraft_terms::Status;

use super::{Arguments, Call, Tap};
use crate::base::{NodeStatus, Value};
use crate::program::GameKindIndex;
use crate::state::StateCell;

pub(crate) trait Host {
    /// Whether every step is reported. It is a constant, so that an agent that nobody watches pays nothing.
    const TRACED: bool;
    fn call(&mut self, kind: GameKindIndex, call: &mut Call, cell: &mut StateCell) -> Next;
    fn abort(&mut self, kind: GameKindIndex, call: &mut Call, cell: &mut StateCell);
    /// A copy for a rare call, so that only that has to put the host in memory.
    fn lend(&mut self) -> impl Host;
    /// None if the game has no such function.
    fn function(&mut self, kind: GameKindIndex, arguments: &Arguments) -> Option<Value>;
    /// The tool that stands between the tick and the game. Only a traced tick has one.
    fn tap(&mut self) -> Option<&mut dyn Tap>;
}

/// What a [`Control`](crate::Control) wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// Run the child at this index until it finishes. An index past the last child fails the node.
    Child(u32),
    /// Do nothing until the next tick.
    Wait,
    /// Finish, with success.
    Success,
    /// Finish, with failure.
    Failure,
}

impl Next {
    #[inline]
    pub(super) fn node_status(self) -> NodeStatus {
        match self {
            Self::Success => NodeStatus::Success,
            Self::Failure => NodeStatus::Failure,
            Self::Wait | Self::Child(_) => NodeStatus::Running,
        }
    }
}

impl From<Status> for Next {
    #[inline]
    fn from(status: Status) -> Self {
        match status {
            Status::Running => Self::Wait,
            Status::Success => Self::Success,
            Status::Failure => Self::Failure,
        }
    }
}
