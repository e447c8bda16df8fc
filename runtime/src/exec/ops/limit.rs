//! Decorators that ration a branch. A run that fails on its conditions, before it does anything, isn't counted.

use super::Behavior;
use crate::base::Refusal;
use crate::exec::{Host, Run};
use crate::program::NodeIndex;
use crate::program::ops::{Cooldown, UseLimit};
use crate::state::{Cursor, Flow, InstanceView};

impl Behavior for Cooldown {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let ready_at = view.time(self.ready_at);
        if at.is_idle() && !run.has_reached(ready_at) {
            // Rounded down, so that a guard that it blocks looks again early rather than late.
            run.dependencies.until = run.dependencies.until.min((ready_at as f32).next_down());
            return run.refuse(view, node, Refusal::CoolingDown(ready_at - run.core.clock));
        }
        let (flow, was_used) = run.tick_counting_use(view, node + 1, at);
        if was_used {
            self.start_cooling(run, view);
        }
        flow
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        self.start_cooling(run, view);
    }
}

impl Cooldown {
    fn start_cooling<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        if !run.is_searching() {
            let seconds = run.eval(view, &self.seconds).number();
            view.set_time(self.ready_at, run.deadline(seconds));
        }
    }
}

impl Behavior for UseLimit {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() && view.word(self.used) as i64 >= run.eval(view, &self.times).int() {
            return run.refuse(view, node, Refusal::UsedUp);
        }
        let (flow, was_used) = run.tick_counting_use(view, node + 1, at);
        if was_used {
            self.count_use(run, view);
        }
        flow
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        self.count_use(run, view);
    }
}

impl UseLimit {
    fn count_use<H: Host>(&self, run: &Run<H>, view: &InstanceView) {
        if !run.is_searching() {
            view.set_word(self.used, view.word(self.used).saturating_add(1));
        }
    }
}
