//! Gives a branch only so long.

use super::Behavior;
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::run::Stopper;
use crate::exec::{Host, Run};
use crate::program::ops::Timeout;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Timeout {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() {
            self.start(run, view);
        }
        let child = node + 1;
        let child_at = view.lane(self.lane);
        let interruption = if run.has_reached(view.time(self.deadline)) && run.may_review(child, child_at) {
            let by = run.node_ref_if_traced(&view.scope, node);
            run.interrupt(view, child, child_at, |_, _, _| Some(Cause::new(by.clone())))
        } else {
            Interruption::NoCause
        };
        let flow = match interruption {
            Interruption::NoCause => run.resume(view, child, child_at),
            Interruption::Pending(at) => Flow::Running(at),
            Interruption::Lapsed(flow) => flow,
            // If the child finished while the abort waited, its result stands.
            Interruption::Aborted { stopped_at, .. } => stopped_at.result_of(child).unwrap_or_else(|| {
                run.stopper = Stopper::Action;
                Flow::Failure
            }),
        };
        view.keep_in_lane(node, self.lane, flow)
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        _node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        self.start(run, view);
        None
    }
}

impl Timeout {
    fn start<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        let seconds = run.eval(view, &self.seconds).number();
        view.set_time(self.deadline, run.deadline(seconds));
    }
}
