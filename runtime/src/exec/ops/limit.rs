//! Decorators that ration a branch. A run that fails on its conditions, before it does anything, isn't counted.

use super::Behavior;
use crate::base::Refusal;
use crate::base::changes::TREES;
use crate::exec::run::Stopper;
use crate::exec::{Host, Run};
use crate::program::ops::{Cooldown, Reset, UseLimit};
use crate::program::{Cursor, Flow, NodeIndex, Op};
use crate::state::{InstanceView, lasting, sites_in};

impl Behavior for Cooldown {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle()
            && let Some(reason) = self.refusal(run, view)
        {
            return run.refuse(view, node, reason);
        }
        let (flow, was_used) = run.tick_counting_use(view, node + 1, at);
        if was_used {
            self.start_cooling(run, view);
            // The cooldown now says when a failed action is tried again.
            if run.stopper == Stopper::Action && !run.has_reached(view.time(self.ready_at)) {
                run.stopper = Stopper::Other;
            }
        } else if flow == Flow::Failure && run.stopper == Stopper::Roll && run.cooldown_over_roll <= 0.0 {
            run.cooldown_over_roll = run.eval(view, &self.seconds).number() as f32;
        }
        flow
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        self.start_cooling(run, view);
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        self.refusal(run, view).map(|reason| Cursor::after(node, run.refuse(view, node, reason)))
    }
}

impl Cooldown {
    #[inline]
    pub(in crate::exec) fn refusal<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> Option<Refusal> {
        if let Some(since) = lasting::unmeasured_since(view.word(self.ready_at)) {
            let seconds = run.eval(view, &self.seconds).number().max(0.0);
            view.set_word(self.ready_at, lasting::time_after(since, seconds).to_bits());
        }
        let ready_at = view.time(self.ready_at);
        if run.has_reached(ready_at) {
            return None;
        }
        // Rounded down, so that a guard that it blocks looks again early rather than late.
        run.dependencies.until = run.dependencies.until.min((ready_at as f32).next_down());
        Some(Refusal::CoolingDown(ready_at - run.core.clock))
    }

    fn start_cooling<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        if !run.is_searching() {
            view.set_word(self.ready_at, lasting::ready_at(self, &view.scope, run));
        }
    }
}

impl Behavior for UseLimit {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() && self.is_used_up(run, view) {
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

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        self.is_used_up(run, view).then(|| Cursor::after(node, run.refuse(view, node, Refusal::UsedUp)))
    }
}

impl UseLimit {
    #[inline]
    pub(in crate::exec) fn is_used_up<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        view.word(self.used) as i64 >= run.eval(view, &self.times).int()
    }

    fn count_use<H: Host>(&self, run: &Run<H>, view: &InstanceView) {
        if !run.is_searching() {
            view.set_word(self.used, lasting::uses(self, &view.scope));
        }
    }
}

impl Behavior for Reset {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex, _at: Cursor) -> Flow {
        let Some(target) = self.target else { return Flow::Success };
        for node in target..view.node(target).end {
            match &view.node(node).op {
                Op::Cooldown(cooldown) => view.set_word(cooldown.ready_at, 0),
                Op::UseLimit(limit) => view.set_word(limit.used, 0),
                _ => {}
            }
        }
        for site in sites_in(&view.scope.bound.tree, target) {
            if let Some(inner) = &mut view.mounts[site].instance {
                inner.reset_limits();
                view.give_counts_to_twins(site);
            }
        }
        run.core.changed |= TREES;
        Flow::Success
    }
}
