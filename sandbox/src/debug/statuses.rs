//! How each node stands at some point of a tick.

use std::collections::HashMap;
use std::sync::Arc;

use regraft::{Event, NodeRef, NodeStatus};

use crate::AgentTick;

/// How each node stands: what it last did in this tick, or Running if it goes on from an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statuses {
    /// By mount and tree, then by id.
    trees: HashMap<(Arc<str>, Arc<str>), ById>,
}

type ById = HashMap<Arc<str>, NodeStatus>;

impl Statuses {
    /// The statuses once the first `events` of `tick` have happened, or with none, at its end.
    pub fn new(before: Option<&AgentTick>, tick: &AgentTick, events: Option<usize>) -> Self {
        let mut statuses = Self::default();
        if events.is_some() {
            before.into_iter().for_each(|before| statuses.mark_running(before));
        }
        for event in tick.events.iter().take(events.unwrap_or(usize::MAX)) {
            match event {
                Event::Entered { node } => statuses.set(node, NodeStatus::Running),
                Event::Exited { node, status } => statuses.set(node, *status),
                // A node that its tags turn away is never entered.
                Event::Refused { node, .. } => statuses.set(node, NodeStatus::Failure),
                _ => {}
            }
        }
        if events.is_none() {
            statuses.mark_running(tick);
        }
        statuses
    }

    fn mark_running(&mut self, tick: &AgentTick) {
        for tree in &tick.view.trees {
            let nodes = self.trees.entry((tree.mount.clone(), tree.tree.clone())).or_default();
            nodes.extend(tree.running.iter().map(|id| (id.clone(), NodeStatus::Running)));
        }
    }

    fn set(&mut self, node: &NodeRef, status: NodeStatus) {
        self.trees.entry((node.mount.clone(), node.tree.clone())).or_default().insert(node.id.clone(), status);
    }

    /// One node's status.
    pub fn of(&self, node: &NodeRef) -> NodeStatus {
        self.in_tree(&node.mount, &node.tree).and_then(|nodes| nodes.get(&node.id)).copied().unwrap_or_default()
    }

    /// The statuses of one copy of a tree, by id. A node that isn't there is Ready.
    pub fn in_tree(&self, mount: &Arc<str>, tree: &Arc<str>) -> Option<&HashMap<Arc<str>, NodeStatus>> {
        self.trees.get(&(mount.clone(), tree.clone()))
    }

    /// The copy of `tree` that is most worth showing: one that runs, or else one that did something.
    pub fn liveliest(&self, tree: &str) -> Option<&Arc<str>> {
        let copies = self.trees.iter().filter(|((_, name), _)| **name == *tree);
        let life =
            |nodes: &HashMap<_, NodeStatus>| (nodes.values().any(|it| *it == NodeStatus::Running), !nodes.is_empty());
        copies.max_by_key(|((mount, _), nodes)| (life(nodes), std::cmp::Reverse(mount))).map(|((mount, _), _)| mount)
    }
}
