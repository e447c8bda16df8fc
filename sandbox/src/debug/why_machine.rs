//! Answers which transition of a state machine was taken, or why none was.

use regraft::{Event, NodeRef, NodeStatus};
use regraft_formats::{Node, ParamType};

use super::answer::{Answer, code, link};
use super::trees::in_same_tree;

/// One of a machine's transitions, with its states.
struct Route {
    transition: NodeRef,
    /// None stands for any state.
    from: Option<NodeRef>,
    /// None ends the machine.
    to: Option<NodeRef>,
}

impl Route {
    fn leaves(&self, state: &NodeRef) -> bool {
        self.from.as_ref().is_none_or(|from| from == state) && (self.from.is_some() || self.to.as_ref() != Some(state))
    }
}

impl Answer<'_> {
    fn routes(&self, machine: &NodeRef) -> Vec<Route> {
        let Some(doc) = self.trees.doc(machine) else { return Vec::new() };
        let state = |id: &str| {
            let holder = doc.children.iter().find(|child| child.descendants().any(|node| node.id == id))?;
            Some(in_same_tree(machine, holder))
        };
        let route = |child: &Node| {
            let [from, to] = self.trees.description(child)?.route(child)?.map(|id| state(id?));
            Some(Route { transition: in_same_tree(machine, child), from, to })
        };
        doc.children.iter().filter(|child| !child.disabled).filter_map(|child| route(child)).collect()
    }

    /// The last transition that `machine` has taken in its present run, and when.
    fn last_taken(&self, machine: &NodeRef, now: usize) -> Option<(Route, usize)> {
        let mut routes = self.routes(machine);
        let newest_first =
            (0..=now).rev().flat_map(|tick| self.ticks.events(tick).iter().rev().map(move |e| (e, tick)));
        let mut in_this_run =
            newest_first.take_while(|(event, _)| !matches!(event, Event::Entered { node } if node == machine));
        in_this_run.find_map(|(event, tick)| {
            let Event::Entered { node } = event else { return None };
            let position = routes.iter().position(|route| route.transition == *node)?;
            Some((routes.swap_remove(position), tick))
        })
    }

    /// The state that `machine` is in. It may be between two runs of that state.
    fn state_of(&self, machine: &NodeRef, now: usize) -> Option<NodeRef> {
        if let Some((route, _)) = self.last_taken(machine, now) {
            return route.to;
        }
        let children = self.trees.doc(machine)?.children.iter().filter(|child| !child.disabled);
        let mut states = children.filter(|child| !self.trees.traits_of_doc(child).is_transition);
        states.next().map(|first| in_same_tree(machine, first))
    }

    /// Says how a running machine came to its state, and why it stays there.
    pub(super) fn explain_machine(&mut self, machine: &NodeRef, now: usize) {
        let Some(state) = self.state_of(machine, now) else { return };
        self.explain_state_entry(machine, &state, now);
        let ways_out: Vec<_> = self.routes(machine).into_iter().filter(|route| route.leaves(&state)).collect();
        if ways_out.is_empty() {
            self.say("No transition leads out of {0}.", [link(&state)]);
        }
        for route in ways_out {
            self.explain_not_taken(&route.transition, &state, now);
        }
    }

    pub(super) fn explain_state_entry(&mut self, machine: &NodeRef, state: &NodeRef, now: usize) {
        match self.last_taken(machine, now).filter(|(route, _)| route.to.as_ref() == Some(state)) {
            Some((route, tick)) => {
                self.say("{1} led to {0} at {2}.", [link(state), link(&route.transition), self.tick_link(tick)]);
                self.explain_trigger(&route.transition, tick);
            }
            None => self.say("{0} is the first state.", [link(state)]),
        }
    }

    /// If a transition ended `machine` in this tick, says which and returns true.
    pub(super) fn try_explain_machine_end(&mut self, machine: &NodeRef, tick: usize) -> bool {
        let is_end = |(route, when): &(Route, usize)| route.to.is_none() && *when == tick;
        let Some((route, _)) = self.last_taken(machine, tick).filter(is_end) else { return false };
        self.say("{1} ended {0}.", [link(machine), link(&route.transition)]);
        self.explain_trigger(&route.transition, tick);
        true
    }

    /// Says what made a `transition` be taken in this tick.
    pub(super) fn explain_trigger(&mut self, transition: &NodeRef, tick: usize) {
        let has_event = self.try_explain_firing(transition, tick);
        if let Some(test) = self.ticks.test(transition, tick) {
            self.say("Its condition {0} was true.", [code(test.expression)]);
            self.explain_values(&test);
        } else if !has_event {
            self.say("The state before it had ended.", []);
        }
    }

    /// `branch` is a child of the running `machine`, and didn't run in this tick.
    pub(super) fn explain_idle_in_machine(&mut self, machine: &NodeRef, branch: &NodeRef, now: usize) {
        let Some(state) = self.state_of(machine, now) else { return };
        let routes = self.routes(machine);
        if let Some(route) = routes.iter().find(|route| route.transition == *branch) {
            if route.leaves(&state) {
                return self.explain_not_taken(branch, &state, now);
            }
            return self.say("{0} doesn't lead out of {1}, which is the state now.", [link(branch), link(&state)]);
        }
        self.say("{0} isn't the state now: {1} is.", [link(branch), link(&state)]);
        let mut ways =
            routes.iter().filter(|route| route.leaves(&state) && route.to.as_ref() == Some(branch)).peekable();
        if ways.peek().is_none() {
            self.say("No transition leads from {0} to it.", [link(&state)]);
        }
        for route in ways {
            self.explain_not_taken(&route.transition, &state, now);
        }
    }

    fn explain_not_taken(&mut self, transition: &NodeRef, state: &NodeRef, now: usize) {
        if self.is_long_enough() {
            return;
        }
        let is_due = |event: &Event| matches!(event, Event::Waiting { by: Some(by), .. } if by == transition);
        if let Some(action) = self.ticks.action_waited_for(now).filter(|_| self.ticks.events(now).iter().any(is_due)) {
            return self
                .say("{0} is due, but must wait until {1} reaches a safe point.", [link(transition), link(action)]);
        }
        let event = self.trees.text_of_type(transition, &ParamType::Event);
        let after = self.trees.text_of_type(transition, &ParamType::Choice);
        let has_condition = self.trees.text_of_type(transition, &ParamType::Condition).is_some();
        let last_test = (0..=now).rev().find_map(|tick| self.ticks.test(transition, tick));
        let is_fresh = |tick: usize| (tick..now).all(|later| self.ticks.status(state, later) != NodeStatus::Ready);
        let parts = [link(transition), link(state)];
        match (last_test.filter(|test| !test.passed && (event.is_none() || is_fresh(test.tick))), event, after) {
            (Some(test), ..) => {
                let parts = [link(transition), code(test.expression), self.tick_link(test.tick)];
                self.say("{0} isn't taken: {1} was false at {2}.", parts);
                self.explain_values(&test);
            }
            (_, Some(event), _) => self.say("{0} waits for the event {1}.", [link(transition), code(event)]),
            (_, _, Some("success")) => self.say("{0} waits for {1} to succeed.", parts),
            (_, _, Some("failure")) => self.say("{0} waits for {1} to fail.", parts),
            (_, _, None | Some("any_time")) if has_condition => {
                self.say(
                    "{0} isn't taken: the machine has only just come to {1}, or an earlier one keeps it there.",
                    parts,
                );
            }
            _ => self.say("{0} waits for {1} to end.", parts),
        }
    }
}
