//! Ops that have one child, which is the next node in the array.

use super::{GameNode, Listener, Set, Timer};
use crate::program::{Condition, Expr, KeyIndex, KeyTest, Outcome, Word};

/// Lets a branch run only while it is relevant. Guards, impulses, stimuli and a node's tags are all gates.
pub(crate) struct Gate {
    pub opens_on: GateTest,
    /// Whether shutting aborts its own branch.
    pub aborts_self: bool,
    /// Whether it aborts its own branch where its tree is a child of a priority list.
    pub aborts_self_in_list: bool,
    /// Whether it is set to pre-empt later branches. In a priority list it does anyway.
    pub preempts: bool,
}

pub(crate) enum GateTest {
    Condition(Box<Condition>),
    Tags(Box<TagTest>),
    Stimulus(Box<Stimulus>),
}

pub(crate) struct TagTest {
    pub required: u64,
    pub forbidden: u64,
}

pub(crate) struct Stimulus {
    pub listener: Listener,
    /// 1 once this run has written the event's values. A stimulus that writes none has no such word.
    pub has_written: Option<Word>,
    pub seconds: Expr,
    /// The keys that `seconds` reads.
    pub reads: Box<[KeyIndex]>,
    /// The serial number of the last firing that its branch ran for.
    pub answered: Word,
    /// The serial number of the firing that its branch is running for.
    pub answering: Word,
    /// Whether another firing starts its branch again.
    pub restarts: bool,
}

impl Gate {
    /// Whether, once it is open, it does nothing but run its child.
    pub fn only_tests(&self) -> bool {
        !matches!(self.opens_on, GateTest::Stimulus(_))
    }

    /// The keys that its test names.
    pub fn keys(&self) -> impl Iterator<Item = KeyIndex> {
        let reads = match &self.opens_on {
            GateTest::Condition(condition) => &condition.reads[..],
            GateTest::Stimulus(stimulus) => &stimulus.reads,
            GateTest::Tags(_) => &[],
        };
        reads.iter().copied()
    }

    pub fn stimulus(&self) -> Option<&Stimulus> {
        if let GateTest::Stimulus(stimulus) = &self.opens_on { Some(stimulus) } else { None }
    }

    /// Its condition, if that is of the simplest sort.
    pub fn key_test(&self) -> Option<KeyTest> {
        let GateTest::Condition(condition) = &self.opens_on else { return None };
        let Expr::KeyTest(test) = condition.expr else { return None };
        Some(test)
    }
}

pub(crate) struct Chance {
    pub percent: Box<Expr>,
}

pub(crate) struct MapResult {
    pub on_success: Outcome,
    pub on_failure: Outcome,
}

pub(crate) struct CountedLoop {
    pub rounds: Box<Expr>,
    /// How many rounds are left, the running one included.
    pub rounds_left: Word,
    /// The result after which another round runs.
    pub continues_on: Outcome,
}

pub(crate) struct EndlessLoop {
    /// The child's result that ends it, if any does.
    pub until: Option<Outcome>,
    /// Whether a round starts in the tick in which the last ended.
    pub same_tick: bool,
}

/// Runs its child for each item of a list.
pub(crate) struct EachItem {
    pub list: KeyIndex,
    pub item: KeyIndex,
    /// The index of the next item.
    pub next: Word,
    /// What `next` was when it stopped with progress kept below it. Otherwise 0.
    pub kept: Word,
    /// Whether it goes back to its item even if nothing below it keeps progress.
    pub keeps_place: bool,
    /// The result after which the next item is taken.
    pub continues_on: Outcome,
}

/// Runs its child on a beat.
pub(crate) struct Every {
    pub seconds: Box<Expr>,
    /// The time of the last beat that it has answered.
    pub last_beat: Word,
}

pub(crate) struct Timeout {
    pub seconds: Box<Expr>,
    pub deadline: Word,
    pub lane: Word,
}

pub(crate) struct Cooldown {
    pub seconds: Box<Expr>,
    pub ready_at: Word,
}

pub(crate) struct UseLimit {
    pub times: Box<Expr>,
    pub used: Word,
}

pub(crate) struct Uninterruptible {
    pub lane: Word,
}

/// Does some work at an interval while its child runs.
pub(crate) struct Service {
    pub job: Box<ServiceJob>,
    pub lane: Word,
}

pub(crate) struct ServiceJob {
    pub work: ServiceWork,
    pub interval: Timer,
}

pub(crate) enum ServiceWork {
    Set(Set),
    Game(GameNode),
}
