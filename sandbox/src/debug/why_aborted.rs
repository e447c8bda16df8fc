//! Answers why a node was aborted.

use regraft::{Event, LossCause, LossKind, NodeRef, NodeStatus, Refusal, Stage};
use regraft_formats::{ChildOrder, GateTest, Mounting};

use super::answer::{Answer, code, link};
use super::ticks::Verdict;
use super::trees::in_same_tree;

/// What the events around an abort tell of its cause.
struct AbortCause<'a> {
    /// The node that interrupted. None if the interruption came from outside the tree.
    interrupter: Option<&'a NodeRef>,
    /// The first swap or reload to be committed after the abort.
    commit: Option<&'a Event>,
}

impl<'a> AbortCause<'a> {
    fn find(node: &NodeRef, events: &'a [Event]) -> Self {
        let is_abort = |event: &Event| match event {
            Event::Exited { node: exited, status: NodeStatus::Aborted } => exited == node,
            _ => false,
        };
        let (before, after) = events.split_at(events.iter().rposition(is_abort).unwrap_or(0));
        let last_interruption = before.iter().rev().find_map(|event| match event {
            Event::Interrupted { by, .. } => Some(by.as_ref()),
            _ => None,
        });
        let commit = after.iter().find(|event| {
            matches!(event, Event::Swap { stage: Stage::Committed, .. } | Event::Reload { stage: Stage::Committed, .. })
        });
        Self { interrupter: last_interruption.flatten(), commit }
    }
}

