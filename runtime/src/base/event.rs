//! The one stream that reports what an agent did.

use std::sync::Arc;

use regraft_terms::Status;
use serde::{Deserialize, Serialize};

use super::{Blackboard, Loss, Message, Recipient, Value};

/// How much an agent reports. The `Task…` events, and what is sent to the game, are always reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Listen {
    /// Nothing, at no cost.
    #[default]
    Off,
    /// What a game would log: swaps, reloads, losses, long waits, `log` nodes and faults.
    Notices,
    /// Everything that a debugger shows.
    Everything,
}

/// One node of one running copy of a tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeRef {
    /// The tree's name.
    pub tree: Arc<str>,
    /// Which copy: the ids of the slot and subtree nodes that lead to it, joined by `/`. Empty in the main tree.
    pub mount: Arc<str>,
    /// The node's id in the tree's file.
    pub id: Arc<str>,
}

/// One run of an external action on one agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TaskId(pub u64);

/// How a node stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeStatus {
    /// It hasn't started.
    #[default]
    Ready,
    /// It has started and not ended.
    Running,
    /// It finished, and worked.
    Success,
    /// It finished, and didn't work.
    Failure,
    /// It was interrupted.
    Aborted,
}

impl From<Status> for NodeStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Running => Self::Running,
            Status::Success => Self::Success,
            Status::Failure => Self::Failure,
        }
    }
}

/// One thing that an agent did, or that was done to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum Event {
    /// A node started.
    Entered { node: NodeRef },
    /// A node ended. `Ready` means that it was only looked into, in a search that didn't commit.
    Exited { node: NodeRef, status: NodeStatus },
    /// One of the game's nodes was called or aborted, and is now `safe` to interrupt or not.
    Called { node: NodeRef, kind: Arc<str>, status: NodeStatus, safe: bool },
    /// A node evaluated `expression`, which `reads` these keys.
    Tested { node: NodeRef, expression: Arc<str>, passed: bool, reads: Vec<(Arc<str>, Value)> },
    /// A node failed without running its branch.
    Refused { node: NodeRef, reason: Refusal },
    /// A node gave the answer that [`Agent::force`](crate::Agent::force) set for it.
    Forced { node: NodeRef },
    /// A branch is about to be aborted `by` a node, or else by the host or a reload.
    Interrupted { branch: NodeRef, by: Option<NodeRef> },
    /// An interruption is pending, because `action` isn't at a safe point.
    Waiting { action: NodeRef, by: Option<NodeRef> },
    /// An interruption has waited for `action` for this many `seconds`, and goes on waiting.
    LongWait { action: NodeRef, seconds: f64 },
    /// An actor key, or a local of the `mount`, was changed `by` a node or else by the host.
    KeyChanged { key: Arc<str>, mount: Option<Arc<str>>, value: Value, by: Option<NodeRef> },
    /// One of the project's events was fired at it.
    Fired { event: Arc<str>, with: Option<Arc<str>> },
    /// A request to mount `tree` in `slot`, or to empty it, reached a `stage`.
    Swap { slot: Arc<str>, tree: Option<Arc<str>>, stage: Stage },
    /// A new version of `tree`, at this `mount`, reached a `stage`.
    Reload { tree: Arc<str>, mount: Arc<str>, stage: Stage },
    /// A reload couldn't carry something over.
    Lost { loss: Loss },
    /// A `log` node ran.
    Log { node: NodeRef, message: String },
    /// Something made no sense, and was ignored.
    Fault { node: Option<NodeRef>, message: String },
    /// Start this external action.
    TaskStarted { task: TaskId, kind: Arc<str>, args: Vec<(Arc<str>, Value)> },
    /// An interruption now waits for this external action, or has stopped waiting.
    TaskYield { task: TaskId, requested: bool },
    /// Stop this external action.
    TaskAborted { task: TaskId },
    /// Events weren't collected in time, and later ones were dropped.
    Overflow,
    /// A selector has gone past its child `branch`, and will try it `again`. `blocker` is a gate at its top that
    /// is shut, or if the branch acted before it failed, a node that would stop it now. An `every` gives its next
    /// beat in the same way.
    Watching { branch: NodeRef, again: Comeback, blocker: Option<NodeRef> },
    /// The event that has just been [`Self::Fired`] came with these values.
    FiredValues { event: Arc<str>, values: Blackboard },
    /// A node sent an event. One that goes to [`Recipient::Game`] is for whoever reads this stream.
    Sent { node: NodeRef, to: Recipient, message: Box<Message> },
    /// One of the game's nodes is about to fail, for this reason.
    FailureReason { node: NodeRef, reason: String },
    /// A utility selector has rated its children, which are given by their ids.
    Scored { node: NodeRef, scores: Vec<(Arc<str>, f64)> },
}

/// When a selector tries a child again that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Comeback {
    /// At this time on the agent's clock, when a cooldown or a priority list's `retry` has run out.
    At(f64),
    /// When the condition, tag, cooldown or limit that stopped it lets it through.
    WhenUnblocked,
    /// When the guards and stimuli at its top are all open.
    WhenOpen,
    /// When its guard next turns true, or its selector starts again.
    NextTurn,
}

/// How far a swap or a reload has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// It was asked for. A reload says so only if some action can't go on.
    Requested,
    /// It waits for this action's safe point.
    Pending(NodeRef),
    /// A swap's tree is in place, and starts cold. For a reload, the actions that couldn't go on have ended.
    Committed,
    /// The agent runs the new version, and has kept its place.
    Tuned,
    /// The old tree runs on, for this reason.
    Rejected(String),
}

/// Why a node failed without running its branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// The agent lacks this tag.
    MissingTag(String),
    /// The agent has this tag.
    ForbiddenTag(String),
    /// This many seconds of its cooldown remain.
    CoolingDown(f64),
    /// It has run as often as it may.
    UsedUp,
    /// The dice said no.
    Chance,
    /// Its event hasn't fired lately.
    NoStimulus,
    /// Its list has no item, or no room for one.
    List,
    /// Its list has no items to go through. A `for_each` then succeeds.
    EmptyList,
    /// The agent doesn't hold a token of this sort. A `claim` that waits goes on running.
    NoToken(String),
    /// Members take turns to `pop` from a group's list, and it goes on running until its own has come.
    NotItsTurn,
}
