//! A stretch of one agent's run, as data. The field names here are those of the file format.

use std::collections::BTreeMap;
use std::sync::Arc;

use regraft_terms::Status;
use serde::{Deserialize, Serialize};

use super::Snapshot;
use super::membership::Card;
use crate::base::{Blackboard, Entity, Message, NodeRef, Recipient, Value};

/// What an agent was given and did, so that the editor can run it again on other trees.
///
/// Write it as JSON, to a file whose name ends in `.recording.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    format: u32,
    /// The text of each file that the agent ran, by name. A bundle has none.
    #[doc(hidden)]
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[doc(hidden)]
    pub start: Start,
    #[doc(hidden)]
    pub steps: Vec<Step>,
}

impl Recording {
    #[doc(hidden)]
    pub const FORMAT: u32 = 2;

    #[doc(hidden)]
    pub fn new(files: BTreeMap<String, String>, start: Start, mut steps: Vec<Step>) -> Self {
        if let Some(first) = steps.first_mut() {
            // The start was taken just before that tick, and so has the others in it.
            first.inputs.retain(|input| matches!(input, Input::Force(..)));
        }
        Self { format: Self::FORMAT, files, start, steps }
    }

    /// How much game time it covers.
    pub fn seconds(&self) -> f64 {
        self.steps.iter().map(|step| f64::from(step.dt)).sum()
    }

    /// The text of its file.
    #[cfg(feature = "files")]
    pub fn to_json(&self) -> String {
        // Only a map whose keys aren't text can fail, and it has none.
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// How things stood before the first step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// The agent.
    pub agent: Snapshot,
    /// The world keys that had been written.
    pub world: Blackboard,
}

/// One tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Its seconds.
    pub dt: f32,
    /// What was done to the agent before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) inputs: Vec<Input>,
    /// The kinds of the external actions that couldn't be interrupted when it began.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsafe_kinds: Vec<Arc<str>>,
    /// What each node rolled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rolls: Vec<(NodeRef, f64)>,
    /// The calls to the game's nodes, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<RecordedCall>,
    /// The calls to the game's functions, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<FunctionAnswer>,
    /// The actor and group keys that it changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Blackboard,
    /// The events that built-in nodes sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<(Recipient, Message)>,
    /// The root's status.
    pub status: Status,
}

/// Something that the game, or another agent, does to an agent between ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Input {
    Set(Arc<str>, Value),
    SetWorld(Arc<str>, Value),
    Tags(Vec<String>),
    Fire(Box<Message>),
    Swap(Arc<str>, Option<Arc<str>>),
    Restart,
    ResetLimits,
    Abort,
    Forget(Vec<Entity>),
    Force(Arc<str>, Arc<str>, Option<bool>),
    /// Its entity, its group, and how its claims stand.
    Card(Box<Card>),
    /// Its running actions are to have their next tick before any is interrupted.
    Unsafe,
}

/// One call to a game's node, and all that the game did in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each name says it all")]
pub struct RecordedCall {
    pub node: NodeRef,
    pub kind: Arc<str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Blackboard,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_first: bool,
    pub reply: Reply,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_unsafe: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Blackboard,
    /// How many numbers it took from the agent's dice.
    #[serde(default, skip_serializing_if = "is_default")]
    pub roll_count: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What a game's node answered, or that it was aborted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each name says it all")]
pub enum Reply {
    Running,
    Success,
    Failure,
    Child(u32),
    Aborted,
}

/// One call to a game's function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each name says it all")]
pub struct FunctionAnswer {
    pub function: Arc<str>,
    pub arguments: Vec<Value>,
    pub answer: Option<Value>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Step {
    pub(crate) fn new(dt: f32) -> Self {
        Self {
            dt,
            inputs: Vec::new(),
            unsafe_kinds: Vec::new(),
            rolls: Vec::new(),
            calls: Vec::new(),
            answers: Vec::new(),
            writes: Vec::new(),
            sent: Vec::new(),
            status: Status::Running,
        }
    }

    /// About how much memory it takes. What it shares with other steps is counted in each.
    pub(super) fn bytes(&self) -> usize {
        let input_bytes = |input: &Input| match input {
            Input::Set(_, value) | Input::SetWorld(_, value) => value_bytes(value),
            Input::Fire(message) => size_of::<Message>() + board_bytes(&message.values),
            Input::Forget(entities) => room(entities),
            _ => 128,
        };
        let call_bytes = |call: &RecordedCall| {
            board_bytes(&call.inputs) + board_bytes(&call.outputs) + call.reason.as_ref().map_or(0, String::len)
        };
        let answer_bytes = |answer: &FunctionAnswer| {
            room(&answer.arguments) + answer.arguments.iter().chain(&answer.answer).map(value_bytes).sum::<usize>()
        };
        size_of::<Self>()
            + (room(&self.inputs) + self.inputs.iter().map(input_bytes).sum::<usize>())
            + (room(&self.calls) + self.calls.iter().map(call_bytes).sum::<usize>())
            + (room(&self.answers) + self.answers.iter().map(answer_bytes).sum::<usize>())
            + (room(&self.sent) + self.sent.iter().map(|(_, message)| board_bytes(&message.values)).sum::<usize>())
            + room(&self.rolls)
            + board_bytes(&self.writes)
    }
}

fn room<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

fn board_bytes(board: &Blackboard) -> usize {
    room(board) + board.iter().map(|(_, value)| value_bytes(value)).sum::<usize>()
}

fn value_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::List(items) => room(items) + items.iter().map(value_bytes).sum::<usize>(),
        _ => 0,
    }
}
