//! Selectors, and how an earlier branch pre-empts the running one.

use super::Behavior;
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::{Host, Run};
use crate::program::ops::Selector;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

/// An earlier child that can start, and what the search of it found.
type Rival = (NodeIndex, Flow);

impl Behavior for Selector {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, mut at: Cursor) -> Flow {
        let mut child = view.current_child(node, at);
        if at.is_idle() {
            for watcher in &self.watchers {
                view.set_word(watcher.watch, 0);
            }
        } else if run.changed() != 0
            && run.may_review(child, at)
            && let Some((ticked, flow)) = self.review(run, view, child, at)
        {
            if flow.is_running() {
                return flow;
            }
            child = ticked;
            at = Cursor::after(ticked, flow);
        }
        let end = view.node(node).end;
        let mut watchers = &self.watchers[..];
        while child < end {
            let flow = match watchers {
                [passed, later @ ..] if passed.child < child => {
                    watchers = later;
                    continue;
                }
                [watcher, ..] if watcher.child == child => watcher.tick_child(run, view, at),
                _ => run.resume(view, child, at),
            };
            if flow != Flow::Failure {
                return flow;
            }
            child = view.node(child).end;
            at = Cursor::IDLE;
        }
        Flow::Failure
    }
}

impl Selector {
    /// Lets an earlier child pre-empt the `running` one. If either has then had its tick, gives it with its answer.
    fn review<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        running: NodeIndex,
        at: Cursor,
    ) -> Option<(NodeIndex, Flow)> {
        match run.interrupt(view, running, at, |run, view, at| self.find_rival(run, view, running, at)) {
            Interruption::NoCause => None,
            Interruption::Pending(at) => Some((running, Flow::Running(at))),
            Interruption::Lapsed(flow) => Some((running, flow)),
            Interruption::Aborted { found: (rival, Flow::Running(parked)), .. } => {
                Some((rival, run.proceed(view, rival, parked)))
            }
            Interruption::Aborted { found: finished, .. } => Some(finished),
        }
    }

    /// Searches the children before the `running` one for the first that can start.
    #[inline(always)]
    fn find_rival<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        running: NodeIndex,
        at: Cursor,
    ) -> Option<Cause<Rival>> {
        for watcher in self.watchers.iter().take_while(|watcher| watcher.child < running) {
            if !watcher.is_worth_searching(run, view) {
                continue;
            }
            if let Some(found) = watcher.search(run, view, at) {
                let by = H::TRACED.then(|| watcher.first_gate(view));
                return Some(Cause { by, found: (watcher.child, found) });
            }
        }
        None
    }
}
