//! Looks up what a node did in an agent's remembered ticks.

use std::sync::Arc;

use regraft::{Event, NodeRef, NodeStatus, Refusal, Value};

use crate::AgentTick;

/// An agent's remembered ticks, oldest first. Each `tick` below is an index into them, not a tick's number.
#[derive(Clone, Copy)]
pub(super) struct Ticks<'a>(pub &'a [&'a AgentTick]);

/// A node's own reason for its result, as opposed to a result that came from its children.
pub(super) enum Verdict<'a> {
    Tested(Test<'a>),
    /// It didn't let its branch start, as a cooldown doesn't while it is cooling down.
    Refused(&'a Refusal),
    /// The designer forced its result.
    Forced,
}

/// One evaluation of a node's expression.
pub(super) struct Test<'a> {
    pub node: &'a NodeRef,
    pub expression: &'a str,
    pub passed: bool,
    /// The keys that it read, with their values.
    pub reads: &'a [(Arc<str>, Value)],
    pub tick: usize,
    /// Its index among that tick's events.
    pub event_index: usize,
}

impl<'a> Ticks<'a> {
    pub fn get(self, tick: usize) -> &'a AgentTick {
        self.0[tick]
    }

    pub fn events(self, tick: usize) -> &'a [Event] {
        &self.0[tick].events
    }

    /// A node's status at the end of a tick. Same as [`Statuses`](super::Statuses), but for one node only.
    pub fn status(self, node: &NodeRef, tick: usize) -> NodeStatus {
        let mut trees = self.get(tick).view.trees.iter();
        if trees.any(|tree| tree.mount == node.mount && tree.tree == node.tree && tree.running.contains(&node.id)) {
            return NodeStatus::Running;
        }
        let last = self.events(tick).iter().rev().find_map(|event| match event {
            Event::Exited { node: exited, status } if exited == node => Some(*status),
            Event::Refused { node: refused, .. } if refused == node => Some(NodeStatus::Failure),
            _ => None,
        });
        last.unwrap_or_default()
    }

    /// Whether `node` ran in a tick, or at least was refused.
    pub fn was_ticked(self, node: &NodeRef, tick: usize) -> bool {
        self.status(node, tick) != NodeStatus::Ready
    }

    pub fn has_failed(self, node: &NodeRef, tick: usize) -> bool {
        self.status(node, tick) == NodeStatus::Failure
    }

    /// The action that an interruption waited for in a tick, because it wasn't at a safe point.
    pub fn action_waited_for(self, tick: usize) -> Option<&'a NodeRef> {
        self.events(tick).iter().find_map(|event| match event {
            Event::Waiting { action, .. } => Some(action),
            _ => None,
        })
    }

    /// The slot or subtree call that `node`'s tree is mounted in. The main tree has none.
    pub fn mount_site(self, node: &NodeRef, tick: usize) -> Option<NodeRef> {
        let (outer_mount, site_id) = node.mount.rsplit_once('/').unwrap_or(("", &node.mount));
        if site_id.is_empty() {
            return None;
        }
        // A tree that was swapped out in this tick is still in the previous tick's view.
        let recent = &self.0[tick.saturating_sub(1)..=tick];
        let outer = recent.iter().rev().flat_map(|tick| &tick.view.trees).find(|tree| *tree.mount == *outer_mount)?;
        Some(NodeRef { tree: outer.tree.clone(), mount: outer.mount.clone(), id: site_id.into() })
    }

    /// Of the nodes that `is_wanted` accepts, the last to end or to be refused in a tick.
    pub fn last_to_end(self, tick: usize, is_wanted: impl Fn(&NodeRef) -> bool) -> Option<&'a NodeRef> {
        self.events(tick).iter().rev().find_map(|event| match event {
            Event::Exited { status: NodeStatus::Ready, .. } => None,
            Event::Exited { node, .. } | Event::Refused { node, .. } if is_wanted(node) => Some(node),
            _ => None,
        })
    }

    /// The last tick up to `now` in which `node` started or was refused.
    pub fn last_tried(self, node: &NodeRef, now: usize) -> Option<usize> {
        let is_try = |event: &Event| match event {
            Event::Entered { node: tried } | Event::Refused { node: tried, .. } => tried == node,
            _ => false,
        };
        (0..=now).rfind(|&tick| self.events(tick).iter().any(is_try))
    }

    pub fn last_entered(self, node: &NodeRef, now: usize) -> Option<usize> {
        let is_entry = |event: &Event| matches!(event, Event::Entered { node: entered } if entered == node);
        (0..=now).rfind(|&tick| self.events(tick).iter().any(is_entry))
    }

    /// As [`Self::last_entered`], also if an edit has since given the running node another id or file.
    pub fn running_since(self, node: &NodeRef, now: usize) -> Option<usize> {
        let tick = self.last_entered(node, now)?;
        let former = self.events(tick).array_windows().rev().find_map(|pair| match pair {
            [Event::Exited { node: old, status: NodeStatus::Ready }, Event::Entered { node: new }] if new == node => {
                Some(old)
            }
            _ => None,
        });
        match former {
            Some(old) => self.running_since(old, tick.checked_sub(1)?),
            None => Some(tick),
        }
    }

    /// The last verdict of `node` in a tick.
    pub fn verdict(self, node: &NodeRef, tick: usize) -> Option<Verdict<'a>> {
        self.events(tick).iter().enumerate().rev().find_map(|(event_index, event)| match event {
            Event::Tested { node: tested, expression, passed, reads } if tested == node => {
                Some(Verdict::Tested(Test { node: tested, expression, passed: *passed, reads, tick, event_index }))
            }
            Event::Refused { node: refused, reason } if refused == node => Some(Verdict::Refused(reason)),
            Event::Forced { node: forced } if forced == node => Some(Verdict::Forced),
            _ => None,
        })
    }

    /// The reason that the game gave for the last failure of `node` in a tick.
    pub fn failure_reason(self, node: &NodeRef, tick: usize) -> Option<&'a str> {
        let newest_first = self.events(tick).iter().rev();
        let mut in_last_run =
            newest_first.take_while(|event| !matches!(event, Event::Entered { node: one } if one == node));
        in_last_run.find_map(|event| match event {
            Event::FailureReason { node: failed, reason } if failed == node => Some(reason.as_str()),
            _ => None,
        })
    }

    /// The last verdict of `node` in a tick, if that was a test.
    pub fn test(self, node: &NodeRef, tick: usize) -> Option<Test<'a>> {
        match self.verdict(node, tick)? {
            Verdict::Tested(test) => Some(test),
            Verdict::Refused(_) | Verdict::Forced => None,
        }
    }
}
