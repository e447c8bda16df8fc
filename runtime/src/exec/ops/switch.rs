//! Chooses a child by a value.

use super::Behavior;
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::{Host, Run};
use crate::program::ops::Switch;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Switch {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if !at.is_idle() {
            let running = view.current_child(node, at);
            if !(self.rechecks && run.changed() != 0 && run.may_review(running, at)) {
                return run.tick(view, running, at);
            }
            let interruption = run.interrupt(view, running, at, |run, view, _| {
                let calls_for_another = self.choose(run, view) != Some(running);
                calls_for_another.then(|| Cause::new(run.node_ref_if_traced(&view.scope, node)))
            });
            match interruption {
                Interruption::NoCause => return run.tick(view, running, at),
                Interruption::Pending(at) => return Flow::Running(at),
                Interruption::Lapsed(flow) => return flow,
                Interruption::Aborted { .. } => {}
            }
        }
        let chosen = self.choose(run, view);
        self.table.value.report(run, view, node, chosen.is_some());
        chosen.map_or(Flow::Failure, |child| run.tick(view, child, Cursor::IDLE))
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        child: NodeIndex,
    ) -> Option<Cursor> {
        (self.choose(run, view) != Some(child)).then(|| Cursor::parked(node))
    }
}

impl Switch {
    pub(in crate::exec) fn choose<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> Option<NodeIndex> {
        let value = run.eval(view, &self.table.value.expr);
        let matching = self.table.cases.iter().find(|(_, case)| run.eval(view, case) == value);
        matching.map(|&(child, _)| child).or(self.table.otherwise)
    }
}
