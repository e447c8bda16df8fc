//! What each op does when it is ticked.

mod claim;
mod constant;
mod every;
mod game;
mod gate;
mod if_else;
mod limit;
mod log;
mod parallel;
mod picked;
mod reactive;
mod reconsidering;
mod repeat;
mod result;
mod selector;
mod send;
mod sequence;
mod service;
mod set;
mod stack;
mod state_machine;
mod stimulus;
mod subtree;
mod switch;
mod test;
mod timeout;
mod uninterruptible;
mod wait;
mod watched_gates;
mod watcher;

pub(super) use sequence::start_in_order;

use super::{Host, Run};
use crate::program::{Cursor, Flow, NodeIndex, Op, with_op};
use crate::state::{InstanceView, Scope};

/// How one op runs. [`Run::tick`] wraps every call, and reports starts and ends.
pub(super) trait Behavior {
    /// Starts the node if `at` is idle. Otherwise `at` points at the node itself, or into its branch.
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow;

    /// The node has been interrupted, and everything below it already has. If [`Run::is_searching`], it was only
    /// looked into, and must leave no trace.
    fn abort<H: Host>(&self, _run: &mut Run<H>, _view: &mut InstanceView, _node: NodeIndex) {}

    /// An edit has put the node above a branch that is running, below its `child`. It does what it would on starting.
    /// If it doesn't let that branch go on, it gives where the tree is to stand instead.
    fn start_above<H: Host>(
        &self,
        _run: &mut Run<H>,
        _view: &mut InstanceView,
        _node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        None
    }

    /// Override this if the cursor and the lanes don't show whether the node is at a safe point.
    /// See [`Run::find_blocker`].
    fn find_blocker<H: Host, T>(
        &self,
        _run: &mut Run<H>,
        _view: &mut InstanceView,
        _node: NodeIndex,
        _found: &impl Fn(&Scope, NodeIndex) -> T,
    ) -> Option<T> {
        None
    }
}

#[inline]
pub(super) fn tick<H: Host>(op: &Op, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
    with_op!(op, |op| op.tick(run, view, node, at))
}

pub(super) fn abort<H: Host>(op: &Op, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex) {
    with_op!(op, |op| op.abort(run, view, node));
}

pub(super) fn start_above<H: Host>(
    op: &Op,
    run: &mut Run<H>,
    view: &mut InstanceView,
    node: NodeIndex,
    child: NodeIndex,
) -> Option<Cursor> {
    with_op!(op, |op| op.start_above(run, view, node, child))
}

pub(super) fn find_blocker<H: Host, T>(
    op: &Op,
    run: &mut Run<H>,
    view: &mut InstanceView,
    node: NodeIndex,
    found: &impl Fn(&Scope, NodeIndex) -> T,
) -> Option<T> {
    with_op!(op, |op| op.find_blocker(run, view, node, found))
}
