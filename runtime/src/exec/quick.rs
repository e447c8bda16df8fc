//! The quick path. In most ticks an action goes on, and perhaps the next ones start. This does those without setting
//! up a [`Run`](super::Run).
//!
//! It follows each node's `after_success` and `after_failure`, and leaves whatever else comes up to the general path.
//! The two must agree, which a property test holds them to.

use regraft_terms::Status;

use super::Host;
use super::game_call::{GameCall, Occasion, Row, start_row};
use crate::bind::BoundTree;
use crate::program::ops::{GameLeaf, GameNode};
use crate::program::{Cursor, Flow, Node, Op};
use crate::state::{
    AgentCore, GameParts, InstanceMut, InstanceView, Mount, OuterScope, Scope, Storage, TreeInstance, cell_at,
};

/// How far the quick path got.
pub(crate) enum Quick {
    /// The tick is over.
    Answered(Status),
    /// Nothing has been done.
    Declined,
    /// A node has finished, and its result waits at the cursor for the general path to go on with.
    Begun,
}

const RUNNING: Quick = Quick::Answered(Status::Running);

#[inline(always)]
fn running_op_if_no_guard_due<'a>(core: &AgentCore, bound: &'a BoundTree, at: Cursor) -> Option<&'a Op> {
    if !at.is_running() {
        std::hint::cold_path();
        return None;
    }
    let node = bound.nodes.get(at.node() as usize)?;
    if core.changed != 0 {
        std::hint::cold_path();
        return (node.watched_by == Node::UNWATCHED).then_some(&node.op);
    }
    Some(&node.op)
}

/// The commonest ticks of all: a wait goes on, or the game's running action is called. Gives that node's answer, or
/// none if something else is running. It looks one subtree deep, and leaves deeper ones to [`finish`], so that it is
/// small enough to inline. Unless `WAITS`, it leaves waits to that too.
#[inline(always)]
pub(crate) fn continue_action<const WAITS: bool, S: Storage>(
    host: &mut impl Host,
    core: &mut AgentCore,
    tree: InstanceMut<S>,
    outer: OuterScope,
    dt: f32,
) -> Option<Flow> {
    let InstanceMut { instance: TreeInstance { bound, cursor, storage }, first_cell } = tree;
    match running_op_if_no_guard_due(core, bound, *cursor)? {
        // The call stands twice, so that the first is compiled without all that cold storage needs.
        Op::GameLeaf(GameLeaf(game)) if storage.parts().cold.is_none() => {
            Some(continue_leaf(host, core, game, cursor, InstanceView::new(bound, storage, outer, first_cell), dt))
        }
        Op::GameLeaf(GameLeaf(game)) => {
            Some(continue_leaf(host, core, game, cursor, InstanceView::new(bound, storage, outer, first_cell), dt))
        }
        Op::Subtree(subtree) => {
            std::hint::cold_path();
            // The view is taken apart, so that only its scope has to be written to memory.
            let InstanceView { scope, first_cell, game_storage, mounts, .. } =
                InstanceView::new(bound, storage, outer, first_cell);
            let TreeInstance { bound, cursor, storage } = mounts.get_mut(subtree.site as usize)?.instance.as_mut()?;
            let cell = cell_at(subtree.cell, first_cell, game_storage.map_or(&mut [], |storage| &mut storage.cells));
            match running_op_if_no_guard_due(core, bound, *cursor).filter(|_| storage.pending().is_none())? {
                Op::GameLeaf(GameLeaf(game)) => {
                    let view = InstanceView::new(bound, storage, scope.as_outer(), cell);
                    Some(continue_leaf(host, core, game, cursor, view, dt))
                }
                op if WAITS => continue_wait(core, op, *cursor, storage),
                _ => None,
            }
        }
        op if WAITS => continue_wait(core, op, *cursor, storage),
        _ => None,
    }
}

#[inline(always)]
fn continue_leaf(
    host: &mut impl Host,
    core: &mut AgentCore,
    game: &GameNode,
    cursor: &mut Cursor,
    view: InstanceView,
    dt: f32,
) -> Flow {
    let InstanceView { scope, first_cell, game_storage, .. } = view;
    core.changed = 0;
    let parts = GameParts { scope: &scope, first_cell, storage: game_storage };
    let occasion = Occasion { is_first: false, dt, asked_to_yield: false };
    let flow = GameCall::new(game, core, parts, occasion).tick_leaf(host, cursor.node());
    // It seldom differs, and a store that isn't made can't hold up the next tick's load.
    if let Flow::Running(at) = flow
        && at != *cursor
    {
        *cursor = at;
    }
    flow
}

