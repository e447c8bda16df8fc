//! How each node stands at some point of a tick.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use regraft::{Event, NodeRef, NodeStatus};

use crate::AgentTick;

/// How each node stands: what it last did in this tick, or Running if it goes on from an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statuses {
    trees: HashMap<MountedTree, StatusById>,
}

/// One copy of a tree in an agent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct MountedTree {
    mount: Arc<str>,
    tree: Arc<str>,
}

type StatusById = HashMap<Arc<str>, NodeStatus>;

impl Statuses {
    /// The statuses once the first `events` of `tick` have happened, or with none, at its end. `before` is
    /// the previous tick.
    pub fn new(before: Option<&AgentTick>, tick: &AgentTick, events: Option<usize>) -> Self {
        let mut statuses = Self::default();
        if events.is_some()
            && let Some(before) = before
        {
            statuses.mark_running(before);
        }
        for event in tick.events.iter().take(events.unwrap_or(usize::MAX)) {
            match event {
                Event::Entered { node } => statuses.set(node, NodeStatus::Running),
                Event::Exited { node, status } => statuses.set(node, *status),
                // A node that is refused for its tags is never entered.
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
            let nodes = self.in_tree_mut(&tree.mount, &tree.tree);
            nodes.extend(tree.running.iter().map(|id| (id.clone(), NodeStatus::Running)));
        }
    }

    fn set(&mut self, node: &NodeRef, status: NodeStatus) {
        self.in_tree_mut(&node.mount, &node.tree).insert(node.id.clone(), status);
    }

    fn in_tree_mut(&mut self, mount: &Arc<str>, tree: &Arc<str>) -> &mut StatusById {
        self.trees.entry(MountedTree { mount: mount.clone(), tree: tree.clone() }).or_default()
    }

    /// One node's status.
    pub fn of(&self, node: &NodeRef) -> NodeStatus {
        self.in_tree(&node.mount, &node.tree).and_then(|nodes| nodes.get(&node.id)).copied().unwrap_or_default()
    }

    /// The statuses of one copy of a tree, by id. A node that isn't there is Ready.
    pub fn in_tree(&self, mount: &Arc<str>, tree: &Arc<str>) -> Option<&HashMap<Arc<str>, NodeStatus>> {
        self.trees.get(&MountedTree { mount: mount.clone(), tree: tree.clone() })
    }

    /// The mount of the copy of `tree` that is most worth showing: one that runs, or else one that did something.
    pub fn most_active_mount(&self, tree: &str) -> Option<&Arc<str>> {
        let copies = self.trees.iter().filter(|(copy, _)| *copy.tree == *tree);
        let (best, _) = copies.max_by_key(|&(copy, nodes)| {
            let is_running = nodes.values().any(|status| *status == NodeStatus::Running);
            let did_something = !nodes.is_empty();
            // A tie goes to the first mount in alphabetical order.
            (is_running, did_something, Reverse(&copy.mount))
        })?;
        Some(&best.mount)
    }
}
