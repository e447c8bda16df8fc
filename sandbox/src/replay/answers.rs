//! Answers a replayed tick from the recording, and where that has no answer, as a stub would.

use std::collections::HashMap;
use std::sync::Arc;

use regraft::tapping::{FunctionAnswer, Purpose, RecordedCall, Reply, Step, Tap, recorded_call};
use regraft::{Arguments, Blackboard, Call, Next, NodeRef, Status, Value};
use regraft_formats::{Role, Sources};

use super::{Deed, Difference};
use crate::DEFAULT_SECONDS;

/// A damaged file may say that a call rolled billions of times.
const MAX_ROLLS: u32 = 100_000;

/// What stands in for the game, from one tick to the next.
pub(super) struct Guesses {
    roles: HashMap<String, Role>,
    /// When each action last started.
    starts: HashMap<NodeRef, f64>,
    /// The latest answer of each kind of condition, and of each function.
    conditions: HashMap<Arc<str>, Reply>,
    functions: HashMap<Arc<str>, Option<Value>>,
}

/// The game, for one tick.
pub(super) struct Answers<'a> {
    step: &'a Step,
    guesses: &'a mut Guesses,
    /// Whether the runs have parted in an earlier tick.
    has_parted: bool,
    /// One for each of the step's calls.
    is_call_used: Vec<bool>,
    is_answer_used: Vec<bool>,
    is_roll_used: Vec<bool>,
    unsafe_kinds: Vec<Arc<str>>,
    /// What has been done that the recording doesn't have.
    unrecorded: Vec<Deed>,
}

/// Whether two sets of values agree in the names that both have. A parameter may have been added since.
pub(super) fn agree(one: &Blackboard, other: &Blackboard) -> bool {
    differing(one, other).next().is_none()
}

fn differing<'a>(own: &'a Blackboard, other: &'a Blackboard) -> impl Iterator<Item = &'a (Arc<str>, Value)> {
    own.iter().filter(|(name, value)| other.iter().any(|(same, theirs)| same == name && !theirs.is_same(value)))
}

impl Guesses {
    pub fn new(sources: &Sources) -> Self {
        let declared = sources.files().filter_map(|file| file.nodes()).flat_map(|doc| &doc.nodes);
        Self {
            roles: declared.map(|(kind, description)| (kind.clone(), description.role)).collect(),
            starts: HashMap::new(),
            conditions: HashMap::new(),
            functions: HashMap::new(),
        }
    }

    fn role(&self, kind: &str) -> Role {
        self.roles.get(kind).copied().unwrap_or(Role::Action)
    }

    /// Actions succeed after a while, conditions stay as they last were, and composites act as sequences.
    fn guess(&self, call: &Call, node: &NodeRef) -> Next {
        match self.role(call.kind()) {
            Role::Condition if self.conditions.get(call.kind()) == Some(&Reply::Failure) => Next::Failure,
            Role::Action if self.starts.get(node).is_some_and(|start| call.now() < start + DEFAULT_SECONDS) => {
                Next::Wait
            }
            Role::Composite | Role::Decorator => match call.finished_child() {
                None => Next::Child(0),
                Some((child, Status::Success)) if child + 1 < call.child_count() => Next::Child(child + 1),
                Some((_, status)) => status.into(),
            },
            _ => Next::Success,
        }
    }
}

impl<'a> Answers<'a> {
    pub fn new(step: &'a Step, guesses: &'a mut Guesses, has_parted: bool) -> Self {
        for call in step.calls.iter().filter(|call| guesses.roles.get(&*call.kind) == Some(&Role::Condition)) {
            guesses.conditions.insert(call.kind.clone(), call.reply);
        }
        guesses.functions.extend(step.answers.iter().map(|one| (one.function.clone(), one.answer.clone())));
        Self {
            step,
            guesses,
            has_parted,
            is_call_used: vec![false; step.calls.len()],
            is_answer_used: vec![false; step.answers.len()],
            is_roll_used: vec![false; step.rolls.len()],
            unsafe_kinds: if has_parted { Vec::new() } else { step.unsafe_kinds.clone() },
            unrecorded: Vec::new(),
        }
    }

    /// Whether it matters when a call comes, among the others of which that is so.
    fn keeps_order(&self, kind: &str) -> bool {
        !matches!(self.guesses.role(kind), Role::Condition | Role::Service)
    }

    fn unused_calls(&self) -> impl Iterator<Item = (usize, &'a RecordedCall)> {
        self.step.calls.iter().enumerate().filter(|&(place, _)| !self.is_call_used[place])
    }

