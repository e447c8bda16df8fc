//! Runs a recording again on other trees, and finds where they would have decided differently.
//!
//! Only what the game could notice counts: the calls to its nodes, and the actor keys, events and status that a tick
//! leaves. Up to the first such difference, the recorded answers are still the ones that the game would have given.

mod answers;
mod file;

use std::sync::Arc;

use regraft::tapping::{RecordedCall, Step};
use regraft::{Agent, Event, Listen, Message, NodeRef, Problem, Recipient, Status, Value};
use regraft_formats::Sources;

use self::answers::{Answers, Guesses};
pub use self::file::RecordingFile;
use crate::AgentTick;
use crate::absent_game::runtime_without_game;

/// A recording, as some trees would have run it.
pub struct Replay {
    /// Numbered from 1. From the tick of the difference on, stubs have answered for the game.
    pub ticks: Vec<AgentTick>,
    /// The first tick at which the game could have told the two runs apart.
    pub difference: Option<Difference>,
}

/// How two runs part.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The tick, counted from the recording's start.
    pub tick: u64,
    /// What only the recorded NPC did in it.
    pub recorded: Vec<Deed>,
    /// What only the replayed one did.
    pub replayed: Vec<Deed>,
}

/// Something that the game can notice.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    /// A call to one of its actions, services or composites, or an abort. It has only the inputs that differ.
    Calls(Box<RecordedCall>),
    /// A question to one of its conditions, which the recording has no answer to.
    AsksNode(NodeRef),
    /// The same, to one of its functions.
    AsksFunction(Arc<str>),
    /// An actor or a group key has this value after the tick.
    Leaves(Arc<str>, Value),
    /// This event is sent.
    Sends(Arc<str>),
    /// The root has this status.
    Ends(Status),
}

/// How many ticks a [`Replay`] has.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// None. It only looks for the difference.
    Nothing,
    /// Those up to the difference, and that one.
    ToDifference,
    /// All.
    All,
}

impl Deed {
    /// The node that does it, where that is known.
    pub fn node(&self) -> Option<&NodeRef> {
        match self {
            Self::Calls(call) => Some(&call.node),
            Self::AsksNode(node) => Some(node),
            _ => None,
        }
    }
}

/// Replays `recording` on the trees in `sources`. Problems call it `name`.
///
/// # Errors
/// If it can only be viewed, or its NPC's tree is gone or has errors.
pub fn replay(recording: &RecordingFile, name: &str, sources: &Sources, keep: Keep) -> Result<Replay, Vec<Problem>> {
    let Some(start) = recording.start.as_ref().filter(|_| recording.can_be_replayed()) else {
        let problem = Problem::error(name, "this recording can only be viewed, since it lacks the game's answers");
        return Err(vec![problem.with_fix("record it again")]);
    };
    let mut runtime = runtime_without_game(sources.clone());
    let mut agent = runtime.start_replay(start).map_err(|error| match error.problems() {
        [] => vec![Problem::error(name, error.message())],
        problems => problems.to_vec(),
    })?;
    agent.listen(Listen::Everything);
    let recorded_keys: Vec<&str> = start.agent.keys().into_iter().map(|(name, _)| name).collect();
    let mut guesses = Guesses::new(sources);
    let mut replay = Replay { ticks: Vec::new(), difference: None };
    for (number, step) in (1..).zip(&recording.steps) {
        runtime.replay_inputs(&mut agent, &mut (), step);
        let before: Vec<_> = recorded_keys.iter().map(|key| agent.value(key)).collect();
        let mut answers = Answers::new(step, &mut guesses, replay.difference.is_some());
        let status = runtime.tick_alone(&mut agent, &mut (), step.dt, &mut answers);
        let events: Vec<_> = agent.events().collect();
        if replay.difference.is_none() {
            let mut difference = answers.into_difference(number);
            if difference.is_empty() {
                difference.compare_keys(step, &agent, recorded_keys.iter().copied().zip(before));
                difference.compare_sent(step, &events);
            }
            if difference.is_empty() && status != step.status {
                difference.recorded.push(Deed::Ends(step.status));
                difference.replayed.push(Deed::Ends(status));
            }
            replay.difference = Some(difference).filter(|difference| !difference.is_empty());
        }
        if keep != Keep::Nothing {
            replay.ticks.push(AgentTick { number, status: Some(status), events, view: runtime.inspect(&agent) });
        }
        if replay.difference.is_some() && keep != Keep::All {
            break;
        }
    }
    Ok(replay)
}

impl Difference {
    fn is_empty(&self) -> bool {
        self.recorded.is_empty() && self.replayed.is_empty()
    }

    /// Compares the keys that either run has changed in this tick. Each comes with its value from `before` it.
    fn compare_keys<'k>(&mut self, step: &Step, agent: &Agent, before: impl Iterator<Item = (&'k str, Option<Value>)>) {
        for (key, before) in before {
            let written = step.writes.iter().find(|(name, _)| **name == *key).map(|(_, value)| value.clone());
            let Some((recorded, replayed)) = written.or(before).zip(agent.value(key)) else { continue };
            if !recorded.is_same(&replayed) {
                self.recorded.push(Deed::Leaves(key.into(), recorded));
                self.replayed.push(Deed::Leaves(key.into(), replayed));
            }
        }
    }

    fn compare_sent(&mut self, step: &Step, events: &[Event]) {
        let mut unmatched: Vec<&(Recipient, Message)> = step.sent.iter().collect();
        for event in events {
            let Event::Sent { to, message, .. } = event else { continue };
            let is_alike = |(other_to, other): &&(Recipient, Message)| {
                other_to == to && other.event == message.event && answers::agree(&other.values, &message.values)
            };
            match unmatched.iter().position(is_alike) {
                Some(place) => drop(unmatched.remove(place)),
                None => self.replayed.push(Deed::Sends(message.event.clone())),
            }
        }
        self.recorded.extend(unmatched.into_iter().map(|(_, message)| Deed::Sends(message.event.clone())));
    }
}
