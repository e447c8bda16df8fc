//! Runs one state at a time, and takes the transitions between them.

use super::Behavior;
use crate::base::changes::RECHECK;
use crate::base::{Event, NodeStatus};
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::{Host, Run};
use crate::program::ops::{Route, StateMachine, Transition, Trigger};
use crate::program::{Cursor, Flow, NodeIndex, Op, Outcome};
use crate::state::InstanceView;

/// A transition that is to be taken.
struct Due<'a> {
    route: &'a Route,
    /// The serial number of the firing that it answers.
    firing: Option<u64>,
}

impl Behavior for StateMachine {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let taken_outside = run.taken_firing;
        let flow = self.tick_states(run, view, node, at);
        run.taken_firing = taken_outside;
        flow
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        _node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        self.skip_old_firings(run, view);
        None
    }
}

impl Behavior for Transition {
    fn tick<H: Host>(&self, _: &mut Run<H>, _: &mut InstanceView, _: NodeIndex, _: Cursor) -> Flow {
        // Only an edit that turns its parent into a state machine can leave the cursor here.
        Flow::Failure
    }
}

// `Ok` has the state to tick, and `Err` what the machine answers without that.
impl StateMachine {
    fn tick_states<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let start = if at.is_idle() { self.start(run, view) } else { self.review(run, view, node, at) };
        let (mut state, mut at) = match start {
            Ok(start) => start,
            Err(answer) => return answer,
        };
        // States that end at once could go round for ever.
        for _ in 0..self.routes.state_count {
            let flow = run.resume(view, state, at);
            if flow.is_running() {
                return flow;
            }
            let Some(due) = self.find_due(run, view, state, Some(flow)) else { break };
            state = match self.take(run, view, &due) {
                Ok(next) => next,
                Err(result) => return result,
            };
            at = Cursor::IDLE;
            if !run.spend(view.node(state).end - state) {
                break;
            }
        }
        Flow::Running(Cursor::parked(state))
    }

    fn skip_old_firings<H: Host>(&self, run: &Run<H>, view: &InstanceView) {
        let last = run.core.last_old_firing().max(run.taken_firing);
        view.set_word(self.seen, last);
        view.set_word(self.seen_before_state, last);
    }

    /// It skips the states that a transition would leave at once.
    fn start<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView) -> Result<(NodeIndex, Cursor), Flow> {
        self.skip_old_firings(run, view);
        let mut state = self.routes.first;
        for _ in 0..self.routes.state_count {
            let Some(due) = self.find_due(run, view, state, None) else { break };
            state = self.take(run, view, &due)?;
        }
        Ok((state, Cursor::IDLE))
    }

    /// Lets a transition interrupt the running state.
    fn review<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        at: Cursor,
    ) -> Result<(NodeIndex, Cursor), Flow> {
        let state = view.current_child(node, at);
        if run.changed() == 0 || !run.may_review(state, at) {
            return Ok((state, at));
        }
        let interruption = run.interrupt(view, state, at, |run, view, at| {
            let found = self.find_due(run, view, state, at.result_of(state))?;
            Some(Cause { by: run.node_ref_if_traced(&view.scope, found.route.transition), found })
        });
        match interruption {
            Interruption::NoCause => Ok((state, at)),
            Interruption::Pending(at) | Interruption::Lapsed(Flow::Running(at)) => Err(Flow::Running(at)),
            Interruption::Lapsed(result) => Ok((state, Cursor::after(state, result))),
            Interruption::Aborted { found, .. } => Ok((self.take(run, view, &found)?, Cursor::IDLE)),
        }
    }

    fn take<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, due: &Due) -> Result<NodeIndex, Flow> {
        let transition = due.route.transition;
        let Op::Transition(Transition { trigger }) = &view.node(transition).op else { return Err(Flow::Failure) };
        run.trace(view, transition, |node| Event::Entered { node });
        if let Some((listener, serial)) = trigger.listener.as_ref().zip(due.firing) {
            listener.write(run, view, transition, serial);
            view.set_word(self.seen, serial.max(view.word(self.seen)));
            run.taken_firing = serial.max(run.taken_firing);
        }
        view.set_word(self.seen_before_state, view.word(self.seen));
        run.trace(view, transition, |node| Event::Exited { node, status: NodeStatus::Success });
        // The new state's transitions are tested in the next tick.
        run.core.changed |= RECHECK;
        due.route.to.ok_or(trigger.result.into())
    }

    /// The transition out of `state`, which may have ended with a `result`. Firings are offered one by one, oldest
    /// first, and one that no transition takes is let pass.
    fn find_due<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        state: NodeIndex,
        result: Option<Flow>,
    ) -> Option<Due<'_>> {
        let result = result.map(|flow| if flow == Flow::Success { Outcome::Success } else { Outcome::Failure });
        while let Some(firing @ (_, serial)) = run.core.firing_after(view.word(self.seen)) {
            if let Some(due) = self.first_due(run, view, state, result, Some(firing)) {
                return Some(due);
            }
            view.set_word(self.seen, serial);
        }
        self.first_due(run, view, state, result, None)
    }

    /// `firing` is the hash of an event's name, and a serial number.
    fn first_due<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        state: NodeIndex,
        result: Option<Outcome>,
        firing: Option<(u64, u64)>,
    ) -> Option<Due<'_>> {
        let mut is_kept_here = false;
        for route in self.routes.routes.iter().filter(|route| route.from.is_none_or(|from| from == state)) {
            let Op::Transition(Transition { trigger }) = &view.node(route.transition).op else { continue };
            if is_kept_here && route.to.is_some_and(|to| to != state || route.is_standing_order(trigger)) {
                continue;
            }
            if trigger.after.is_some_and(|after| !result.is_some_and(|result| after.allows(result))) {
                continue;
            }
            let Some(due) = self.due_if_it_holds(run, view, route, trigger, firing) else { continue };
            if !(route.is_standing_order(trigger) && route.to == Some(state)) {
                return Some(due);
            }
            is_kept_here = true;
        }
        None
    }

    /// Tests a transition's condition and its event.
    fn due_if_it_holds<'a, H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        route: &'a Route,
        trigger: &Trigger,
        firing: Option<(u64, u64)>,
    ) -> Option<Due<'a>> {
        let test = |run: &mut Run<H>, view: &mut InstanceView| {
            trigger.when.as_ref().is_none_or(|when| when.test(run, view, route.transition))
        };
        let Some(listener) = &trigger.listener else {
            return test(run, view).then_some(Due { route, firing: None });
        };
        run.note_event_read(listener.event);
        let mut last = view.word(self.seen_before_state);
        let mut answers = |run: &mut Run<H>, (event, serial)| {
            let passes = event == listener.event && listener.supposing(run, view, serial, test);
            passes.then_some(Due { route, firing: Some(serial) })
        };
        if trigger.after.is_none() {
            return answers(run, firing?);
        }
        // It waits for the state's end, so any firing since the state began will do.
        while let Some(firing @ (_, serial)) = run.core.firing_after(last) {
            if let Some(due) = answers(run, firing) {
                return Some(due);
            }
            last = serial;
        }
        None
    }
}

impl Route {
    /// Whether it says where the machine belongs. While it holds, no later transition leads to another state.
    fn is_standing_order(&self, trigger: &Trigger) -> bool {
        self.from.is_none() && trigger.listener.is_none() && trigger.after.is_none()
    }
}
