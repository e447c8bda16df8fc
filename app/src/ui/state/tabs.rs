//! The open trees, each with its selection and its layout.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Context, Pos2};
use regraft_formats::TreeDoc;

use crate::language::Language;
use crate::model::kinds::Kinds;
use crate::model::layout::Layout;
use crate::model::{Workspace, tree_edit};
use crate::ui::look::node_card;

/// Stays the same when the tab's file is renamed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TabId(u64);

pub struct Tab {
    pub id: TabId,
    pub path: String,
    /// The ids of nodes and notes. The last is the one that the inspector shows.
    pub selection: Vec<String>,
    /// The nodes through which the designer entered this tree, outermost first.
    pub trail: Vec<TrailStep>,
    /// Where the pointer is over the canvas, in the tree's coordinates.
    pub pointer: Option<Pos2>,
    pub layout: Layout,
    layout_inputs: Option<LayoutInputs>,
}

/// A node that runs another tree, and the file that it is in.
#[derive(Clone)]
pub struct TrailStep {
    pub path: String,
    pub node: String,
}

/// What a layout was made from.
struct LayoutInputs {
    revision: u64,
    language: Language,
    kinds: Arc<Kinds>,
}

impl Tab {
    /// Lays the tree out again, if the files or the language have changed. `ctx` measures the text.
    pub fn update_layout(&mut self, ctx: &Context, workspace: &Workspace, language: Language) {
        let revision = workspace.revision();
        let kinds = workspace.kinds();
        let in_same_language = self.layout_inputs.as_ref().filter(|last| last.language == language);
        if in_same_language.is_some_and(|last| last.revision == revision) {
            return;
        }
        let Some(tree) = workspace.tree(&self.path) else { return };
        // The old layout lends its labels to unchanged nodes, which is only right if their words are the same.
        if !in_same_language.is_some_and(|last| Arc::ptr_eq(&last.kinds, kinds)) {
            self.layout = Layout::default();
        }
        self.layout = Layout::new(tree, kinds, &self.layout, &mut node_card::measurer(ctx));
        self.layout_inputs = Some(LayoutInputs { revision, language, kinds: kinds.clone() });
    }

    fn deselect_missing(&mut self, tree: &TreeDoc) {
        match self.selection.as_slice() {
            [] => return,
            // The usual case needs no walk through the whole tree.
            [only] if tree_edit::find(tree, only).is_some() => return,
            _ => {}
        }
        let mut missing: BTreeSet<String> = self.selection.iter().cloned().collect();
        let note_ids = tree.editor.notes.iter().map(|note| &note.id);
        for id in tree.nodes().map(|node| &node.id).chain(note_ids) {
            missing.remove(id);
            if missing.is_empty() {
                return;
            }
        }
        self.selection.retain(|id| !missing.contains(id));
    }
}

#[derive(Default)]
pub struct Tabs {
    open: Vec<Tab>,
    /// An index into `open`, or 0 while that is empty.
    active: usize,
    opened_so_far: u64,
}

impl Tabs {
    pub fn all(&self) -> &[Tab] {
        &self.open
    }

    pub fn active_index(&self) -> usize {
        self.active
    }

    pub fn active(&self) -> Option<&Tab> {
        debug_assert!(self.active < self.open.len().max(1));
        self.open.get(self.active)
    }

    pub fn active_mut(&mut self) -> Option<&mut Tab> {
        self.open.get_mut(self.active)
    }

    pub fn is_active(&self, path: &str) -> bool {
        self.active().is_some_and(|tab| tab.path == path)
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.open.iter().position(|tab| tab.path == path)
    }

    /// Makes the tab of `path` the active one, opening it if there is none.
    pub fn activate(&mut self, path: &str) {
        if let Some(index) = self.index_of(path) {
            self.active = index;
            return;
        }
        self.opened_so_far += 1;
        self.active = self.open.len();
        self.open.push(Tab {
            id: TabId(self.opened_so_far),
            path: path.to_owned(),
            selection: Vec::new(),
            trail: Vec::new(),
            pointer: None,
            layout: Layout::default(),
            layout_inputs: None,
        });
    }

    pub fn close(&mut self, path: &str) {
        let Some(index) = self.index_of(path) else { return };
        self.open.remove(index);
        if index < self.active {
            self.active -= 1;
        }
        self.active = self.active.min(self.open.len().saturating_sub(1));
    }

    /// Makes tabs and trails follow a file that has moved.
    pub fn follow_move(&mut self, from: &str, to: &str) {
        for tab in &mut self.open {
            for path in tab.trail.iter_mut().map(|step| &mut step.path).chain([&mut tab.path]) {
                if path == from {
                    to.clone_into(path);
                }
            }
        }
    }

    /// Closes tabs whose files are gone, and deselects nodes that are gone.
    pub fn prune(&mut self, workspace: &Workspace) {
        let paths = self.open.iter().map(|tab| &tab.path);
        let gone: Vec<String> = paths.filter(|path| workspace.sources().get(path).is_none()).cloned().collect();
        for path in &gone {
            self.close(path);
        }
        for tab in &mut self.open {
            if let Some(tree) = workspace.tree(&tab.path) {
                tab.deselect_missing(tree);
            }
        }
    }
}
