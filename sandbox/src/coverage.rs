//! Which nodes the scenarios reach.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regraft::Event;
use regraft_formats::{Node, Sources, TreeDoc};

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

    /// The ids of the nodes that the runs started in the tree `name`, which may have been renamed since. None if
    /// they never entered it.
    pub fn in_tree(&self, name: &str, tree: &TreeDoc) -> Option<&BTreeSet<Arc<str>>> {
        let mut names = [name].into_iter().chain(tree.renamed.from.iter().rev().map(String::as_str));
        names.find_map(|name| self.ids_by_tree.get(name))
    }

    /// The top node of each enabled branch that no run started, with its tree's name.
    pub fn unreached<'a>(&self, sources: &'a Sources) -> Vec<(&'a str, &'a Node)> {
        let mut unreached = Vec::new();
        for name in sources.tree_names() {
            let Some(tree) = sources.tree(name) else { continue };
            let reached = self.in_tree(name, tree);
            let mut stack: Vec<&Node> = tree.root.as_deref().into_iter().collect();
            while let Some(node) = stack.pop() {
                if node.descendants().any(|node| reached.is_some_and(|ids| ids.contains(node.id.as_str()))) {
                    stack.extend(node.children.iter().rev().map(AsRef::as_ref));
                } else if !node.disabled {
                    unreached.push((name, node));
                }
            }
        }
        unreached
    }
}
