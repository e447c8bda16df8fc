//! A branch with no safe point in it.

use super::Behavior;
use crate::exec::run::Mode;
use crate::exec::{Host, Run};
use crate::program::ops::Uninterruptible;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Uninterruptible {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        // Its nodes go on starting, even while an interruption outside is pending.
        let mode = if run.is_searching() { Mode::Search } else { Mode::Act };
        let flow = run.in_mode(mode, |run| run.resume(view, node + 1, view.lane(self.lane)));
        view.set_lane(self.lane, flow.cursor());
        if flow.is_running() {
            return Flow::Running(Cursor::running(node, false));
        }
        run.count_ended_actions(1);
        flow
    }
}
