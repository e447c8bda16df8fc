//! Stand-ins for a game's composites and decorators, whose real code the sandbox doesn't have.

use regraft::{Call, Control, Next, Status};
use regraft_formats::Role;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::actions::{NpcContext, Sandbox};
use crate::stubs;

/// How a game's composite or decorator acts in the sandbox: a value of a stub's `like` field.
///
/// These are words of the scenario format, not node kinds. Each is spelt like the built-in that it imitates, but it
/// means the same even in a project whose own node hides that built-in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StandIn {
    /// Runs its children in order, until one fails.
    #[default]
    Sequence,
    /// Runs its children in order, until one succeeds.
    Selector,
    /// Runs its children in a random order, until one succeeds.
    RandomSelector,
    /// Runs its first child, and then the second if that succeeded, or else the third.
    IfElse,
    /// Gives the opposite of its child's result.
    Invert,
    /// Succeeds, whatever its child's result.
    ForceSuccess,
    /// Fails, whatever its child's result.
    ForceFailure,
    /// Runs its child again until that fails, and then succeeds.
    RepeatUntilFailure,
    /// Runs its child again until that succeeds.
    RepeatUntilSuccess,
    /// Runs its child again, whatever its result.
    RepeatForever,
}

impl StandIn {
    /// The stand-ins that suit a game's node of this role. Only composites and decorators have any.
    pub fn for_role(role: Role) -> &'static [Self] {
        match role {
            Role::Composite => &[Self::Sequence, Self::Selector, Self::RandomSelector, Self::IfElse],
            Role::Decorator => &[
                Self::Sequence,
                Self::Invert,
                Self::ForceSuccess,
                Self::ForceFailure,
                Self::RepeatUntilFailure,
                Self::RepeatUntilSuccess,
                Self::RepeatForever,
            ],
            _ => &[],
        }
    }

    /// How a scenario spells it, such as `random_selector`.
    pub fn word(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    /// The stand-in that a scenario means by `word`.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(word)).ok()
    }
}

/// The state of one node that a [`StandIn`] runs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct StandInNode {
    /// The children that a random selector has yet to try.
    untried: Vec<u32>,
}

impl StandInNode {
    /// Picks one of the untried children at random, if any is left.
    fn pick_untried(&mut self, call: &mut Call) -> Option<Next> {
        if self.untried.is_empty() {
            return None;
        }
        let index = (call.random() * self.untried.len() as f64) as usize;
        Some(Next::Child(self.untried.swap_remove(index)))
    }
}

impl Control<Sandbox> for StandInNode {
    fn next(&mut self, turn: &mut NpcContext, call: &mut Call) -> Next {
        if let Some(child) = turn.node_stubs.child(call) {
            return follow_own_stub(turn, call, child);
        }
        let word = turn.scenario.stubs.get(call.kind()).and_then(|stub| stub.like.as_deref());
        let stand_in = word.and_then(StandIn::from_word).unwrap_or_default();
        if stand_in == StandIn::RandomSelector && call.is_first() {
            self.untried = (0..call.child_count()).collect();
        }
        let Some((child, status)) = call.finished_child() else {
            return self.pick_untried(call).unwrap_or(Next::Child(0));
        };
        let has_succeeded = status == Status::Success;
        let has_next_child = child + 1 < call.child_count();
        match stand_in {
            StandIn::Sequence if has_succeeded && has_next_child => Next::Child(child + 1),
            StandIn::Selector if !has_succeeded && has_next_child => Next::Child(child + 1),
            StandIn::RandomSelector if !has_succeeded => self.pick_untried(call).unwrap_or(Next::Failure),
            StandIn::IfElse if child == 0 => Next::Child(if has_succeeded { 1 } else { 2 }),
            StandIn::Sequence | StandIn::Selector | StandIn::RandomSelector | StandIn::IfElse => {
                Status::from(has_succeeded).into()
            }
            StandIn::Invert => Status::from(!has_succeeded).into(),
            StandIn::ForceSuccess => Next::Success,
            StandIn::ForceFailure => Next::Failure,
            StandIn::RepeatUntilFailure if !has_succeeded => Next::Success,
            StandIn::RepeatUntilSuccess if has_succeeded => Next::Success,
            StandIn::RepeatUntilFailure | StandIn::RepeatUntilSuccess | StandIn::RepeatForever => Next::Wait,
        }
    }
}

/// Runs `child`, and then gives the node's next result. With none left, it starts again in the next tick.
fn follow_own_stub(turn: &mut NpcContext, call: &mut Call, child: u32) -> Next {
    if call.finished_child().is_none() {
        return Next::Child(child);
    }
    let status = turn.node_stubs.take_result(call).unwrap_or(Status::Running);
    if status == Status::Success {
        let stub = stubs::stub(turn, call);
        stubs::make_writes(turn, call, &stub);
    }
    status.into()
}
