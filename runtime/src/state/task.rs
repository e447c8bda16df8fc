//! An action that runs outside the tick, such as in an ECS system.

use std::sync::Arc;

use regraft_terms::Status;
use serde::{Deserialize, Serialize};

use crate::base::{Blackboard, Event, TaskId, Value};

/// The state of a running external action's node. Snapshots store it as it is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ExternalTask(pub TaskId);

/// An external action, as the game last reported it. Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: TaskId,
    pub kind: Arc<str>,
    pub args: Blackboard,
    pub status: Status,
    pub safe: bool,
    /// Whether the game has been told that an interruption waits for it.
    pub asked_to_yield: bool,
    /// What the next tick is to write, by parameter.
    pub outputs: Vec<(String, Value)>,
    /// Why it fails, for a listener.
    #[serde(skip)]
    pub reason: Option<String>,
}

impl Task {
    pub fn new(id: TaskId, kind: Arc<str>, args: Blackboard) -> Self {
        Self {
            id,
            kind,
            args,
            status: Status::Running,
            safe: true,
            asked_to_yield: false,
            outputs: Vec::new(),
            reason: None,
        }
    }

    /// The event that asks the game to start it.
    pub fn announcement(&self) -> Event {
        Event::TaskStarted { task: self.id, kind: self.kind.clone(), args: self.args.clone() }
    }

    /// Whether a tick would find nothing new in it.
    pub fn is_only_waiting(&self) -> bool {
        self.status == Status::Running && self.outputs.is_empty() && !self.asked_to_yield
    }

    /// Whether an interruption must wait for it. One that has finished must be heard first, so it isn't aborted either.
    pub fn blocks_interruption(&self) -> bool {
        !self.safe || self.status != Status::Running
    }
}
