//! A loop that keeps a beat.

use super::Behavior;
use super::repeat::next_round;
use crate::base::{Comeback, Event, Listen};
use crate::exec::{Host, Run};
use crate::program::ops::Every;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::{InstanceView, time_after};

impl Behavior for Every {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() {
            view.set_time(self.last_beat, run.core.clock);
        }
        let is_between_beats = !at.is_idle() && at.node() == node;
        let mut flow = Flow::Success;
        if is_between_beats {
            // The wait used this tick's `dt`, so later actions get 0.
            run.dt = 0.0;
        } else {
            flow = run.tick(view, node + 1, at);
        }
        if !flow.is_running() && self.takes_beat(run, view) {
            flow = next_round(run, view, node);
        }
        if flow.is_running() {
            return flow;
        }
        if H::TRACED {
            let again = Comeback::At(view.time(self.last_beat) + run.eval_aside(&view.scope, &self.seconds).number());
            let branch = view.scope.node_ref(node + 1);
            run.core.report(Listen::Everything, || Event::Watching { branch, again, blocker: None });
        }
        Flow::running(node)
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        _node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        view.set_time(self.last_beat, run.core.clock);
        None
    }
}

impl Every {
    /// Whether a beat has come since the last. Beats are counted from each other, and not from the ticks that notice
    /// them, so they don't drift. Several that have passed count as one.
    fn takes_beat<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        let seconds = run.eval(view, &self.seconds).number();
        let (last, now) = (view.time(self.last_beat), run.core.clock);
        if now <= last || !run.has_reached(time_after(last, seconds)) {
            return false;
        }
        let beats = ((now - last) / seconds).floor().max(1.0);
        view.set_time(self.last_beat, if seconds > 0.0 && beats.is_finite() { last + beats * seconds } else { now });
        true
    }
}
