//! Answers why a node did what it did. This file has the nodes that ran; its neighbours have the rest.

use regraft::{Checker, Event, NodeRef, NodeStatus, Refusal, Value};

use super::answer::{Answer, beside, code, link};
use super::{Part, Sentence};
use crate::AgentTick;

/// Why `node` did what it did in the last tick of `past`.
pub fn why(past: &[&AgentTick], project: &Checker, node: &NodeRef) -> Vec<Sentence> {
    let mut answer = Answer::new(past, project.sources());
    match past.len().checked_sub(1).filter(|&now| past[now].status.is_some()) {
        Some(now) => answer.explain(node, now),
        None => answer.say("Nothing has run yet.", []),
    }
    answer.sentences
}

impl Answer<'_> {
    pub(super) fn explain(&mut self, node: &NodeRef, at: usize) {
        if self.is_long_enough() {
            return;
        }
        match self.status(node, at) {
            NodeStatus::Aborted => self.aborted(node, at),
            NodeStatus::Failure => self.failed(node, at),
            NodeStatus::Ready => self.not_run(node, at),
            NodeStatus::Success => {
                if !self.own_reason(node, None, at) {
                    self.say("{0} ran, and succeeded.", [link(node)]);
                }
                self.chosen(node, at);
            }
            NodeStatus::Running => self.running(node, at),
        }
    }

    fn running(&mut self, node: &NodeRef, at: usize) {
        let start = self.last_tried(node, at);
        match start {
            Some(start) => self.say("{0} has been running since {1}.", [link(node), self.tick(start)]),
            None => self.say("{0} is running.", [link(node)]),
        }
        self.holds_up(node, at);
        if let ("wait_until", Some((index, Event::Tested { expression, reads, .. }))) =
            (self.kind(node), self.last_word(node, at))
        {
            self.say("It is waiting for {0} to be true.", [code(expression)]);
            self.origins(node, reads, at, index);
        } else if !start.is_some_and(|start| self.let_in(node, start)) {
            self.chosen(node, at);
        }
    }

    fn holds_up(&mut self, node: &NodeRef, at: usize) {
        let waiting = self.past[at].events.iter().find_map(|event| match event {
            Event::Waiting { action, by } if action == node => Some(by),
            _ => None,
        });
        match waiting {
            Some(Some(by)) => self.say("It isn't at a safe point, so {0} is waiting to interrupt it.", [link(by)]),
            Some(None) => self.say("It isn't at a safe point, so an interruption is waiting for it.", []),
            None => {}
        }
    }

    /// If `gate` is a node that let its branch start in this tick, says on what grounds.
    fn let_in(&mut self, gate: &NodeRef, at: usize) -> bool {
        match (self.last_word(gate, at), self.kind(gate)) {
            (Some((index, Event::Tested { expression, passed: true, reads, .. })), kind) => {
                if kind == "switch" {
                    self.say("{0} chose by {1}.", [link(gate), code(expression)]);
                } else {
                    self.say("Its guard {0} was true at {1}.", [code(expression), self.tick(at)]);
                }
                self.origins(gate, reads, at, index);
                true
            }
            (None, "stimulus") => self.switched_on(gate, at),
            _ => false,
        }
    }

    /// Says which firing of its event a stimulus answered, if that is remembered.
    pub(super) fn switched_on(&mut self, stimulus: &NodeRef, now: usize) -> bool {
        let Some(name) = self.doc(stimulus).and_then(|doc| doc.text_arg("event")) else { return false };
        let is_firing = |it: &Event| matches!(it, Event::Fired { event, .. } if **event == *name);
        let Some(at) = (0..=now).rev().find(|&at| self.past[at].events.iter().any(is_firing)) else { return false };
        self.say("The event {1} switched {0} on at {2}.", [link(stimulus), code(name), self.tick(at)]);
        true
    }

    /// The impulse that ran `target` in this tick, if one did.
    fn impulse_to(&self, target: &NodeRef, at: usize) -> Option<NodeRef> {
        let impulses = self.impulses(&target.tree).into_iter().filter(|it| it.text_arg("target") == Some(&target.id));
        let has_passed = |it: &NodeRef| matches!(self.last_word(it, at), Some((_, Event::Tested { passed: true, .. })));
        impulses.map(|impulse| beside(target, impulse)).find(has_passed)
    }

    /// The nearest decision above `node` that led to it.
    fn chosen(&mut self, node: &NodeRef, now: usize) {
        for pair in self.path(node).windows(2).rev() {
            let (parent, child) = (beside(node, pair[0]), beside(node, pair[1]));
            let Some(at) = self.last_tried(&child, now) else { return };
            if let Some(impulse) = self.impulse_to(&child, at) {
                self.say("{0} was borrowed by the impulse {1}.", [link(&child), link(&impulse)]);
                self.let_in(&impulse, at);
                return;
            }
            if self.let_in(&parent, at) {
                return;
            }
            // A parallel's children don't take turns.
            if matches!(pair[0].kind.as_str(), "parallel" | "main_and_background") {
                continue;
            }
            let earlier = pair[0].children.iter().take_while(|it| it.id != pair[1].id).map(|it| beside(node, it));
            let Some(previous) = earlier.filter(|it| self.status(it, at) != NodeStatus::Ready).last() else { continue };
            return match self.status(&previous, at) {
                NodeStatus::Failure => {
                    self.say("It got its turn at {1}, because {0} failed.", [link(&previous), self.tick(at)]);
                    if self.has_more_to_say(&previous, at) {
                        self.failed(&previous, at);
                    }
                }
                NodeStatus::Success => {
                    self.say("It got its turn at {1}, after {0} succeeded.", [link(&previous), self.tick(at)])
                }
                _ => {}
            };
        }
        if let Some(site) = self.site(node, now) {
            self.chosen(&site, now);
        }
    }

    /// Gives the test or refusal that decided `node`, as the reason that `untried` below it didn't run, if any.
    pub(super) fn own_reason(&mut self, node: &NodeRef, untried: Option<&NodeRef>, at: usize) -> bool {
        let has_failed = self.status(node, at) == NodeStatus::Failure;
        match (self.last_word(node, at), untried) {
            (Some((_, Event::Forced { .. })), _) => self.say("{0} was forced to give its result.", [link(node)]),
            (Some((index, Event::Tested { expression, passed, reads, .. })), _) if *passed != has_failed => {
                let expression = code(expression);
                let is_switch = self.kind(node) == "switch";
                if let (true, Some(untried)) = (is_switch, untried) {
                    self.say("{0} wasn't tried.", [link(untried)]);
                }
                match untried {
                    _ if is_switch && *passed => self.say("{0} chose by {1}.", [link(node), expression]),
                    _ if is_switch => self.say("{0} has no case for {1}.", [link(node), expression]),
                    _ if *passed => self.say("{0} succeeded: {1} was true.", [link(node), expression]),
                    Some(untried) => {
                        self.say("{0} wasn't tried: its guard {1} was false.", [link(untried), expression])
                    }
                    None => self.say("{0} failed: {1} was false.", [link(node), expression]),
                }
                self.origins(node, reads, at, index);
            }
            (Some((_, Event::Refused { reason, .. })), _) if has_failed => {
                untried.into_iter().for_each(|untried| self.say("{0} wasn't tried.", [link(untried)]));
                self.refused(node, reason);
            }
            _ => return false,
        }
        true
    }

    pub(super) fn refused(&mut self, node: &NodeRef, reason: &Refusal) {
        let node = link(node);
        match reason {
            Refusal::MissingTag(tag) => self.say("{0} needs the tag {1}, which the NPC lacks.", [node, code(tag)]),
            Refusal::ForbiddenTag(tag) => self.say("{0} forbids the tag {1}, which the NPC has.", [node, code(tag)]),
            Refusal::CoolingDown(left) => self
                .say("{0} has {1} s left to wait.", [node, Part::Value(Value::Float((left * 100.0).ceil() / 100.0))]),
            Refusal::UsedUp => self.say("{0} has been used up.", [node]),
            Refusal::Chance => self.say("{0} rolled the dice, and lost.", [node]),
            Refusal::NoStimulus => self.say("{0} is off: its event hasn't fired lately.", [node]),
            _ => self.say("{0} failed: its list was empty, or full.", [node]),
        }
    }

    /// Whether there is more to a node's failure than that it failed.
    pub(super) fn has_more_to_say(&self, node: &NodeRef, at: usize) -> bool {
        self.last_word(node, at).is_some() || self.last_inside(node, at).is_some()
    }

    /// The last node to end directly below `node`: a child, an impulse's target, or the root of its inner tree.
    fn last_inside(&self, node: &NodeRef, at: usize) -> Option<NodeRef> {
        let doc = self.doc(node)?;
        let target = doc.text_arg("target").filter(|_| doc.kind == "impulse");
        let is_inside = |other: &NodeRef| match other.mount == node.mount {
            true => doc.children.iter().any(|child| *child.id == *other.id) || target == Some(&other.id),
            false => self.site(other, at).as_ref() == Some(node) && self.path(other).len() == 1,
        };
        self.last_ended(at, is_inside).cloned()
    }

    pub(super) fn failed(&mut self, node: &NodeRef, at: usize) {
        if self.is_long_enough() || self.own_reason(node, None, at) {
            return;
        }
        let children = self.doc(node).into_iter().flat_map(|doc| &doc.children).filter(|child| !child.disabled);
        let children: Vec<_> = children.map(|child| beside(node, child)).collect();
        let Some(inside) = self.last_inside(node, at) else {
            return match self.kind(node) {
                "slot" => self.say("{0} failed, because nothing is mounted in it.", [link(node)]),
                _ => self.say("{0} ran, and failed.", [link(node)]),
            };
        };
        // A parallel or a reactive node aborts its other children after the one that decided it.
        let has_failed = |child: &&NodeRef| self.status(child, at) == NodeStatus::Failure;
        let decider = children.iter().find(has_failed).filter(|_| self.status(&inside, at) == NodeStatus::Aborted);
        let inside = decider.cloned().unwrap_or(inside);
        match self.status(&inside, at) {
            _ if children.len() > 1 && children.iter().all(|it| self.status(it, at) == NodeStatus::Failure) => {
                self.say("{0} failed, because every one of its children did.", [link(node)]);
                children.iter().for_each(|child| self.failed(child, at));
            }
            NodeStatus::Failure => {
                self.say("{0} failed, because {1} did.", [link(node), link(&inside)]);
                if self.has_more_to_say(&inside, at) {
                    self.failed(&inside, at);
                }
            }
            NodeStatus::Aborted => self.aborted(&inside, at),
            _ => self.say("{0} failed after {1} succeeded.", [link(node), link(&inside)]),
        }
    }
}
