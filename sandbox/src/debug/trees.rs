//! Looks up nodes in a project's trees, and their kinds' descriptions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use regraft::{Checker, NodeRef};
use regraft_formats::{Node, NodeDescription, ParamType, Traits, TreeDoc};

/// A project's trees, for the time of one answer. An answer is made on every frame, so searches are cached.
pub(super) struct Trees<'a> {
    project: &'a Checker,
    /// The path to the node that was last looked up. An answer stays close to it, so the next search starts there.
    last_path: RefCell<Vec<&'a Node>>,
    /// By tree, since finding them takes a walk through all of it.
    jumps: RefCell<HashMap<Arc<str>, Rc<[Jump<'a>]>>>,
}

/// A node that runs a branch from elsewhere in its tree, as an impulse does.
pub(super) struct Jump<'a> {
    pub from: &'a Node,
    pub target_id: &'a str,
}

/// A reference to `other`, in the same mounted copy of the tree as `node`.
pub(super) fn in_same_tree(node: &NodeRef, other: &Node) -> NodeRef {
    NodeRef { id: other.id.as_str().into(), ..node.clone() }
}

impl<'a> Trees<'a> {
    pub fn new(project: &'a Checker) -> Self {
        Self { project, last_path: RefCell::default(), jumps: RefCell::default() }
    }

    pub fn tree(&self, name: &str) -> Option<&'a TreeDoc> {
        self.project.sources().tree(name)
    }

    /// The nodes from the root of its tree down to `node`. Empty if it isn't wired in.
    pub fn path(&self, node: &NodeRef) -> Vec<&'a Node> {
        let Some(root) = self.tree(&node.tree).and_then(|tree| tree.root.as_deref()) else { return Vec::new() };
        let mut path = self.last_path.borrow_mut();
        if !path.first().is_some_and(|&first| ptr::eq(first, root)) {
            *path = vec![root];
        }
        // Search below the end of the path, and climb one level each time that fails.
        let mut searched = None;
        while !path.is_empty() && !descend(&mut path, &node.id, searched) {
            searched = path.pop();
        }
        path.clone()
    }

    /// `node` as its file has it.
    pub fn doc(&self, node: &NodeRef) -> Option<&'a Node> {
        self.path(node).last().copied()
    }

    /// The description of `doc`'s kind in this project, where a game's node may hide a built-in.
    pub fn description(&self, doc: &Node) -> Option<&'a NodeDescription> {
        self.project.kind(&doc.kind).map(|kind| kind.description)
    }

    /// How `node` runs. A node or a kind that the project lacks has the default traits.
    pub fn traits(&self, node: &NodeRef) -> Traits {
        self.doc(node).map(|doc| self.traits_of_doc(doc)).unwrap_or_default()
    }

    /// Same as [`Self::traits`], for a node that has been found already.
    pub fn traits_of_doc(&self, doc: &Node) -> Traits {
        self.description(doc).map(|description| description.traits).unwrap_or_default()
    }

    /// The text that `node` gives for its parameter of this type, such as the event that it names.
    pub fn text_of_type(&self, node: &NodeRef, ty: &ParamType) -> Option<&'a str> {
        let doc = self.doc(node)?;
        self.description(doc)?.text_of_type(doc, ty)
    }

    /// Every jump in a tree.
    pub fn jumps(&self, tree: &Arc<str>) -> Rc<[Jump<'a>]> {
        self.jumps.borrow_mut().entry(tree.clone()).or_insert_with(|| self.find_jumps(tree).into()).clone()
    }

    fn find_jumps(&self, tree: &str) -> Vec<Jump<'a>> {
        let mut jumps = Vec::new();
        // Few kinds can jump. Comparing each node with those costs less than looking up each node's description.
        for kind in self.project.kinds() {
            if kind.description.traits.gate.is_none() || kind.description.param_of_type(&ParamType::Node).is_none() {
                continue;
            }
            let nodes = self.tree(tree).into_iter().flat_map(TreeDoc::nodes);
            for from in nodes.filter(|node| node.kind == kind.name) {
                if let Some(target_id) = kind.description.jump_target(from) {
                    jumps.push(Jump { from, target_id });
                }
            }
        }
        jumps
    }
}

/// Extends `path` from its last node down to the one with this `id`, and says whether it found that. It skips the
/// child that has been `searched` already.
fn descend(path: &mut Vec<&Node>, id: &str, searched: Option<&Node>) -> bool {
    let Some(&node) = path.last() else { return false };
    if node.id == id {
        return true;
    }
    for child in &node.children {
        if searched.is_some_and(|searched| ptr::eq(searched, child.as_ref())) {
            continue;
        }
        path.push(child);
        if descend(path, id, None) {
            return true;
        }
        path.pop();
    }
    false
}
