//! Which nodes the scenarios reach.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regraft::Event;
use regraft_formats::{Node, Sources};

use crate::Tick;

/// The nodes that some run has reached.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    ids_by_tree: BTreeMap<Arc<str>, BTreeSet<Arc<str>>>,
}

impl Coverage {
    pub(crate) fn add(&mut self, tick: &Tick) {
        for event in tick.npcs.iter().flat_map(|npc| &npc.events) {
            if let Event::Entered { node } = event {
                self.ids_by_tree.entry(node.tree.clone()).or_default().insert(node.id.clone());
            }
        }
    }

    /// Whether any run started this node.
    pub fn reached(&self, tree: &str, id: &str) -> bool {
        self.ids_by_tree.get(tree).is_some_and(|ids| ids.contains(id))
    }

    /// The top node of each enabled branch that no run started, with its tree's name.
    pub fn unreached<'a>(&self, sources: &'a Sources) -> Vec<(&'a str, &'a Node)> {
        let mut unreached = Vec::new();
        for name in sources.tree_names() {
            let mut stack: Vec<&Node> = sources.tree(name).and_then(|tree| tree.root.as_deref()).into_iter().collect();
            while let Some(node) = stack.pop() {
                if node.descendants().any(|node| self.reached(name, &node.id)) {
                    stack.extend(node.children.iter().rev().map(AsRef::as_ref));
                } else if !node.disabled {
                    unreached.push((name, node));
                }
            }
        }
        unreached
    }
}
