//! The project's files, and which tree and nodes the designer is working on.

use std::sync::Arc;

use regraft_formats::{Node, Problem, SourceFile, TreeDoc, tree_name};

use super::tabs::{Tab, Tabs};
use crate::model::keys::{self, KeyEntry};
use crate::model::kinds::Kinds;
use crate::model::{Workspace, tree_edit};

#[derive(Clone, Copy)]
pub struct Documents<'a> {
    pub workspace: &'a Workspace,
    pub tabs: &'a Tabs,
    /// None if no tab is open, or its file can't be read.
    pub tree: Option<OpenTree<'a>>,
    /// The ids of the selected nodes and notes.
    pub selection: &'a [String],
    /// The last of the selection, if it is a node. The inspector shows it.
    pub selected: Option<&'a Arc<Node>>,
}

impl<'a> Documents<'a> {
    pub fn new(workspace: &'a Workspace, tabs: &'a Tabs) -> Self {
        let tree = OpenTree::of(workspace, tabs);
        let selection = tabs.active().map_or(&[][..], |tab| &tab.selection);
        Self { workspace, tabs, tree, selection: &[], selected: None }.with_selection(selection)
    }

    /// The same documents with another selection, for a view that has just asked for it and draws on.
    pub fn with_selection(self, selection: &'a [String]) -> Self {
        let selected = self.tree.and_then(|tree| tree_edit::find(tree.doc, selection.last()?));
        Self { selection, selected, ..self }
    }

    /// The selection without its notes.
    pub fn selected_nodes(self) -> impl Iterator<Item = &'a Node> {
        let layout = self.tree.map(|tree| &tree.tab.layout);
        self.selection.iter().filter_map(move |id| {
            // The layout finds a node at once, but lacks those that are folded away.
            Some(&**layout?.get(id).map(|placed| &placed.node).or_else(|| tree_edit::find(self.tree?.doc, id))?)
        })
    }

    /// The names of the project's trees that can be called or mounted.
    pub fn subtree_names(self) -> impl Iterator<Item = &'a str> {
        let sources = self.workspace.sources();
        sources.tree_names().filter(|name| sources.tree(name).is_some_and(|tree| !tree.is_main()))
    }

    pub fn main_tree_names(self) -> impl Iterator<Item = &'a str> {
        let sources = self.workspace.sources();
        sources.tree_names().filter(|name| sources.tree(name).is_some_and(|tree| tree.is_main()))
    }

    /// What an NPC can run: the main trees, and then the archetypes.
    pub fn names_to_spawn(self) -> impl Iterator<Item = &'a str> {
        let archetypes = self.workspace.sources().project().into_iter().flat_map(|project| project.archetypes.keys());
        self.main_tree_names().chain(archetypes.map(String::as_str))
    }

    /// The keys that the open subtree could take from the trees that run it. It walks all the trees.
    pub fn callers_keys(self) -> Vec<(KeyEntry, String)> {
        self.tree.map(|tree| keys::of_callers(self.workspace.sources(), tree.kinds, tree.name())).unwrap_or_default()
    }

    /// The name of every slot node in the project. It walks all the trees, and may repeat a name.
    pub fn slot_names(self) -> impl Iterator<Item = &'a str> {
        let kinds = self.workspace.kinds();
        let nodes = self.workspace.sources().files().filter_map(|file| file.tree()).flat_map(|tree| tree.nodes());
        nodes.filter_map(|node| kinds.description(node)?.slot_name(node))
    }

    pub fn problems_in(self, path: &str) -> impl Iterator<Item = &'a Problem> {
        self.workspace.problems().iter().filter(move |problem| problem.file == path)
    }
}

/// The tree of the active tab.
#[derive(Clone, Copy)]
pub struct OpenTree<'a> {
    pub tab: &'a Tab,
    pub file: &'a SourceFile,
    pub doc: &'a TreeDoc,
    pub kinds: &'a Kinds,
}

impl<'a> OpenTree<'a> {
    pub fn of(workspace: &'a Workspace, tabs: &'a Tabs) -> Option<Self> {
        let tab = tabs.active()?;
        let file = workspace.sources().get(&tab.path)?;
        Some(Self { tab, file, doc: file.tree()?, kinds: workspace.kinds() })
    }

    pub fn path(self) -> &'a str {
        &self.tab.path
    }

    pub fn name(self) -> &'a str {
        tree_name(self.path()).unwrap_or_default()
    }

    pub fn has_room_for_child(self, node: &Node) -> bool {
        self.kinds.child_count(node).has_room(node.children.len())
    }
}
