//! Plays the game's part in one tick, and notes each thing that the game could have done otherwise.

use regraft::tapping::{Purpose, Reading, Tap, value_hash};
use regraft::{Arguments, Call, Next, NodeRef, Status, Value};
use regraft_formats::Role;

use super::Atlas;
use super::inputs::{Inputs, Origin};

/// The highest roll of the dice, near enough.
pub(super) const HIGH_ROLL: f64 = 0.999_999;
/// In a loop, an action may finish this often in one tick. After that it runs.
const MAX_RESULTS: usize = 2;
/// A node's later rolls in one tick aren't tried otherwise.
const MAX_ROLLS: usize = 64;

/// Something that the game decides. Each number is a place in the atlas, or among the inputs, tags, events or swaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Input(usize),
    Tag(usize),
    Event(usize),
    Swap,
    Condition(usize),
    /// Whether a claim gets its token.
    Token(usize),
    /// Which of this many children a game's composite runs.
    Child(usize, u32),
    /// A node's `nth` result in this tick.
    Result {
        node: usize,
        nth: usize,
        is_first_call: bool,
    },
    Roll {
        node: usize,
        nth: usize,
        purpose: Purpose,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Answer {
    Value(Value),
    Flag(bool),
    /// A child, or a swap.
    Place(usize),
    Status(Status),
    Roll(f64),
}

pub(super) type Choice = (Question, Answer);

impl Answer {
    pub fn hash(&self) -> u64 {
        match self {
            Self::Value(value) => value_hash(value),
            Self::Flag(flag) => (*flag).into(),
            Self::Place(place) => *place as u64,
            Self::Status(status) => *status as u64,
            Self::Roll(number) => number.to_bits(),
        }
    }
}

pub(super) fn answer_to(choices: &[Choice], question: Question) -> Option<&Answer> {
    choices.iter().find(|(other, _)| *other == question).map(|(_, answer)| answer)
}

/// What the game does in a tick, apart from what has been changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Habit {
    ActionsRunOn,
    /// Each succeeds in the tick after it has started.
    ActionsSucceed,
}

pub(super) struct Chooser<'a> {
    pub atlas: &'a Atlas<'a>,
    pub inputs: &'a Inputs,
    pub tags: &'a [String],
    /// The hash of each event's name.
    pub events: &'a [u64],
    /// What is to be different in this tick.
    pub changes: &'a [Choice],
    /// The answers that last from one tick to the next.
    pub held: &'a [Choice],
    pub habit: Habit,
    /// In the order in which the tick has come to them.
    pub asked: Vec<Question>,
    /// The results, children and rolls that it has given.
    pub given: Vec<Choice>,
}

impl Chooser<'_> {
    pub fn ask(&mut self, question: Question) {
        if !self.asked.contains(&question) {
            self.asked.push(question);
        }
    }

    /// Answers a question that is asked anew in each tick.
    fn give(&mut self, question: Question, usual: Answer, may_differ: bool) -> Answer {
        if may_differ {
            self.ask(question);
        }
        let answer = answer_to(self.changes, question).cloned().unwrap_or(usual);
        self.given.push((question, answer.clone()));
        answer
    }

    fn result(&mut self, node: usize, is_first_call: bool) -> Status {
        let is_own =
            |(question, _): &&Choice| matches!(question, Question::Result { node: other, .. } if *other == node);
        let nth = self.given.iter().filter(is_own).count();
        let succeeds = self.habit == Habit::ActionsSucceed && !is_first_call && nth < MAX_RESULTS;
        let usual = Answer::Status(if succeeds { Status::Success } else { Status::Running });
        match self.give(Question::Result { node, nth, is_first_call }, usual, nth < MAX_RESULTS) {
            Answer::Status(status) => status,
            _ => Status::Running,
        }
    }

    fn write_outputs(&mut self, node: usize, call: &mut Call) {
        for (place, input) in self.inputs.all.iter().enumerate() {
            if let Origin::Output(writer, param) = &input.origin
                && *writer == node
            {
                self.ask(Question::Input(place));
                if let Some(Answer::Value(value)) = answer_to(self.held, Question::Input(place)) {
                    call.set_value(param, value);
                }
            }
        }
    }
}

impl Tap for Chooser<'_> {
    fn note_reading(&mut self, reading: Reading) {
        let question = match reading {
            Reading::Key(name) => self.inputs.of_key(name).map(Question::Input),
            Reading::Tag(name) => self.tags.iter().position(|tag| tag == name).map(Question::Tag),
            Reading::Event(hash) => self.events.iter().position(|&event| event == hash).map(Question::Event),
        };
        if let Some(question) = question {
            self.ask(question);
        }
    }

    fn roll(&mut self, node: &NodeRef, purpose: Purpose, number: f64) -> f64 {
        let Some(node) = self.atlas.of(node) else { return number };
        let is_own = |(question, _): &&Choice| matches!(question, Question::Roll { node: other, .. } if *other == node);
        let nth = self.given.iter().rev().take(4 * MAX_ROLLS).filter(is_own).count();
        let usual = match purpose {
            Purpose::Jitter => 0.5,
            // A composite rolls for each child in turn, whether that takes the place of those before it.
            Purpose::Decision if self.atlas.places[node].role == Role::Composite => HIGH_ROLL,
            _ => 0.0,
        };
        let may_differ = purpose != Purpose::Arguments && nth < MAX_ROLLS;
        match self.give(Question::Roll { node, nth, purpose }, Answer::Roll(usual), may_differ) {
            Answer::Roll(number) => number,
            _ => usual,
        }
    }

    fn call(&mut self, call: &mut Call, _: &mut dyn FnMut(&mut Call) -> Next) -> Next {
        let Some(node) = self.atlas.of(&call.node()) else { return Next::Failure };
        let place = &self.atlas.places[node];
        let status = match place.role {
            Role::Condition => {
                let question = Question::Condition(place.twin);
                self.ask(question);
                (answer_to(self.held, question) != Some(&Answer::Flag(false))).into()
            }
            Role::Service => Status::Success,
            Role::Action => self.result(node, call.is_first()),
            _ if call.finished_child().is_some() => self.result(node, false),
            _ => {
                let child = self.give(Question::Child(node, call.child_count()), Answer::Place(0), true);
                return Next::Child(if let Answer::Place(child) = child { child as u32 } else { 0 });
            }
        };
        if status == Status::Success {
            self.write_outputs(node, call);
        }
        status.into()
    }

    fn function(&mut self, arguments: &Arguments, _: &mut dyn FnMut() -> Option<Value>) -> Option<Value> {
        let question = Question::Input(self.inputs.of_function(arguments.function())?);
        self.ask(question);
        if let Answer::Value(value) = answer_to(self.held, question)? { Some(value.clone()) } else { None }
    }
}
