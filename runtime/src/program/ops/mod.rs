//! What a compiled node is: its settings, and the words that hold its state.
//!
//! Several kinds can compile to one op: `repeat` and `retry` are both a [`CountedLoop`]. A large field is boxed, so
//! that a node fits one cache line.

mod composites;
mod decorators;
mod game;
mod leaves;

pub(crate) use composites::*;
pub(crate) use decorators::*;
pub(crate) use game::*;
pub(crate) use leaves::*;

use super::Outcome;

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
    Parallel,
    Background,
    IfElse,
    ReactiveIfElse,
    Switch,
    Gate,
    Test,
    Chance,
    MapResult,
    CountedLoop,
    EndlessLoop,
    Timeout,
    Wait,
    WaitUntil,
    Cooldown,
    UseLimit,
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

impl Op {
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
}
