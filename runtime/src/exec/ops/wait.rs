//! Nodes that let time pass.

use super::Behavior;
use crate::exec::{Host, Purpose, Run};
use crate::program::ops::{Timer, Wait, WaitUntil};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Wait {
    #[inline]
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() {
            self.timer.start(run, view);
        } else if at.node() == node {
            // The wait used this tick's `dt`, so later actions get 0.
            run.dt = 0.0;
        } else {
            return run.tick(view, node + 1, at);
        }
        if !self.timer.has_run_out(run, view) {
            return Flow::running(node);
        }
        view.children(node).next().map_or(Flow::Success, |child| run.tick(view, child, Cursor::IDLE))
    }
}

impl Behavior for WaitUntil {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        if self.condition.test(run, view, node) { Flow::Success } else { Flow::running(node) }
    }
}

impl Timer {
    pub(super) fn start<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        let seconds = run.eval(view, &self.length.seconds).number();
        let jitter = run.eval(view, &self.length.jitter).number();
        let offset = if jitter > 0.0 { jitter * (run.roll_for(&view.scope, Purpose::Jitter) * 2.0 - 1.0) } else { 0.0 };
        view.set_time(self.deadline, run.deadline(seconds + offset));
    }

    /// The opposite of [`Self::has_run_out`], for the quick path, which has no [`Run`].
    #[inline]
    pub(in crate::exec) fn has_time_left(&self, words: &[u64], clock: f64) -> bool {
        clock < f64::from_bits(words[self.deadline as usize])
    }

    #[inline]
    pub(super) fn has_run_out<H: Host>(&self, run: &Run<H>, view: &InstanceView) -> bool {
        run.has_reached(view.time(self.deadline))
    }
}
