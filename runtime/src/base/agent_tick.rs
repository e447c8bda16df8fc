//! What one agent did in one tick.

use regraft_terms::Status;
use serde::{Deserialize, Serialize};

use super::{AgentView, Event, NodeRef, NodeStatus, Value};

/// One tick of one agent: all that the debugger ever reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentTick {
    /// Counted from 1.
    pub number: u64,
    /// Its root's status. There is none before the first tick.
    pub status: Option<Status>,
    /// What happened, in order, from the end of the last tick to the end of this one.
    pub events: Vec<Event>,
    /// How it stood afterwards.
    pub view: AgentView,
}

impl AgentTick {
    /// Every call to a game node and every abort of one, in order.
    pub fn leaves(&self) -> impl Iterator<Item = (&str, NodeStatus)> {
        self.events.iter().filter_map(|event| match event {
            Event::Called { kind, status, .. } => Some((&**kind, *status)),
            _ => None,
        })
    }

    /// [`Self::leaves`] as expectations write them, such as `open: failure`. Services are left out: they run at
    /// an interval of their own, which would give every tick an entry of its own.
    pub fn did(&self) -> Vec<String> {
        let describe = |event: &Event| match event {
            Event::Called { kind, status, .. } => Some(format!("{kind}: {}", format!("{status:?}").to_lowercase())),
            _ => None,
        };
        self.events_without_services().filter_map(describe).collect()
    }

    /// The events, less the calls to services. Only a service is called, succeeds, and doesn't end there.
    pub fn events_without_services(&self) -> impl Iterator<Item = &Event> {
        let is_service = |index: usize| {
            let Event::Called { node, status: NodeStatus::Success, .. } = &self.events[index] else { return false };
            let next_step = self.events[index + 1..].iter().find(|event| is_step(event).is_some());
            !matches!(next_step, Some(Event::Exited { node: ended, .. }) if ended == node)
        };
        (0..self.events.len()).filter(move |&index| !is_service(index)).map(|index| &self.events[index])
    }

    /// An actor key's value, or else a group or a world key's.
    pub fn key(&self, name: &str) -> Option<&Value> {
        let mut keys = self.view.actor.iter().chain(self.view.group_keys()).chain(&self.view.world);
        keys.find(|(key, _)| **key == *name).map(|(_, value)| value)
    }
}

/// Whether stepping node by node stops at this event, and at which node.
pub fn is_step(event: &Event) -> Option<&NodeRef> {
    match event {
        Event::Entered { node } | Event::Exited { node, .. } | Event::Refused { node, .. } => Some(node),
        Event::Called { node, status: NodeStatus::Running, .. } => Some(node),
        _ => None,
    }
}