#[inline(always)]
fn continue_wait(core: &mut AgentCore, op: &Op, at: Cursor, storage: &impl Storage) -> Option<Flow> {
    std::hint::cold_path();
    let Op::Wait(wait) = op else { return None };
    wait.timer.has_time_left(storage.parts().words, core.clock).then(|| {
        core.changed = 0;
        Flow::Running(at)
    })
}

/// The rest of a tick in which [`continue_action`] left no action running. `answer` is what it gave.
#[inline(always)]
pub(crate) fn finish<S: Storage>(
    host: &mut impl Host,
    core: &mut AgentCore,
    tree: InstanceMut<S>,
    outer: OuterScope,
    dt: f32,
    answer: Option<Flow>,
) -> Quick {
    let InstanceMut { instance, first_cell } = tree;
    let TreeInstance { bound, cursor, storage } = &mut *instance;
    let op = match answer {
        // What the action has written is for the next tick's guards.
        Some(_) => bound.nodes.get(cursor.node() as usize).map(|node| &node.op),
        None => running_op_if_no_guard_due(core, bound, *cursor),
    };
    let result = match (op, answer) {
        (Some(Op::Subtree(subtree)), _) => {
            let mut view = InstanceView::new(bound, storage, outer, first_cell);
            let (scope, mount, first_cell) = view.mount(subtree);
            if mount.pending().is_some() {
                return Quick::Declined;
            }
            let Mount { instance: Some(instance), .. } = mount else { return Quick::Declined };
            match finish_mounted(host, core, InstanceMut { instance, first_cell }, scope, dt, answer) {
                Quick::Answered(Status::Success) => Flow::Success,
                unfinished => return unfinished,
            }
        }
        (_, Some(result)) => result,
        (Some(Op::Constant(_)), None) => {
            core.changed = 0;
            return RUNNING;
        }
        _ => return Quick::Declined,
    };
    start_followers(host, core, InstanceMut { instance, first_cell }, outer, result)
}

/// Starts the game's leaves that follow the node at the cursor, which has finished with `flow`.
#[inline(always)]
fn start_followers<S: Storage>(
    host: &mut impl Host,
    core: &mut AgentCore,
    mut tree: InstanceMut<S>,
    outer: OuterScope,
    mut flow: Flow,
) -> Quick {
    // The action that has finished has had this tick's time.
    let occasion = Occasion { is_first: true, dt: 0.0, asked_to_yield: false };
    let mut last = tree.instance.cursor.node();
    let mut view = tree.view(outer);
    let nodes = view.nodes;
    let (cursor, quick) = loop {
        let next = match flow {
            Flow::Running(at) => break (at, RUNNING),
            Flow::Success => nodes[last as usize].after_success,
            Flow::Failure => nodes[last as usize].after_failure,
        };
        match nodes.get(next as usize) {
            Some(Node { op: Op::GameLeaf(GameLeaf(game)), .. }) if !core.has_written() => {
                Row { last, flow, .. } = start_row(host, core, view.game_parts(), nodes, (next, game), occasion);
            }
            // A selector outside needs to know which node has failed.
            _ if next == Node::TREE_ENDS && (flow == Flow::Success || outer.instance().is_none()) => {
                break (Cursor::IDLE, Quick::Answered(flow.status()));
            }
            _ => break (Cursor::after(last, flow), Quick::Begun),
        }
    };
    tree.instance.cursor = cursor;
    quick
}

/// Where the recursion into deeper subtrees stops being inlined.
#[inline(never)]
fn finish_mounted(
    host: &mut impl Host,
    core: &mut AgentCore,
    mut tree: InstanceMut,
    outer: &Scope,
    dt: f32,
    answer: Option<Flow>,
) -> Quick {
    let outer = outer.as_outer();
    match answer.or_else(|| continue_action::<true, _>(host, core, tree.reborrow(), outer, dt)) {
        Some(Flow::Running(_)) => RUNNING,
        answer => finish(host, core, tree, outer, dt, answer),
    }
}
