//! Composites that run their children at the same time.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::ops::{Background, Parallel};
use crate::program::{Cursor, Flow, NodeIndex, Word};
use crate::state::InstanceView;

/// How many of a parallel's children have finished each way.
#[derive(Default)]
struct Tally {
    successes: u32,
    failures: u32,
}

impl Tally {
    fn add(&mut self, flow: Flow) {
        self.successes += u32::from(flow == Flow::Success);
        self.failures += u32::from(flow == Flow::Failure);
    }

    /// The result of `parallel`, if that is certain.
    fn verdict(&self, parallel: &Parallel) -> Option<Flow> {
        if self.successes >= parallel.successes_needed {
            Some(Flow::Success)
        } else {
            (self.failures >= parallel.failures_needed).then_some(Flow::Failure)
        }
    }
}

impl Behavior for Parallel {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() {
            view.set_lane(self.verdict, Cursor::IDLE);
        }
        let dt = run.dt;
        let mut last_ticked = node;
        let verdict = match view.lane(self.verdict).result_of(node) {
            Some(earlier) => earlier,
            None => {
                let Some(verdict) = self.tick_children(run, view, node, &mut last_ticked) else {
                    return Flow::running(node);
                };
                view.set_lane(self.verdict, Cursor::after(node, verdict));
                verdict
            }
        };
        if run.interrupt_lanes(view, node, last_ticked, dt) { verdict } else { Flow::running(node) }
    }
}

impl Parallel {
    /// Ticks the children that haven't finished, until the result is certain. Gives that result.
    fn tick_children<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        last_ticked: &mut NodeIndex,
    ) -> Option<Flow> {
        let dt = run.dt;
        let mut tally = Tally::default();
        for (lane, child) in (self.lanes..).zip(view.children(node)) {
            if let Some(result) = view.lane(lane).result_of(child) {
                tally.add(result);
            }
        }
        for (lane, child) in (self.lanes..).zip(view.children(node)) {
            // It may be certain from the start: a child can leave its result for the next tick, as a `swap` does.
            if tally.verdict(self).is_some() {
                break;
            }
            if view.lane(lane).result_of(child).is_some() {
                continue;
            }
            let flow = tick_lane(run, view, lane, child, dt);
            *last_ticked = child;
            if flow.is_running() && run.is_searching() {
                break;
            }
            tally.add(flow);
        }
        tally.verdict(self)
    }
}

impl Behavior for Background {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let dt = run.dt;
        let main = node + 1;
        let background = view.node(main).end;
        let background_lane = self.lanes + 1;
        let flow = tick_lane(run, view, self.lanes, main, dt);
        let ticks_background = if flow.is_running() {
            !run.is_searching()
        } else {
            self.finishes_round && !view.lane(background_lane).is_idle()
        };
        if ticks_background {
            if tick_lane(run, view, background_lane, background, dt).is_running() {
                return Flow::running(node);
            }
            view.set_lane(background_lane, Cursor::IDLE);
        }
        if !flow.is_running() && run.interrupt_lanes(view, node, main, dt) { flow } else { Flow::running(node) }
    }
}

/// Ticks one child, and keeps its cursor or its result in its lane.
fn tick_lane<H: Host>(run: &mut Run<H>, view: &mut InstanceView, lane: Word, child: NodeIndex, dt: f32) -> Flow {
    let flow = run.side_by_side(dt, |run| run.resume(view, child, view.lane(lane)));
    view.set_lane(lane, Cursor::after(child, flow));
    flow
}
