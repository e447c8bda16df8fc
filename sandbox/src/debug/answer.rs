//! An answer being put together, and the look-ups in the past that every kind of answer needs.

use regraft::{Event, NodeRef, NodeStatus};
use regraft_formats::{Node, Sources};

use super::{Part, Sentence};
use crate::AgentTick;

/// How many "because"s an answer follows.
const MAX_SENTENCES: usize = 12;

/// A tick is given to its methods as an index into `past`.
pub(super) struct Answer<'a> {
    pub past: &'a [&'a AgentTick],
    pub sources: &'a Sources,
    pub sentences: Vec<Sentence>,
}

pub(super) fn link(node: &NodeRef) -> Part {
    Part::Node(node.clone())
}

pub(super) fn code(text: &str) -> Part {
    Part::Code(text.to_owned())
}

/// `other`, in the same copy of the tree as `node`.
pub(super) fn beside(node: &NodeRef, other: &Node) -> NodeRef {
    NodeRef { id: other.id.as_str().into(), ..node.clone() }
}

/// The nodes from the root down to the one with this `id`.
fn path_to<'a>(root: &'a Node, id: &str) -> Option<Vec<&'a Node>> {
    let mut path =
        if root.id == id { Vec::new() } else { root.children.iter().find_map(|child| path_to(child, id))? };
    path.insert(0, root);
    Some(path)
}

impl<'a> Answer<'a> {
    pub fn say<const N: usize>(&mut self, text: &'static str, parts: [Part; N]) {
        self.sentences.push(Sentence { text, parts: parts.into() });
    }

    pub fn is_long_enough(&self) -> bool {
        self.sentences.len() >= MAX_SENTENCES
    }

    pub fn tick(&self, at: usize) -> Part {
        Part::Tick(self.past[at].number)
    }

    /// As [`Statuses`](super::Statuses) has it at the end of a tick, without working out every other node's.
    pub fn status(&self, node: &NodeRef, at: usize) -> NodeStatus {
        let AgentTick { view, events, .. } = self.past[at];
        if view.trees.iter().any(|it| it.mount == node.mount && it.tree == node.tree && it.running.contains(&node.id)) {
            return NodeStatus::Running;
        }
        let last = events.iter().rev().find_map(|event| match event {
            Event::Exited { node: it, status } if it == node => Some(*status),
            Event::Refused { node: it, .. } if it == node => Some(NodeStatus::Failure),
            _ => None,
        });
        last.unwrap_or_default()
    }

    /// The nodes from the root of its tree down to `node`. Empty if it isn't wired in.
    pub fn path(&self, node: &NodeRef) -> Vec<&'a Node> {
        let root = self.sources.tree(&node.tree).and_then(|tree| tree.root.as_deref());
        root.and_then(|root| path_to(root, &node.id)).unwrap_or_default()
    }

    pub fn doc(&self, node: &NodeRef) -> Option<&'a Node> {
        self.path(node).last().copied()
    }

    pub fn kind(&self, node: &NodeRef) -> &'a str {
        self.doc(node).map_or("", |doc| &doc.kind)
    }

    /// The slot or subtree call that `node`'s tree is mounted in.
    pub fn site(&self, node: &NodeRef, at: usize) -> Option<NodeRef> {
        let (outer, site) = node.mount.rsplit_once('/').unwrap_or(("", &node.mount));
        // A tree that was swapped out in this tick is still in the last one's view.
        let mut trees = self.past[at.saturating_sub(1)..=at].iter().rev().flat_map(|tick| &tick.view.trees);
        let outer = trees.find(|tree| *tree.mount == *outer).filter(|_| !site.is_empty())?;
        Some(NodeRef { tree: outer.tree.clone(), mount: outer.mount.clone(), id: site.into() })
    }

    /// The last of the nodes that `is_wanted` to end, or to be turned away, in a tick.
    pub fn last_ended(&self, at: usize, is_wanted: impl Fn(&NodeRef) -> bool) -> Option<&'a NodeRef> {
        self.past[at].events.iter().rev().find_map(|event| match event {
            Event::Exited { status: NodeStatus::Ready, .. } => None,
            Event::Exited { node, .. } | Event::Refused { node, .. } => Some(node).filter(|node| is_wanted(node)),
            _ => None,
        })
    }

    /// The last tick up to `at` in which `node` started or was turned away.
    pub fn last_tried(&self, node: &NodeRef, at: usize) -> Option<usize> {
        let is_try = |event: &Event| matches!(event, Event::Entered { node: it } | Event::Refused { node: it, .. } if it == node);
        (0..=at).rev().find(|&at| self.past[at].events.iter().any(is_try))
    }

    /// The last thing that `node` itself had to say in a tick, with its place among the events.
    pub fn last_word(&self, node: &NodeRef, at: usize) -> Option<(usize, &'a Event)> {
        self.past[at].events.iter().enumerate().rfind(|(_, event)| {
            matches!(event, Event::Tested { node: it, .. } | Event::Refused { node: it, .. } | Event::Forced { node: it } if it == node)
        })
    }
}
