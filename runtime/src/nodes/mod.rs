//! The built-in node kinds. Each file describes its kinds, compiles them and runs them; to add one, write its file
//! and give it a line in the registry below.

mod kind;

pub(crate) use game::{GameLeaf, game_node};
pub(crate) use gate::tag_gate;
pub(crate) use kind::Kind;
pub(crate) use service::add_interval_params;
pub(crate) use subtree::Subtree;

use crate::engine::{Cursor, Flow, Host, Run, Scope, View};
use crate::tree::NodeIndex;

/// What a node does when a child has finished.
pub(crate) enum After {
    /// It starts its next child, or with none left, finishes with the same result.
    NextChild,
    SameResult,
    /// Anything else, so it must be ticked.
    Tick,
}

/// How one compiled node runs. [`Run::tick`] wraps every call, and reports starts and ends.
pub(crate) trait Behavior {
    /// Starts the node if `at` is idle. Otherwise `at` points at the node itself or into its branch.
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow;

    /// The node has been interrupted, and everything below it already has.
    fn abort<H: Host>(&self, _run: &mut Run<H>, _view: &mut View, _node: NodeIndex) {}

    /// A shortcut: an untraced tick skips a node that says it only passes this result on. One that says so of
    /// success isn't told of an abort either.
    fn after_child(&self, _success: bool) -> After {
        After::Tick
    }

    /// For a node whose safety neither its cursor nor its lanes show: see [`Run::blocker`].
    fn blocker<H: Host, T>(
        &self,
        _run: &mut Run<H>,
        _view: &mut View,
        _node: NodeIndex,
        _found: &impl Fn(&Scope, NodeIndex) -> T,
    ) -> Option<T> {
        None
    }
}

macro_rules! registry {
    ($($file:ident: $($op:ident),+;)*) => {
        $(mod $file;)*

        /// A compiled node of any kind.
        // A plain tag makes the dispatch one jump, where a niche would make it two.
        #[repr(u8)]
        pub(crate) enum Op {
            $($($op($file::$op),)+)*
        }

        $($(impl From<$file::$op> for Op {
            fn from(op: $file::$op) -> Self {
                Self::$op(op)
            }
        })+)*

        impl Op {
            #[inline]
            pub fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
                match self {
                    $($(Self::$op(op) => op.tick(run, view, node, at),)+)*
                }
            }

            pub fn after_child(&self, success: bool) -> After {
                match self {
                    $($(Self::$op(op) => op.after_child(success),)+)*
                }
            }

            pub fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex) {
                match self {
                    $($(Self::$op(op) => op.abort(run, view, node),)+)*
                }
            }

            pub fn blocker<H: Host, T>(
                &self,
                run: &mut Run<H>,
                view: &mut View,
                node: NodeIndex,
                found: &impl Fn(&Scope, NodeIndex) -> T,
            ) -> Option<T> {
                match self {
                    $($(Self::$op(op) => op.blocker(run, view, node, found),)+)*
                }
            }
        }

        /// Every built-in kind, in the order of the palette.
        pub(crate) fn built_in() -> impl Iterator<Item = Kind> {
            [$($file::kinds(),)*].into_iter().flatten()
        }
    };
}

registry! {
    sequence: InOrder, ResumingSequence;
    selector: Selector;
    reactive: Reactive;
    ordered: Ordered;
    parallel: Parallel, Background;
    if_else: IfElse, ReactiveIfElse;
    switch: Switch;
    gate: Gate;
    test: Test, Chance;
    result: MapResult;
    repeat: Counted, Endless;
    timeout: Timeout;
    wait: Wait, WaitUntil;
    limit: Cooldown, UseLimit;
    uninterruptible: Uninterruptible;
    set: Set;
    stack: Push, Pop, Each;
    service: Service;
    constant: Constant;
    log: Log;
    subtree: Subtree, Swap;
    game: GameLeaf, GameControl;
}

/// What stands in for a node that is off, or that has errors.
pub(crate) fn nothing() -> Op {
    constant::Constant(Some(true)).into()
}

pub(crate) fn failure() -> Op {
    constant::Constant(Some(false)).into()
}
