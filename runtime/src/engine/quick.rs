//! Most ticks: an action goes on, and perhaps the next ones start. This does those without setting up a [`Run`].
//!
//! It follows each node's [`then`](crate::tree::Node::then), and leaves whatever else comes up to the general path.
//! The two must agree, which a property test holds them to.
//!
//! [`Run`]: super::Run

use regraft_formats::Status;

use super::{Around, Cursor, Flow, Frame, Holder, Host, Mind, Mount, Scope, View, state_cell};
use crate::game::StateCell;
use crate::library::Link;
use crate::nodes::{GameLeaf, Op, Subtree};
use crate::tree::{NodeIndex, TREE_ENDS, UNOBSERVED};

pub(crate) enum Quick {
    Answered(Status),
    /// Nothing has been done.
    Declined,
    /// A node has finished, and its result waits at the cursor for the general path to go on with.
    Begun,
}

const RUNNING: Quick = Quick::Answered(Status::Running);

/// A frame, with the cell for its first game state.
type Seated<'a, B> = (&'a mut Frame<B>, &'a mut StateCell);

/// The running node, unless a guard must look first.
#[inline(always)]
fn undisputed<'a>(mind: &Mind, link: &'a Link, at: Cursor) -> Option<&'a Op> {
    if !at.is_live() {
        std::hint::cold_path();
        return None;
    }
    let node = link.nodes.get(at.node() as usize)?;
    if mind.changed != 0 {
        std::hint::cold_path();
        return (node.observer == UNOBSERVED).then_some(&node.op);
    }
    Some(&node.op)
}

/// The commonest ticks of all: a wait goes on, or the game's running action is called. That may be in a subtree, but
/// deeper ones are left to [`finish`], so that this is small enough to inline. Gives the action's answer.
#[inline(always)]
pub(crate) fn continue_action<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    (frame, state): Seated<impl Holder>,
    around: Around,
    dt: f32,
) -> Option<Flow> {
    let Frame { link, cursor, body } = frame;
    match undisputed(mind, link, *cursor)? {
        // The call stands twice, so that the first is compiled without all that a body with a `Rest` needs.
        Op::GameLeaf(leaf) if body.parts().2.is_none() => {
            Some(call(host, mind, leaf, cursor, View::new(link, body, around, state), dt))
        }
        Op::GameLeaf(leaf) => Some(call(host, mind, leaf, cursor, View::new(link, body, around, state), dt)),
        Op::Subtree(subtree) => {
            std::hint::cold_path();
            // Apart from the view, so that only the scope has to be written to memory.
            let View { scope, first_state, more, mounts, .. } = View::new(link, body, around, state);
            let Frame { link, cursor, body } = mounts.get_mut(subtree.site as usize)?.frame.as_mut()?;
            let state = state_cell(subtree.state, first_state, more.map_or(&mut [], |more| &mut more.states));
            match undisputed(mind, link, *cursor).filter(|_| body.wanted().is_none())? {
                Op::GameLeaf(leaf) => {
                    Some(call(host, mind, leaf, cursor, View::new(link, body, (around.0, Some(&scope)), state), dt))
                }
                op => wait(mind, op, *cursor, body),
            }
        }
        op => wait(mind, op, *cursor, body),
    }
}

#[inline(always)]
fn call<H: Host>(host: &mut H, mind: &mut Mind, leaf: &GameLeaf, cursor: &mut Cursor, view: View, dt: f32) -> Flow {
    let View { scope, first_state, more, .. } = view;
    mind.changed = 0;
    let flow = leaf.call_quietly(host, mind, (&scope, first_state, more), cursor.node(), Some(dt));
    // It seldom differs, and a store that isn't made can't hold up the next tick's load.
    if let Flow::Running(at) = flow
        && at != *cursor
    {
        *cursor = at;
    }
    flow
}

#[inline(always)]
fn wait(mind: &mut Mind, op: &Op, at: Cursor, body: &impl Holder) -> Option<Flow> {
    std::hint::cold_path();
    matches!(op, Op::Wait(wait) if wait.has_time_left(body.parts().0, mind.clock)).then(|| {
        mind.changed = 0;
        Flow::Running(at)
    })
}

/// The rest of a tick, in which [`continue_action`] gave `called`, and left no action running.
#[inline(always)]
pub(crate) fn finish<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    (frame, state): Seated<impl Holder>,
    around: Around,
    dt: f32,
    called: Option<Flow>,
) -> Quick {
    let op = match called {
        // What the action has written is for the next tick's guards.
        Some(_) => frame.link.nodes.get(frame.cursor.node() as usize).map(|node| &node.op),
        None => undisputed(mind, &frame.link, frame.cursor),
    };
    let flow = match (op, called) {
        (Some(&Op::Subtree(Subtree { site, state: cell, .. })), _) => {
            let mut view = frame.view(around, state);
            let mounted = view.mount(site, cell).filter(|(_, mount, _)| mount.wanted().is_none());
            let Some((scope, Mount { frame: Some(inner), .. }, state)) = mounted else { return Quick::Declined };
            match finish_mounted(host, mind, (inner, state), scope, dt, called) {
                Quick::Answered(status) if status != Status::Running => (status == Status::Success).into(),
                other => return other,
            }
        }
        (_, Some(flow)) => flow,
        (Some(Op::Constant(_)), None) => {
            mind.changed = 0;
            return RUNNING;
        }
        _ => return Quick::Declined,
    };
    go_on(host, mind, (frame, state), around, flow)
}

/// Starts the actions that follow the one at the cursor, which has finished.
#[inline(always)]
fn go_on<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    (frame, state): Seated<impl Holder>,
    around: Around,
    mut flow: Flow,
) -> Quick {
    let mut index = frame.cursor.node();
    let mut view = frame.view(around, state);
    let mut node = view.node(index);
    let (cursor, quick) = loop {
        if let Flow::Running(at) = flow {
            break (at, RUNNING);
        }
        let next: NodeIndex = node.then[usize::from(flow == Flow::Success)];
        match view.nodes.get(next as usize) {
            Some(following) if let Op::GameLeaf(leaf) = &following.op => {
                (index, node, flow) = (next, following, leaf.call_quietly(host, mind, view.game_parts(), next, None));
            }
            _ if next == TREE_ENDS => break (Cursor::IDLE, Quick::Answered(flow.status())),
            _ => break (Cursor::after(index, flow), Quick::Begun),
        }
    };
    frame.cursor = cursor;
    quick
}

/// Where the recursion into deeper subtrees stops being inlined.
#[inline(never)]
fn finish_mounted<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    (frame, state): (&mut Frame, &mut StateCell),
    outer: &Scope,
    dt: f32,
    called: Option<Flow>,
) -> Quick {
    let around = outer.around_inner();
    match called.or_else(|| continue_action(host, mind, (frame, state), around, dt)) {
        Some(Flow::Running(_)) => RUNNING,
        called => finish(host, mind, (frame, state), around, dt, called),
    }
}
