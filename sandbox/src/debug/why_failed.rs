//! Answers why a node failed, and puts a node's own verdict into words.

use regraft::{NodeRef, NodeStatus, Refusal};
use regraft_formats::{ChildOrder, Mounting, ParamType};

use super::Part;
use super::answer::{Answer, code, link, seconds};
use super::ticks::{Test, Verdict};
use super::trees::in_same_tree;

impl Answer<'_> {
    pub(super) fn explain_failure(&mut self, node: &NodeRef, tick: usize) {
        if self.is_long_enough() || self.try_explain_verdict(node, None, tick) {
            return;
        }
        if let Some(reason) = self.ticks.failure_reason(node, tick) {
            return self.say("{0} failed: {1}.", [link(node), Part::Text(reason.trim_end_matches('.').to_owned())]);
        }
        if self.try_explain_machine_end(node, tick) {
            return;
        }
        let Some(mut cause) = self.last_to_end_below(node, tick) else {
            if self.trees.traits(node).mounts == Some(Mounting::Slot) {
                self.say("{0} failed, because nothing is mounted in it.", [link(node)]);
            } else {
                self.say("{0} ran, and failed.", [link(node)]);
            }
            return;
        };
        let children = self.enabled_children(node);
        if children.len() > 1 && children.iter().all(|child| self.ticks.has_failed(child, tick)) {
            self.say("{0} failed, because every one of its children did.", [link(node)]);
            for child in &children {
                self.explain_failure(child, tick);
            }
            return;
        }
        // A parallel or a reactive node aborts its other children after the one that decided it.
        if self.ticks.status(&cause, tick) == NodeStatus::Aborted
            && let Some(failed) = children.iter().find(|child| self.ticks.has_failed(child, tick))
        {
            cause = failed.clone();
        }
        match self.ticks.status(&cause, tick) {
            NodeStatus::Failure => {
                self.say("{0} failed, because {1} did.", [link(node), link(&cause)]);
                self.explain_failure_further(&cause, tick);
            }
            NodeStatus::Aborted => self.explain_abort(&cause, tick),
            _ => self.say("{0} failed after {1} succeeded.", [link(node), link(&cause)]),
        }
    }

    /// For a node that is already said to have failed: adds the cause, if one is known.
    pub(super) fn explain_failure_further(&mut self, node: &NodeRef, tick: usize) {
        let has_reason = self.ticks.verdict(node, tick).is_some() || self.ticks.failure_reason(node, tick).is_some();
        if has_reason || self.last_to_end_below(node, tick).is_some() {
            self.explain_failure(node, tick);
        }
    }

    fn enabled_children(&self, node: &NodeRef) -> Vec<NodeRef> {
        let Some(doc) = self.trees.doc(node) else { return Vec::new() };
        doc.children.iter().filter(|child| !child.disabled).map(|child| in_same_tree(node, child)).collect()
    }

    /// The last node to end directly below `node`: a child, the target of its jump, or the root of its mounted tree.
    fn last_to_end_below(&self, node: &NodeRef, tick: usize) -> Option<NodeRef> {
        let doc = self.trees.doc(node)?;
        let jump_target = self.trees.description(doc).and_then(|description| description.jump_target(doc));
        let is_directly_below = |other: &NodeRef| {
            if other.mount == node.mount {
                doc.children.iter().any(|child| *child.id == *other.id) || jump_target == Some(&other.id)
            } else {
                self.ticks.mount_site(other, tick).as_ref() == Some(node) && self.trees.path(other).len() == 1
            }
        };
        self.ticks.last_to_end(tick, is_directly_below).cloned()
    }

    /// If `node`'s own verdict decided its result, says so and returns true.
    ///
    /// With `untried`, a node below it, the verdict is worded as the reason that this didn't run.
    pub(super) fn try_explain_verdict(&mut self, node: &NodeRef, untried: Option<&NodeRef>, tick: usize) -> bool {
        let has_failed = self.ticks.has_failed(node, tick);
        match self.ticks.verdict(node, tick) {
            Some(Verdict::Forced) => self.say("{0} was forced to give its result.", [link(node)]),
            // A node that passed its test and failed anyway was decided by its child.
            Some(Verdict::Tested(test)) if test.passed != has_failed => self.explain_test(&test, untried),
            Some(Verdict::Refused(reason)) if has_failed || *reason == Refusal::EmptyList => {
                self.say_untried(untried);
                self.explain_refusal(node, reason, tick);
            }
            _ => return false,
        }
        true
    }

    fn say_untried(&mut self, untried: Option<&NodeRef>) {
        if let Some(untried) = untried {
            self.say("{0} wasn't tried.", [link(untried)]);
        }
    }

    fn explain_test(&mut self, test: &Test, untried: Option<&NodeRef>) {
        let parts = [link(test.node), code(test.expression)];
        if self.trees.traits(test.node).child_order == ChildOrder::ByValue {
            self.say_untried(untried);
            if test.passed {
                self.say("{0} chose by {1}.", parts);
            } else {
                self.say("{0} has no case for {1}.", parts);
            }
        } else if test.passed {
            self.say("{0} succeeded: {1} was true.", parts);
        } else if let Some(untried) = untried {
            self.say("{0} wasn't tried: its guard {1} was false.", [link(untried), code(test.expression)]);
        } else {
            self.say("{0} failed: {1} was false.", parts);
        }
        self.explain_values(test);
    }

    pub(super) fn explain_refusal(&mut self, node: &NodeRef, reason: &Refusal, tick: usize) {
        if let Refusal::NoToken(token) = reason {
            return self.explain_lack_of_token(node, token, tick);
        }
        let list = code(self.trees.text_of_type(node, &ParamType::ListKey).unwrap_or_default());
        let description = self.trees.doc(node).and_then(|doc| self.trees.description(doc));
        let adds_item = description.is_some_and(|kind| kind.param_of_type(&ParamType::Expression).is_some());
        let node = link(node);
        match reason {
            Refusal::MissingTag(tag) => self.say("{0} needs the tag {1}, which the NPC lacks.", [node, code(tag)]),
            Refusal::ForbiddenTag(tag) => self.say("{0} forbids the tag {1}, which the NPC has.", [node, code(tag)]),
            Refusal::CoolingDown(left_then) => {
                let left =
                    left_then - (self.ticks.get(self.ticks.0.len() - 1).view.clock - self.ticks.get(tick).view.clock);
                if left > 0.0 {
                    self.say("{0} has {1} s left to wait.", [node, seconds(left)]);
                } else {
                    self.say("{0} was cooling down at {1}, and is ready now.", [node, self.tick_link(tick)]);
                }
            }
            Refusal::EmptyList => self.say("{0} did nothing, because its list was empty.", [node]),
            Refusal::NotItsTurn => {
                self.say("{0} is waiting for its turn: one member takes from the group's list in each frame.", [node]);
            }
            Refusal::UsedUp => self.say("{0} has been used up.", [node]),
            Refusal::Chance => self.say("{0} rolled the dice, and lost.", [node]),
            Refusal::NoStimulus => self.say("{0} is off: its event hasn't fired lately.", [node]),
            _ if adds_item => self.say("{0} failed: {1} was full.", [node, list]),
            _ => self.say("{0} failed: {1} was empty.", [node, list]),
        }
    }
}
