//! Composites that start at their first child on every tick.

use super::Behavior;
use super::sequence::tick_in_order;
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::{Host, Run};
use crate::program::ops::Reactive;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Reactive {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let continues_on = Flow::from(self.continues_on);
        let at = view.lane(self.lane);
        let running = view.current_child(node, at);
        let interruption =
            if run.may_review(running, at) { self.review(run, view, node, running, at) } else { Interruption::NoCause };
        let flow = match interruption {
            Interruption::NoCause => tick_in_order(run, view, node, running, at, continues_on),
            Interruption::Pending(at) => Flow::Running(at),
            Interruption::Lapsed(flow) if flow == continues_on => {
                tick_in_order(run, view, node, view.node(running).end, Cursor::IDLE, continues_on)
            }
            Interruption::Lapsed(flow) | Interruption::Aborted { found: flow, .. } => flow,
        };
        view.keep_in_lane(node, self.lane, flow)
    }
}

impl Reactive {
    /// Ticks the children before the `running` one, until one displaces it. While the running one isn't safe, they are
    /// only peeked into.
    fn review<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        running: NodeIndex,
        at: Cursor,
    ) -> Interruption<Flow> {
        let continues_on = Flow::from(self.continues_on);
        // A child that a peek has shown to displace it by conditions alone, so that it needn't run again.
        let mut certain = None;
        run.interrupt(view, running, at, |run, view, at| {
            let is_safe = run.is_safe(view, at);
            let mut earlier = view.children(node).take_while(|&child| child < running);
            let (rival, answer) = certain.or_else(|| {
                earlier.find_map(|child| {
                    let answer = if is_safe { run.tick(view, child, Cursor::IDLE) } else { run.peek(view, child) };
                    (answer != continues_on).then_some((child, answer))
                })
            })?;
            certain = (!answer.is_running()).then_some((rival, answer));
            Some(Cause { by: run.node_ref_if_traced(&view.scope, rival), found: answer })
        })
    }
}