    /// The recorded call that stands for this one. If there is none, the runs part here.
    fn take(&mut self, call: &Call, is_abort: bool) -> Option<&'a RecordedCall> {
        let node = call.node();
        let inputs = call.inputs();
        let role = self.guesses.role(call.kind());
        let is_alike = |recorded: &RecordedCall| {
            *recorded.kind == *call.kind()
                && (recorded.reply == Reply::Aborted) == is_abort
                && (recorded.is_first == call.is_first() || matches!(role, Role::Condition | Role::Service))
                && agree(&recorded.inputs, &inputs)
        };
        let found = if self.keeps_order(call.kind()) {
            let next = self.unused_calls().find(|(_, recorded)| self.keeps_order(&recorded.kind));
            next.filter(|(_, recorded)| is_alike(recorded) && !self.has_parted && self.unrecorded.is_empty())
        } else {
            // A question may be asked again, and by another node.
            let all = self.step.calls.iter().enumerate().filter(|(_, recorded)| is_alike(recorded));
            let free = all.filter(|&(place, _)| role == Role::Condition || !self.is_call_used[place]);
            free.min_by_key(|&(place, recorded)| (self.is_call_used[place], recorded.node != node))
        };
        if let Some((place, recorded)) = found {
            self.is_call_used[place] = true;
            return Some(recorded);
        }
        self.unrecorded.push(if role == Role::Condition {
            Deed::AsksNode(node)
        } else {
            let reply = if is_abort { Reply::Aborted } else { Reply::Running };
            Deed::Calls(Box::new(RecordedCall { reply, ..recorded_call(call) }))
        });
        None
    }

    /// What each run has done in this tick that the other hasn't. It may be nothing.
    pub fn into_difference(self, tick: u64) -> Difference {
        let is_deed = |call: &RecordedCall| match self.guesses.role(&call.kind) {
            Role::Condition => false,
            Role::Service => call.reply != Reply::Aborted,
            _ => true,
        };
        let missed = self.unused_calls().filter(|(_, call)| is_deed(call));
        let recorded: Vec<_> = missed.map(|(_, call)| Deed::Calls(Box::new(call.clone()))).collect();
        Difference {
            tick,
            replayed: with_differing_inputs(&self.unrecorded, &recorded),
            recorded: with_differing_inputs(&recorded, &self.unrecorded),
        }
    }
}

/// These `deeds`, with only the inputs that the same node has otherwise among the `others`.
fn with_differing_inputs(deeds: &[Deed], others: &[Deed]) -> Vec<Deed> {
    let trimmed = |deed: &Deed| {
        let Deed::Calls(call) = deed else { return deed.clone() };
        let inputs = match others.iter().find(|other| other.node() == Some(&call.node)) {
            Some(Deed::Calls(other)) => differing(&call.inputs, &other.inputs).cloned().collect(),
            _ => Vec::new(),
        };
        Deed::Calls(Box::new(RecordedCall { inputs, ..(**call).clone() }))
    };
    deeds.iter().map(trimmed).collect()
}

impl Tap for Answers<'_> {
    fn roll(&mut self, node: &NodeRef, _: Purpose, number: f64) -> f64 {
        let mut rolls = self.step.rolls.iter().zip(&mut self.is_roll_used);
        let Some(((_, recorded), is_used)) = rolls.find(|((roller, _), is_used)| roller == node && !**is_used) else {
            return number;
        };
        *is_used = true;
        *recorded
    }

    fn call(&mut self, call: &mut Call, _: &mut dyn FnMut(&mut Call) -> Next) -> Next {
        if call.is_first() {
            self.guesses.starts.insert(call.node(), call.now());
        }
        let Some(recorded) = self.take(call, false) else { return self.guesses.guess(call, &call.node()) };
        act_as(recorded, call);
        if recorded.reply != Reply::Running {
            self.unsafe_kinds.retain(|kind| *kind != recorded.kind);
        }
        match recorded.reply {
            Reply::Running => Next::Wait,
            Reply::Success => Next::Success,
            Reply::Child(child) => Next::Child(child),
            Reply::Failure | Reply::Aborted => Next::Failure,
        }
    }

    fn abort(&mut self, call: &mut Call, _: &mut dyn FnMut(&mut Call)) {
        let deeds_before = self.unrecorded.len();
        match self.take(call, true) {
            Some(recorded) => act_as(recorded, call),
            // The end of a service is no deed.
            None if !self.keeps_order(call.kind()) => self.unrecorded.truncate(deeds_before),
            None => {}
        }
    }

    fn function(&mut self, arguments: &Arguments, _: &mut dyn FnMut() -> Option<Value>) -> Option<Value> {
        let is_alike = |recorded: &FunctionAnswer| {
            *recorded.function == *arguments.function()
                && recorded.arguments.iter().zip(arguments.values()).all(|(one, other)| one.is_same(other))
        };
        let alike = self.step.answers.iter().enumerate().filter(|(_, recorded)| is_alike(recorded));
        if let Some((place, recorded)) = alike.min_by_key(|&(place, _)| self.is_answer_used[place]) {
            self.is_answer_used[place] = true;
            return recorded.answer.clone();
        }
        let deed = Deed::AsksFunction(arguments.function().into());
        if !self.unrecorded.contains(&deed) {
            self.unrecorded.push(deed);
        }
        self.guesses.functions.get(arguments.function()).cloned().flatten()
    }

    fn is_unsafe(&self, kind: &str) -> bool {
        self.unsafe_kinds.iter().any(|other| **other == *kind)
    }
}

/// Does in `call` what the game did in the `recorded` one.
fn act_as(recorded: &RecordedCall, call: &mut Call) {
    for (param, value) in &recorded.outputs {
        call.set_value(param, value);
    }
    for _ in 0..recorded.roll_count.min(MAX_ROLLS) {
        call.random();
    }
    if let Some(reason) = &recorded.reason {
        call.fail_because(reason);
    }
    call.set_safe(!recorded.is_unsafe);
}
