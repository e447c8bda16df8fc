//! Work that is done at an interval while a branch runs.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::NodeIndex;
use crate::program::ops::{Service, ServiceWork};
use crate::state::{Cursor, Flow, InstanceView};

impl Behavior for Service {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let interval = &self.job.interval;
        if at.is_idle() || interval.has_run_out(run, view) {
            interval.start(run, view);
            match &self.job.work {
                ServiceWork::Set(set) => set.assign(run, view, node),
                ServiceWork::Game(game) => {
                    run.call_game(view, game, at.is_idle(), None);
                }
            }
        }
        let flow = run.resume(view, node + 1, view.lane(self.lane));
        view.keep_in_lane(node, self.lane, flow)
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        if let ServiceWork::Game(game) = &self.job.work {
            run.abort_game_node(view, game);
        }
    }
}
