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
    let mut view = frame.view(around.0, around.1);
    let (mut index, mut node) = (at.node(), view.node(at.node()));
    if !at.is_live() || (mind.changed != 0 && node.observed) {
        return Quick::Declined;
    }
    let mut flow = match &node.op {
        Op::GameLeaf(leaf) => {
            mind.changed = 0;
            leaf.call_quietly(host, mind, &mut view, index, Some(dt))
        }
        Op::Subtree(subtree) => match tick_mounted(host, mind, &mut view, subtree.site, dt) {
            Quick::Answered(status) if status != Status::Running => (status == Status::Success).into(),
            other => return other,
        },
        op if op.only_waits(&view, mind.clock) => {
            mind.changed = 0;
            return RUNNING;
        }
        _ => return Quick::Declined,
    };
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
