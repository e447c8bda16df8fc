//! Loops. A counted one goes round within a tick while its child finishes at once; an endless one yields after each
//! round.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::ops::{CountedLoop, EndlessLoop};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

/// Starts another round of the only child of `node`, or leaves it for the next tick if this one has done enough.
/// No round starts under a guard that has turned false.
pub(super) fn next_round<H: Host>(run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex) -> Flow {
    if run.spend(view.node(node).end - node) && !run.stalls_at(view, node) {
        run.tick(view, node + 1, Cursor::IDLE)
    } else {
        Flow::Running(Cursor::parked(node + 1))
    }
}

impl Behavior for CountedLoop {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let continues_on = Flow::from(self.continues_on);
        if at.is_idle() && !self.start(run, view) {
            return continues_on;
        }
        let mut flow = run.tick(view, node + 1, at);
        while flow == continues_on && view.word(self.rounds_left) > 1 {
            view.set_word(self.rounds_left, view.word(self.rounds_left) - 1);
            flow = next_round(run, view, node);
        }
        flow
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        (!self.start(run, view)).then(|| Cursor::after(node, self.continues_on.into()))
    }
}

impl CountedLoop {
    /// Says whether there is any round to run.
    fn start<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        let rounds = run.eval(view, &self.rounds).int();
        if rounds > 0 {
            view.set_word(self.rounds_left, rounds as u64);
        }
        rounds > 0
    }
}

impl Behavior for EndlessLoop {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let mut flow = run.tick(view, node + 1, at);
        while !flow.is_running() {
            if self.until.map(Flow::from) == Some(flow) {
                return Flow::Success;
            }
            if !self.same_tick {
                // A search stops here as it does at an action, so going round counts as an effect.
                run.count_effects(1);
                return Flow::Running(Cursor::parked(node + 1));
            }
            flow = next_round(run, view, node);
        }
        flow
    }
}
