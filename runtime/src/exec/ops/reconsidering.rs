//! A utility selector that scores its children again while one runs.

use super::Behavior;
use super::watcher::{keep_polling_if, needs_polling};
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::run::Stopper;
use crate::exec::{Host, Run};
use crate::program::ops::Reconsidering;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Reconsidering {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let mut flow = Flow::Failure;
        if at.is_idle() {
            self.picked.forget_tries(view);
        } else {
            flow = self.go_on(run, view, node, at);
        }
        while flow == Flow::Failure {
            self.picked.report_scores(run, view, node);
            let Some(position) = self.best_above(run, view, None) else { break };
            flow = self.picked.start_child(run, view, position);
        }
        flow
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        child: NodeIndex,
    ) -> Option<Cursor> {
        self.picked.start_above(run, view, node, child)
    }
}

impl Reconsidering {
    /// Ticks the running child, or one that takes its place.
    fn go_on<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let running = view.current_child(node, at);
        let position = self.picked.children.partition_point(|&(child, _)| child < running);
        if run.changed() == 0 || !run.may_review(running, at) {
            return self.resume_child(run, view, position, at);
        }
        let interruption = run.interrupt(view, running, at, |run, view, _| {
            self.picked.report_scores(run, view, node);
            let score = run.eval(view, &self.picked.children[position].1).number();
            let to_beat = if score > 0.0 { score + run.eval(view, &self.margin).number().max(0.0) } else { 0.0 };
            let found = self.best_above(run, view, Some(to_beat))?;
            Some(Cause { by: run.node_ref_if_traced(&view.scope, node), found })
        });
        match interruption {
            Interruption::NoCause => self.resume_child(run, view, position, at),
            Interruption::Pending(at) => Flow::Running(at),
            Interruption::Lapsed(flow) => flow,
            Interruption::Aborted { found, stopped_at } => {
                // One that was only outscored may come back.
                self.picked.set_tried(view, position, stopped_at.result_of(running) == Some(Flow::Failure));
                self.picked.start_child(run, view, found)
            }
        }
    }

    fn resume_child<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, position: usize, at: Cursor) -> Flow {
        let flow = run.resume(view, self.picked.children[position].0, at);
        if flow == Flow::Failure && run.stopper == Stopper::RefusedClaim {
            // If it has only waited, that wasn't its try, and it comes back when it gets its token.
            self.can_start(run, view, position, false);
        }
        flow
    }

    /// The position of the best child that hasn't failed, and could start now. While one runs, there is a score `to_beat`.
    fn best_above<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, to_beat: Option<f64>) -> Option<usize> {
        let mut passed_over = (f64::INFINITY, 0);
        loop {
            let mut best = None;
            for (position, (_, rating)) in self.picked.children.iter().enumerate() {
                if self.picked.is_tried(view, position) {
                    continue;
                }
                let score = run.eval(view, rating).number();
                let is_left = score < passed_over.0 || (score == passed_over.0 && position > passed_over.1);
                if is_left && score > best.map_or(to_beat.unwrap_or(0.0), |(best, _)| best) {
                    best = Some((score, position));
                }
            }
            passed_over = best?;
            if self.can_start(run, view, passed_over.1, to_beat.is_none()) {
                return Some(passed_over.1);
            }
        }
    }

    fn can_start<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, position: usize, may_wait: bool) -> bool {
        let dice = run.core.dice;
        let stopper = run.stopper;
        let (found, on) = run.noting_dependencies(|run| run.peek(view, self.picked.children[position].0));
        let awaits_answer = std::mem::replace(&mut run.stopper, stopper) == Stopper::UnansweredClaim;
        if found != Flow::Failure || (awaits_answer && may_wait) {
            // Its start rolls the same numbers.
            run.core.dice = dice;
            return true;
        }
        // A lost roll counts as its try.
        self.picked.set_tried(view, position, run.core.dice != dice);
        keep_polling_if(run, needs_polling(on));
        false
    }
}
