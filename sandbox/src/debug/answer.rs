//! An answer being put together, and the look-ups in the past that every kind of answer needs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use regraft::{Event, NodeRef, NodeStatus};
use regraft_formats::{Node, Sources, TreeDoc};

use super::{Part, Sentence};
use crate::AgentTick;

/// How many "because"s an answer follows.
const MAX_SENTENCES: usize = 12;

/// A tick is given to its methods as an index into `past`.
pub(super) struct Answer<'a> {
    pub past: &'a [&'a AgentTick],
    pub sources: &'a Sources,
    pub sentences: Vec<Sentence>,
    /// The way to the node that was last looked up. An answer stays close to it, so the next search starts there.
    last_path: RefCell<Vec<&'a Node>>,
    /// By tree, since finding them takes a walk through all of it.
    impulses: RefCell<HashMap<Arc<str>, Vec<&'a Node>>>,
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

/// Extends `path` from its last node down to the one with this `id`, and says whether that is there. It skips the
/// child that has been `searched`.
fn descend(path: &mut Vec<&Node>, id: &str, searched: Option<&Node>) -> bool {
    let Some(&node) = path.last() else { return false };
    if node.id == id {
        return true;
    }
    for child in node.children.iter().filter(|child| !searched.is_some_and(|it| std::ptr::eq(it, child.as_ref()))) {
        path.push(child);
        if descend(path, id, None) {
            return true;
        }
        path.pop();
    }
    false
}

impl<'a> Answer<'a> {
    pub fn new(past: &'a [&'a AgentTick], sources: &'a Sources) -> Self {
        Self { past, sources, sentences: Vec::new(), last_path: RefCell::default(), impulses: RefCell::default() }
    }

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
        let (mut path, mut searched) = (self.last_path.borrow_mut(), None);
        if path.first().map(|&it| std::ptr::from_ref(it)) != root.map(std::ptr::from_ref) {
            *path = root.into_iter().collect();
        }
        while !path.is_empty() && !descend(&mut path, &node.id, searched) {
            searched = path.pop();
        }
        path.clone()
    }

    pub fn impulses(&self, tree: &Arc<str>) -> Vec<&'a Node> {
        let nodes = self.sources.tree(tree).into_iter().flat_map(TreeDoc::nodes);
        let find = || nodes.filter(|node| node.kind == "impulse").collect();
        self.impulses.borrow_mut().entry(tree.clone()).or_insert_with(find).clone()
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
