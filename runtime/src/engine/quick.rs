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

#[inline(always)]
pub(crate) fn tick<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    frame: &mut Frame,
    around: (&[Value], Option<&Scope>),
    dt: f32,
) -> Quick {
    let at = frame.cursor;
    if !at.is_live() {
        return Quick::Declined;
    }
    let node = &frame.link.nodes[at.node() as usize];
    if mind.changed != 0 && node.observed {
        return Quick::Declined;
    }
    let flow = if let Op::GameLeaf(_) = node.op {
        let mut view = frame.view(around.0, around.1);
        let Op::GameLeaf(leaf) = &view.node(at.node()).op else { return Quick::Declined };
        mind.changed = 0;
        leaf.call_quietly(host, mind, &mut view, at.node(), Some(dt))
    } else if let Op::Subtree(subtree) = &node.op {
        let site = subtree.site;
        match tick_mounted(host, mind, &mut frame.view(around.0, around.1), site, dt) {
            Quick::Answered(status) if status != Status::Running => (status == Status::Success).into(),
            other => return other,
        }
    } else if node.op.only_waits(&frame.words, mind.clock) {
        mind.changed = 0;
        return RUNNING;
    } else {
        return Quick::Declined;
    };
    match flow {
        Flow::Running(at) => (frame.cursor = at, RUNNING).1,
        finished => go_on(host, mind, frame, around, finished),
    }
}

/// Starts the actions that follow the one at the cursor, which has finished.
#[inline(never)]
fn go_on<H: Host>(
    host: &mut H,
    mind: &mut Mind,
    frame: &mut Frame,
    around: (&[Value], Option<&Scope>),
    mut flow: Flow,
) -> Quick {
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
                (index, node, flow) = (next, following, leaf.call_quietly(host, mind, &mut view, next, None));
            }
            _ if next == TREE_ENDS => break (Cursor::IDLE, Quick::Answered(flow.status())),
            _ => break (Cursor::after(index, flow), Quick::Begun),
        }
    };
    frame.cursor = cursor;
    quick
}

#[inline(never)]
fn tick_mounted<H: Host>(host: &mut H, mind: &mut Mind, view: &mut View, site: u32, dt: f32) -> Quick {
    match view.mount(site) {
        Some((scope, super::Mount { frame: Some(frame), wanted: None, .. })) => {
            tick(host, mind, frame, (scope.world, Some(scope)), dt)
        }
        _ => Quick::Declined,
    }
}
