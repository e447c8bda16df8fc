//! Most ticks: an action goes on, and perhaps the next ones start. This does those without setting up a [`Run`].
//!
//! It follows each node's [`then`](crate::tree::Node::then), and leaves whatever else comes up to the general path.
//! The two must agree, which a property test holds them to.
//!
//! [`Run`]: super::Run

use regraft_formats::Status;

use super::{Cursor, Flow, Frame, Host, Mind, Scope, View};
use crate::Value;
use crate::nodes::Op;
use crate::tree::{NodeIndex, TREE_ENDS};

pub(crate) enum Quick {
    Answered(Status),
    /// Nothing has been done.
    Declined,
    /// A node has finished, and its result waits at the cursor for the general path to go on with.
    Begun,
}

const RUNNING: Quick = Quick::Answered(Status::Running);

/// The keys outside a frame: the world's, and those of the frame that it is mounted in.
type Around<'a> = (&'a [Value], Option<&'a Scope<'a>>);

/// The running node, unless a guard must look first.
#[inline(always)]
fn undisputed<'a>(mind: &Mind, frame: &'a Frame) -> Option<&'a Op> {
    let node = frame.link.nodes.get(frame.cursor.node() as usize).filter(|_| frame.cursor.is_live())?;
    (mind.changed == 0 || !node.observed).then_some(&node.op)
}

/// The commonest tick of all, and small enough to inline: calls the game's action, if one is running.
#[inline(always)]
pub(crate) fn call_action<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    frame: &mut Frame,
    around: Around,
    dt: f32,
) -> Option<Flow> {
    let (index, Op::GameLeaf(_)) = (frame.cursor.node(), undisputed(mind, frame)?) else { return None };
    // Apart from the view, so that only the scope has to be written to memory.
    let View { nodes, scope, first_state, more } = frame.view(around.0, around.1);
    let Op::GameLeaf(leaf) = &nodes[index as usize].op else { return None };
    mind.changed = 0;
    let flow = leaf.call_quietly(host, mind, (&scope, first_state, more), index, Some(dt));
    if let Flow::Running(at) = flow {
        frame.cursor = at;
    }
    Some(flow)
}

/// The rest of a tick, in which [`call_action`] gave `called`, and left no action running.
#[inline(always)]
pub(crate) fn finish<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    frame: &mut Frame,
    around: Around,
    dt: f32,
    called: Option<Flow>,
) -> Quick {
    let flow = match (called, undisputed(mind, frame)) {
        (Some(flow), _) => flow,
        (None, Some(Op::Subtree(subtree))) => {
            let site = subtree.site;
            match tick_mounted(host, mind, &mut frame.view(around.0, around.1), site, dt) {
                Quick::Answered(status) if status != Status::Running => (status == Status::Success).into(),
                other => return other,
            }
        }
        (None, Some(op)) if op.only_waits(&frame.words, mind.clock) => {
            mind.changed = 0;
            return RUNNING;
        }
        (None, _) => return Quick::Declined,
    };
    go_on(host, mind, frame, around, flow)
}

/// Starts the actions that follow the one at the cursor, which has finished.
#[inline(always)]
fn go_on<H: Host>(host: &mut H, mind: &mut Mind, frame: &mut Frame, around: Around, mut flow: Flow) -> Quick {
    let mut index = frame.cursor.node();
    let mut view = frame.view(around.0, around.1);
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

#[inline(always)]
fn tick_mounted<H: Host>(host: &mut H, mind: &mut Mind, view: &mut View, site: u32, dt: f32) -> Quick {
    match view.mount(site) {
        Some((scope, super::Mount { frame: Some(frame), wanted: None, .. })) => {
            let around = (scope.world, Some(scope));
            match call_action(host, mind, frame, around, dt) {
                Some(Flow::Running(_)) => RUNNING,
                called => finish_mounted(host, mind, frame, scope, dt, called),
            }
        }
        _ => Quick::Declined,
    }
}

/// Where the recursion into deeper subtrees stops being inlined.
#[inline(never)]
fn finish_mounted<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    frame: &mut Frame,
    outer: &Scope,
    dt: f32,
    called: Option<Flow>,
) -> Quick {
    finish(host, mind, frame, (outer.world, Some(outer)), dt, called)
}
