//! Answers why a node did what it did. This file has the nodes that are running or have succeeded.

use regraft::{Checker, Event, NodeRef, NodeStatus, Refusal};
use regraft_formats::{ChildOrder, GateTest, NodeDescription, ParamType, Role};

use super::Sentence;
use super::answer::{Answer, code, link};
use super::ticks::Verdict;
use super::trees::in_same_tree;
use crate::AgentTick;

/// Why `node` did what it did in the last tick of `past`.
///
/// `project` holds the files that the agent ran, and describes their kinds of node.
pub fn why(past: &[&AgentTick], project: &Checker, node: &NodeRef) -> Vec<Sentence> {
    let mut answer = Answer::new(past, project);
    if past.last().is_some_and(|tick| tick.status.is_some()) {
        answer.explain(node, past.len() - 1);
        answer.explain_comeback(node, past.len() - 1);
    } else {
        answer.say("Nothing has run yet.", []);
    }
    answer.sentences
}

/// Whether a kind is an action with a condition, which keeps it running until that is true.
fn waits_for_condition(description: &NodeDescription) -> bool {
    description.role == Role::Action && description.param_of_type(&ParamType::Condition).is_some()
}

impl Answer<'_> {
    pub(super) fn explain(&mut self, node: &NodeRef, tick: usize) {
        if self.is_long_enough() {
            return;
        }
        match self.ticks.status(node, tick) {
            NodeStatus::Aborted => self.explain_abort(node, tick),
            NodeStatus::Failure => self.explain_failure(node, tick),
            NodeStatus::Ready => self.explain_not_run(node, tick),
            NodeStatus::Success => self.explain_success(node, tick),
            NodeStatus::Running => self.explain_running(node, tick),
        }
    }

    fn explain_success(&mut self, node: &NodeRef, tick: usize) {
        if self.trees.traits(node).is_transition {
            self.say("{0} was taken.", [link(node)]);
            return self.explain_trigger(node, tick);
        }
        if !self.try_explain_verdict(node, None, tick) && !self.try_explain_machine_end(node, tick) {
            self.say("{0} ran, and succeeded.", [link(node)]);
        }
        self.explain_choice(node, tick);
    }

    fn explain_running(&mut self, node: &NodeRef, tick: usize) {
        let start = self.ticks.last_entered(node, tick);
        match self.ticks.running_since(node, tick) {
            Some(start) => self.say("{0} has been running since {1}.", [link(node), self.tick_link(start)]),
            None => self.say("{0} is running.", [link(node)]),
        }
        self.explain_pending_interruption(node, tick);
        if self.trees.traits(node).child_order == ChildOrder::ByTransition {
            return self.explain_machine(node, tick);
        }
        if let Some(token) = self.trees.text_of_type(node, &ParamType::Token)
            && self.trees.doc(node).is_some_and(|doc| {
                doc.children.iter().all(|child| !self.ticks.was_ticked(&in_same_tree(node, child), tick))
            })
        {
            return self.explain_lack_of_token(node, token, tick);
        }
        let waits_for_turn =
            |event: &Event| matches!(event, Event::Refused { node: it, reason: Refusal::NotItsTurn } if it == node);
        if self.ticks.events(tick).iter().any(waits_for_turn) {
            return self.explain_refusal(node, &Refusal::NotItsTurn, tick);
        }
        let description = self.trees.doc(node).and_then(|doc| self.trees.description(doc));
        if description.is_some_and(waits_for_condition)
            && let Some(test) = self.ticks.test(node, tick)
        {
            self.say("It is waiting for {0} to be true.", [code(test.expression)]);
            self.explain_values(&test);
            return;
        }
        let is_explained = start.is_some_and(|start| self.try_explain_opening(node, start));
        if !is_explained {
            self.explain_choice(node, tick);
        }
    }

    /// Says so if an interruption is waiting for `node` to reach a safe point.
    fn explain_pending_interruption(&mut self, node: &NodeRef, tick: usize) {
        let interrupter = self.ticks.events(tick).iter().find_map(|event| match event {
            Event::Waiting { action, by } if action == node => Some(by),
            _ => None,
        });
        match interrupter {
            Some(Some(by)) => self.say("It isn't at a safe point, so {0} is waiting to interrupt it.", [link(by)]),
            Some(None) => self.say("It isn't at a safe point, so an interruption is waiting for it.", []),
            None => {}
        }
    }

    /// If a test or an event made `node` start its branch in this tick, says so and returns true.
    fn try_explain_opening(&mut self, node: &NodeRef, tick: usize) -> bool {
        let traits = self.trees.traits(node);
        match self.ticks.verdict(node, tick) {
            Some(Verdict::Tested(test)) if test.passed => {
                if traits.child_order == ChildOrder::ByValue {
                    self.say("{0} chose by {1}.", [link(node), code(test.expression)]);
                } else {
                    self.say("Its guard {0} was true at {1}.", [code(test.expression), self.tick_link(tick)]);
                }
                self.explain_values(&test);
                true
            }
            None if traits.gate == Some(GateTest::Event) => self.try_explain_firing(node, tick),
            _ => false,
        }
    }

    /// If the event that opened `gate` was fired in a remembered tick, says when and returns true.
    pub(super) fn try_explain_firing(&mut self, gate: &NodeRef, now: usize) -> bool {
        let Some(name) = self.trees.text_of_type(gate, &ParamType::Event) else { return false };
        let is_firing = |event: &Event| matches!(event, Event::Fired { event: fired, .. } if **fired == *name);
        let Some(tick) = (0..=now).rfind(|&tick| self.ticks.events(tick).iter().any(is_firing)) else { return false };
        self.say("The event {1} switched {0} on at {2}.", [link(gate), code(name), self.tick_link(tick)]);
        true
    }

    /// The node that jumped to `target` in this tick, if one did.
    fn jump_to(&self, target: &NodeRef, tick: usize) -> Option<NodeRef> {
        self.trees
            .jumps(&target.tree)
            .iter()
            .filter(|jump| *jump.target_id == *target.id)
            .map(|jump| in_same_tree(target, jump.from))
            .find(|from| self.ticks.test(from, tick).is_some_and(|test| test.passed))
    }

    /// Gives the nearest decision above `node` that led to it.
    fn explain_choice(&mut self, node: &NodeRef, now: usize) {
        for [parent_doc, child_doc] in self.trees.path(node).array_windows().rev() {
            let child = in_same_tree(node, child_doc);
            let Some(start) = self.ticks.last_tried(&child, now) else { return };
            if let Some(impulse) = self.jump_to(&child, start) {
                self.say("{0} was borrowed by the impulse {1}.", [link(&child), link(&impulse)]);
                self.try_explain_opening(&impulse, start);
                return;
            }
            if self.trees.traits_of_doc(parent_doc).child_order == ChildOrder::ByTransition {
                return self.explain_state_entry(&in_same_tree(node, parent_doc), &child, start);
            }
            if self.try_explain_opening(&in_same_tree(node, parent_doc), start) {
                return;
            }
            // Children that run together don't wait for each other.
            if self.trees.traits_of_doc(parent_doc).child_order == ChildOrder::Together {
                continue;
            }
            let earlier_siblings = parent_doc.children.iter().take_while(|sibling| sibling.id != child_doc.id);
            let previous = earlier_siblings
                .map(|sibling| in_same_tree(node, sibling))
                .filter(|sibling| self.ticks.was_ticked(sibling, start))
                .last();
            if let Some(previous) = previous {
                self.explain_start_after(&previous, start);
                return;
            }
        }
        if let Some(site) = self.ticks.mount_site(node, now) {
            self.explain_choice(&site, now);
        }
    }

    /// Says that a node started in this tick because its `previous` sibling ended.
    fn explain_start_after(&mut self, previous: &NodeRef, tick: usize) {
        let parts = [link(previous), self.tick_link(tick)];
        match self.ticks.status(previous, tick) {
            NodeStatus::Failure => {
                self.say("It got its turn at {1}, because {0} failed.", parts);
                self.explain_failure_further(previous, tick);
            }
            NodeStatus::Success => self.say("It got its turn at {1}, after {0} succeeded.", parts),
            _ => {}
        }
    }
}
