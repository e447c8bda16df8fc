//! What a compiled node is: its settings, and the words that hold its state.
//!
//! Several kinds can compile to one op: `repeat` and `retry` are both a [`CountedLoop`]. A large field is boxed, so
//! that a node fits one cache line.

mod composites;
mod decorators;
mod game;
mod groups;
mod leaves;
mod scalars;
mod state_machine;

pub(crate) use composites::*;
pub(crate) use decorators::*;
pub(crate) use game::*;
pub(crate) use groups::*;
pub(crate) use leaves::*;
pub(crate) use scalars::*;
pub(crate) use state_machine::*;

use super::{Outcome, Word};

/// Declares [`Op`], with a variant for each of these structs, and `with_op!`.
macro_rules! ops {
    ($($name:ident,)*) => {
        // An explicit tag makes the dispatch one jump, where a niche would make it two.
        #[repr(u8)]
        pub(crate) enum Op {
            $($name($name),)*
        }

        /// `with_op!(op, |inner| code)` runs the same code for whichever struct an [`Op`] holds.
        macro_rules! with_op {
            ($op:expr, |$inner:ident| $code:expr) => {
                match $op {
                    $($crate::program::Op::$name($inner) => $code,)*
                }
            };
        }
        pub(crate) use with_op;
    };
}

ops! {
    InOrder,
    ResumingSequence,
    Selector,
    Reactive,
    Picked,
    Reconsidering,
    Parallel,
    Background,
    IfElse,
    ReactiveIfElse,
    Switch,
    StateMachine,
    Transition,
    Gate,
    Test,
    Chance,
    MapResult,
    CountedLoop,
    EndlessLoop,
    Every,
    Timeout,
    Wait,
    WaitUntil,
    Cooldown,
    UseLimit,
    Reset,
    Claim,
    SendEvent,
    Uninterruptible,
    Set,
    Push,
    Pop,
    EachItem,
    Service,
    Constant,
    Log,
    Subtree,
    Swap,
    GameLeaf,
    GameControl,
}

/// What a node does when a child has finished.
#[derive(PartialEq)]
pub(crate) enum AfterChild {
    /// It starts its next child, or with none left, finishes with the same result.
    NextChild,
    /// It finishes with the same result.
    SameResult,
    /// Anything else, so it must be ticked.
    Tick,
}

/// How a node goes on when an edit has taken away the child that it was running.
pub(crate) enum AfterRemoval {
    /// It starts the child that now stands there. If there is none, it acts as if its last had given this result.
    NextChild {
        with_none_left: Outcome,
    },
    /// It acts as if a child had given this result, and picks the next itself.
    AsIfFinished(Outcome),
    /// Its other children go on, and any new ones start.
    OthersGoOn,
    StartsOver,
}

impl Op {
    pub fn after_removal(&self) -> AfterRemoval {
        let next_child = |with_none_left| AfterRemoval::NextChild { with_none_left };
        match self {
            Self::InOrder(InOrder { continues_on }) | Self::Reactive(Reactive { continues_on, .. }) => {
                next_child(*continues_on)
            }
            Self::Selector(_) | Self::GameControl(_) => next_child(Outcome::Failure),
            Self::Picked(picked) => AfterRemoval::AsIfFinished(picked.continues_on),
            Self::Reconsidering(_) => AfterRemoval::AsIfFinished(Outcome::Failure),
            Self::Parallel(_) | Self::Background(_) => AfterRemoval::OthersGoOn,
            Self::Switch(_) | Self::StateMachine(_) | Self::IfElse(_) | Self::ReactiveIfElse(_) => {
                AfterRemoval::StartsOver
            }
            _ => next_child(Outcome::Success),
        }
    }

    /// Whether a running cursor can stand at the node itself, with nothing running below it.
    pub fn can_wait(&self) -> bool {
        match self {
            Self::GameLeaf(GameLeaf(game)) => !game.is_condition,
            Self::Constant(constant) => constant.outcome.is_none(),
            Self::GameControl(_) | Self::Wait(_) | Self::WaitUntil(_) | Self::Subtree(_) => true,
            Self::Parallel(_) | Self::Background(_) | Self::Every(_) | Self::Claim(_) | Self::Pop(_) => true,
            _ => false,
        }
    }

    /// Whether two of its children can be running at once. Under a reactive node, an earlier child's action starts
    /// before the displaced one is aborted.
    pub fn runs_children_together(&self) -> bool {
        matches!(self, Self::Parallel(_) | Self::Background(_) | Self::Reactive(_) | Self::ReactiveIfElse(_))
    }

    /// Whether it has something to do when an edit puts it above a running branch. `true` is always right.
    pub fn has_start(&self) -> bool {
        !matches!(
            self,
            Self::InOrder(_) | Self::Selector(_) | Self::MapResult(_) | Self::EndlessLoop(_) | Self::Subtree(_)
        )
    }

    /// The word in which it keeps its progress from one run to the next.
    pub fn progress_word(&self) -> Option<Word> {
        match self {
            Self::ResumingSequence(sequence) => Some(sequence.progress),
            Self::EachItem(each_item) => Some(each_item.kept),
            _ => None,
        }
    }

    /// A shortcut: a tick that nobody watches skips a node that only hands this result on. Its `abort` isn't
    /// called either, unless this gives `Tick` for a success. [`AfterChild::Tick`] is always right.
    pub fn after_child(&self, outcome: Outcome) -> AfterChild {
        match self {
            Self::InOrder(in_order) if outcome == in_order.continues_on => AfterChild::NextChild,
            Self::InOrder(_) => AfterChild::SameResult,
            Self::Selector(_) if outcome == Outcome::Success => AfterChild::SameResult,
            Self::Gate(gate) if gate.only_tests() => AfterChild::SameResult,
            _ => AfterChild::Tick,
        }
    }

    /// The game's node that this is, unless it is a service. Only these keep state, and arguments, while they run.
    pub fn game_node(&self) -> Option<&GameNode> {
        match self {
            Self::GameLeaf(GameLeaf(game)) | Self::GameControl(GameControl(game)) => Some(game),
            _ => None,
        }
    }

    /// As [`Self::game_node`], services included.
    pub fn calls_game(&self) -> Option<&GameNode> {
        match self {
            Self::Service(service) if let ServiceWork::Game(game) = &service.job.work => Some(game),
            _ => self.game_node(),
        }
    }

    pub fn calls_game_mut(&mut self) -> Option<&mut GameNode> {
        match self {
            Self::GameLeaf(GameLeaf(game)) | Self::GameControl(GameControl(game)) => Some(game),
            Self::Service(service) => {
                if let ServiceWork::Game(game) = &mut service.job.work {
                    Some(game)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}
