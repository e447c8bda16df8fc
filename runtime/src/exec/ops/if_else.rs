//! A test, and a branch for each of its answers.

use super::Behavior;
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::{Host, Run};
use crate::program::ops::{IfElse, ReactiveIfElse};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for IfElse {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let child = view.current_child(node, at);
        let flow = run.tick(view, child, at);
        if child == node + 1 { start_branch_for(run, view, node, flow) } else { flow }
    }
}

impl Behavior for ReactiveIfElse {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let at = view.lane(self.lane);
        let running = view.current_child(node, at);
        let flow = if running != node + 1 && run.may_review(running, at) {
            test_again(run, view, node, running, at)
        } else {
            IfElse.tick(run, view, node, at)
        };
        view.keep_in_lane(node, self.lane, flow)
    }
}

/// The branch for the test's `answer`. A test that is still running has none.
fn branch_for(view: &InstanceView, node: NodeIndex, answer: Flow) -> Option<NodeIndex> {
    match answer {
        Flow::Success => view.children(node).nth(1),
        Flow::Failure => view.children(node).nth(2),
        Flow::Running(_) => None,
    }
}

fn start_branch_for<H: Host>(run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, answer: Flow) -> Flow {
    branch_for(view, node, answer).map_or(answer, |branch| run.tick(view, branch, Cursor::IDLE))
}

/// Runs the test again, and interrupts the `running` branch if its answer has changed.
fn test_again<H: Host>(
    run: &mut Run<H>,
    view: &mut InstanceView,
    node: NodeIndex,
    running: NodeIndex,
    at: Cursor,
) -> Flow {
    let test = node + 1;
    // An answer that a peek got from conditions alone, so that the test needn't run again.
    let mut certain = None;
    let interruption = run.interrupt(view, running, at, |run, view, at| {
        let answer = if run.is_safe(view, at) {
            certain.unwrap_or_else(|| run.tick(view, test, Cursor::IDLE))
        } else {
            let found = run.peek(view, test);
            certain = (!found.is_running()).then_some(found);
            found
        };
        let has_changed = branch_for(view, node, answer) != Some(running);
        has_changed.then(|| Cause { by: run.node_ref_if_traced(&view.scope, test), found: answer })
    });
    match interruption {
        Interruption::NoCause => run.tick(view, running, at),
        Interruption::Pending(at) => Flow::Running(at),
        Interruption::Lapsed(flow) => flow,
        Interruption::Aborted { found: answer, .. } => start_branch_for(run, view, node, answer),
    }
}
