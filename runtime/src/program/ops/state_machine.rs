//! A state machine doesn't store which state it is in: the cursor says which child is running.

use super::Listener;
use crate::program::{Condition, NodeIndex, Outcome, Outcomes, Word};

pub(crate) struct StateMachine {
    pub routes: Box<Routes>,
    /// The serial number of the last firing that it has taken or let pass.
    pub seen: Word,
    /// What `seen` was when it came to its present state.
    pub seen_before_state: Word,
}

pub(crate) struct Routes {
    pub first: NodeIndex,
    pub state_count: u32,
    /// In the order in which they are tested.
    pub routes: Box<[Route]>,
}

pub(crate) struct Route {
    pub transition: NodeIndex,
    /// None stands for any state.
    pub from: Option<NodeIndex>,
    /// None ends the machine.
    pub to: Option<NodeIndex>,
}

/// It is never ticked. Its machine tests it.
pub(crate) struct Transition {
    pub trigger: Box<Trigger>,
}

pub(crate) struct Trigger {
    pub when: Option<Box<Condition>>,
    pub listener: Option<Listener>,
    /// How the state must have ended. With none, it may be running.
    pub after: Option<Outcomes>,
    /// The machine's, if this ends it.
    pub result: Outcome,
}