impl Answer<'_> {
    pub(super) fn explain_abort(&mut self, node: &NodeRef, tick: usize) {
        if let Some(cause) = self.lost_by_save(node, tick) {
            match cause {
                LossCause::Displaced => {
                    self.say("{0} was aborted, because after a save it no longer runs beside the others.", [link(node)])
                }
                LossCause::Stopped => self.say(
                    "{0} was aborted, because a node above it that a save added or changed stopped it.",
                    [link(node)],
                ),
                _ => self.say("{0} was aborted, because a save removed it.", [link(node)]),
            }
            return self.explain_delay_of_abort(tick);
        }
        let AbortCause { interrupter, commit } = AbortCause::find(node, self.ticks.events(tick));
        let traits = interrupter.map(|by| self.trees.traits(by)).unwrap_or_default();
        match (interrupter, commit) {
            (_, Some(Event::Swap { slot, tree, .. })) if traits.mounts == Some(Mounting::Slot) => {
                let tree = tree.as_deref().unwrap_or("empty");
                let parts = [link(node), code(slot), code(tree)];
                self.say("{0} was aborted, because the slot {1} was swapped to {2}.", parts);
            }
            (_, Some(Event::Reload { tree, .. })) if interrupter.is_none() || traits.mounts.is_some() => {
                self.say("{0} was aborted, because {1} was saved with new logic.", [link(node), code(tree)]);
            }
            (None, _) => self.say("{0} was aborted from outside the tree.", [link(node)]),
            (Some(by), _) if traits.has_deadline => {
                self.say("{0} was aborted, because {1} ran out.", [link(node), link(by)]);
            }
            (Some(by), _) if traits.child_order == ChildOrder::Together => {
                self.say("{0} was aborted, because {1} had its result.", [link(node), link(by)]);
            }
            (Some(by), _) if traits.is_transition => {
                self.say("{0} was aborted, because {1} was taken.", [link(node), link(by)]);
                self.explain_trigger(by, tick);
            }
            (Some(by), _) if traits.child_order == ChildOrder::Picked => self.explain_abort_by_score(node, by, tick),
            (Some(by), _) => self.explain_abort_by_gate_or_branch(node, by, tick),
        }
        self.explain_delay_of_abort(tick);
    }

    fn explain_abort_by_score(&mut self, node: &NodeRef, selector: &NodeRef, tick: usize) {
        self.say("{0} was aborted, because {1} found a better child.", [link(node), link(selector)]);
        let children = self.trees.doc(selector).into_iter().flat_map(|doc| &doc.children);
        let ticked =
            children.map(|child| in_same_tree(selector, child)).filter(|child| self.ticks.was_ticked(child, tick));
        let (aborted, others): (Vec<_>, Vec<_>) =
            ticked.partition(|child| self.ticks.status(child, tick) == NodeStatus::Aborted);
        let chosen = others.iter().find(|child| !self.ticks.has_failed(child, tick)).or(others.first());
        if let Some((aborted, chosen)) = aborted.first().zip(chosen) {
            self.explain_scores(selector, aborted, chosen, tick);
        }
    }

    /// Why a save has ended the run of `node` that was aborted in this tick, if one has.
    fn lost_by_save(&self, node: &NodeRef, tick: usize) -> Option<LossCause> {
        let is_abort = |event: &&Event| matches!(event, Event::Exited { node: ended, status: NodeStatus::Aborted } if ended == node);
        let newest_first = (0..=tick).rev().flat_map(|tick| self.ticks.events(tick).iter().rev());
        let before_abort = newest_first.skip_while(|event| !is_abort(event));
        let mut in_this_run =
            before_abort.take_while(|event| !matches!(event, Event::Entered { node: entered } if entered == node));
        in_this_run.find_map(|event| match event {
            Event::Lost { loss } if loss.kind == LossKind::Action && loss.tree == node.tree && loss.name == node.id => {
                Some(loss.cause)
            }
            _ => None,
        })
    }

    /// Says since when the abort in this tick had been waiting for a safe point, if it had.
    fn explain_delay_of_abort(&mut self, tick: usize) {
        let is_wait = |event: &Event| matches!(event, Event::Waiting { .. });
        let waiting_ticks = (0..tick).rev().take_while(|&earlier| self.ticks.events(earlier).iter().any(is_wait));
        if let Some(since) = waiting_ticks.last() {
            self.say("The abort had waited for a safe point since {0}.", [self.tick_link(since)]);
        }
    }

    /// `node` was aborted `by` a gate above it that closed, or by an earlier branch that took over.
    fn explain_abort_by_gate_or_branch(&mut self, node: &NodeRef, by: &NodeRef, tick: usize) {
        let traits = self.trees.traits(by);
        let is_above = |outer: &NodeRef| self.ticks.status(outer, tick.saturating_sub(1)) == NodeStatus::Running;
        if traits.gate == Some(GateTest::Event) && is_above(by) {
            return self.say("{0} was aborted, because another firing started {1} again.", [link(node), link(by)]);
        }
        match self.ticks.verdict(by, tick) {
            Some(Verdict::Tested(test)) => {
                let parts = [link(node), link(by), code(test.expression)];
                if traits.child_order == ChildOrder::ByValue {
                    self.say("{0} was aborted by {1}, because {2} changed.", parts);
                } else if test.passed {
                    self.say("{0} was aborted by {1}, because {2} turned true.", parts);
                } else {
                    self.say("{0} was aborted by {1}, because {2} turned false.", parts);
                }
                self.explain_values(&test);
            }
            Some(Verdict::Refused(reason)) => {
                self.say("{0} was aborted.", [link(node)]);
                self.explain_refusal(by, reason, tick);
            }
            Some(Verdict::Forced) | None => {
                self.say("{0} was aborted by {1}, which comes before it.", [link(node), link(by)]);
                if self.ticks.has_failed(by, tick) {
                    self.explain_failure(by, tick);
                } else if traits.gate == Some(GateTest::Event) {
                    self.try_explain_firing(by, tick);
                } else if self.was_last_refused_for_tags(by, tick) {
                    self.say("The NPC's tags have come to match those of {0}.", [link(by)]);
                }
            }
        }
    }

    /// Whether `node` was refused because of its tags, the last time that it was tried before this tick.
    fn was_last_refused_for_tags(&self, node: &NodeRef, tick: usize) -> bool {
        let last_try = tick.checked_sub(1).and_then(|previous| self.ticks.last_tried(node, previous));
        let verdict = last_try.and_then(|tried| self.ticks.verdict(node, tried));
        matches!(verdict, Some(Verdict::Refused(Refusal::MissingTag(_) | Refusal::ForbiddenTag(_))))
    }
}
