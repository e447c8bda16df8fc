//! Answers why a node was aborted.

use regraft::{Event, NodeRef, NodeStatus, Refusal, Stage};

use super::answer::{Answer, code, link};

impl Answer<'_> {
    pub(super) fn aborted(&mut self, node: &NodeRef, at: usize) {
        let events = &self.past[at].events;
        let end = events
            .iter()
            .rposition(|it| matches!(it, Event::Exited { node: it, status: NodeStatus::Aborted } if it == node));
        let (before, after) = events.split_at(end.unwrap_or(0));
        let by = before
            .iter()
            .rev()
            .find_map(|it| if let Event::Interrupted { by, .. } = it { Some(by.as_ref()) } else { None });
        let commit = after.iter().find(|it| {
            matches!(it, Event::Swap { stage: Stage::Committed, .. } | Event::Reload { stage: Stage::Committed, .. })
        });
        let kind = by.flatten().map(|by| self.kind(by));
        match (by.flatten(), kind, commit) {
            (_, Some("slot"), Some(Event::Swap { slot, tree, .. })) => {
                let (slot, tree) = (code(slot), code(tree.as_deref().unwrap_or("empty")));
                self.say("{0} was aborted, because the slot {1} was swapped to {2}.", [link(node), slot, tree]);
            }
            (_, None | Some("slot" | "subtree"), Some(Event::Reload { tree, .. })) => {
                self.say("{0} was aborted, because {1} was saved with new logic.", [link(node), code(tree)]);
            }
            (None, ..) => self.say("{0} was aborted from outside the tree.", [link(node)]),
            (Some(by), Some("timeout"), _) => self.say("{0} was aborted, because {1} ran out.", [link(node), link(by)]),
            (Some(by), Some("parallel" | "main_and_background"), _) => {
                self.say("{0} was aborted, because {1} had its result.", [link(node), link(by)]);
            }
            (Some(by), ..) => self.displaced(node, by, at),
        }
        let is_wait = |event: &Event| matches!(event, Event::Waiting { .. });
        if let Some(since) = (0..at).rev().take_while(|&earlier| self.past[earlier].events.iter().any(is_wait)).last() {
            self.say("The abort had waited for a safe point since {0}.", [self.tick(since)]);
        }
    }

    /// `node` was aborted `by` a gate above it that shut, or by an earlier branch.
    fn displaced(&mut self, node: &NodeRef, by: &NodeRef, at: usize) {
        match self.last_word(by, at) {
            Some((index, Event::Tested { expression, passed, reads, .. })) => {
                let parts = [link(node), link(by), code(expression)];
                let is_switch = self.kind(by) == "switch";
                match passed {
                    _ if is_switch => self.say("{0} was aborted by {1}, because {2} changed.", parts),
                    true => self.say("{0} was aborted by {1}, because {2} turned true.", parts),
                    false => self.say("{0} was aborted by {1}, because {2} turned false.", parts),
                }
                self.origins(by, reads, at, index);
            }
            Some((_, Event::Refused { reason, .. })) => {
                self.say("{0} was aborted.", [link(node)]);
                self.refused(by, reason);
            }
            _ => {
                self.say("{0} was aborted by {1}, which comes before it.", [link(node), link(by)]);
                if self.status(by, at) == NodeStatus::Failure {
                    self.failed(by, at);
                } else if self.kind(by) == "stimulus" {
                    self.switched_on(by, at);
                } else if self.has_come_to_match(by, at) {
                    self.say("The NPC's tags have come to match those of {0}.", [link(by)]);
                }
            }
        }
    }

    /// Whether `node` has tags, and was turned away for them the last time before this tick.
    fn has_come_to_match(&self, node: &NodeRef, at: usize) -> bool {
        let last_try = at.checked_sub(1).and_then(|before| self.last_word(node, self.last_tried(node, before)?));
        matches!(last_try, Some((_, Event::Refused { reason: Refusal::MissingTag(_) | Refusal::ForbiddenTag(_), .. })))
    }
}
