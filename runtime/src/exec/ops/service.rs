//! Work that is done at an interval while a branch runs.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::ops::{Service, ServiceWork};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Service {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() || self.job.interval.has_run_out(run, view) {
            self.work(run, view, node, at.is_idle());
        }
        let flow = run.resume(view, node + 1, view.lane(self.lane));
        view.keep_in_lane(node, self.lane, flow)
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        if let ServiceWork::Game(game) = &self.job.work {
            run.abort_game_node(view, game);
        }
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        self.work(run, view, node, true);
        None
    }
}

impl Service {
    fn work<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, is_first: bool) {
        self.job.interval.start(run, view);
        match &self.job.work {
            ServiceWork::Set(set) => set.assign(run, view, node),
            ServiceWork::Game(game) => {
                run.call_game(view, game, is_first, None);
            }
        }
    }
}
