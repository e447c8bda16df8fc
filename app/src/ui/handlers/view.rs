//! Getting around, and how things look.

use std::sync::Arc;

use egui::Theme;
use regraft_formats::{Node, TreeDoc, tree_file};

use crate::language::Language;
use crate::model::{Edit, tree_edit};
use crate::ui::actions::{CameraMove, ViewRequest};
use crate::ui::editor::Editor;
use crate::ui::look::fonts;
use crate::ui::state::{OpenTree, Pane, Run, TrailStep};

/// Opens the tree that the selected node runs: what the preview has mounted there, or else the one that it names.
pub fn enter(editor: &mut Editor) {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return };
    let inner = tree_running_at(editor.run(), tree, &node).or(tree.kinds.named_tree(&node)).map(tree_file);
    let Some(path) = inner.filter(|path| editor.workspace.sources().get(path).is_some()) else {
        editor.warn(tr!("This node has no tree to enter."));
        return;
    };
    let mut trail = tree.tab.trail.clone();
    trail.push(TrailStep { path: tree.path().to_owned(), node: node.id.clone() });
    editor.show_file(&path);
    if let Some(tab) = editor.tabs.active_mut() {
        tab.trail = trail;
    }
}

/// The name of the tree that the run has mounted at `node`.
fn tree_running_at<'a>(run: Run<'a>, tree: OpenTree, node: &Node) -> Option<&'a str> {
    let outer = run.mount_of(tree)?;
    let mount = if outer.is_empty() { node.id.clone() } else { format!("{outer}/{}", node.id) };
    let agent = run.preview.agent().filter(|tick| tick.number > 0)?;
    agent.view.trees.iter().find(|instance| *instance.mount == *mount).map(|instance| &*instance.tree)
}

pub fn leave(editor: &mut Editor) {
    if let Some(outer) = editor.tabs.active().and_then(|tab| tab.trail.last().cloned()) {
        editor.show_node(&outer.path, Some(outer.node));
    }
}

pub fn cycle_tabs(editor: &mut Editor, by: isize) {
    let tabs = editor.tabs.all();
    if let Some(next) = (editor.tabs.active_index() as isize + by).checked_rem_euclid(tabs.len() as isize) {
        let path = tabs[next as usize].path.clone();
        editor.show_file(&path);
    }
}

pub fn toggle_folded(editor: &mut Editor) -> Edit {
    let Some(node) = editor.selected() else { return Ok(()) };
    let branches = editor.documents().selected_nodes().filter(|node| !node.children.is_empty());
    let ids: Vec<String> = branches.map(|node| node.id.clone()).collect();
    editor.edit_tree(&tr!("Fold or unfold"), |tree, _| {
        let is_folded = !tree.editor.folded.contains(&node.id);
        for id in &ids {
            tree_edit::set_folded(tree, id, is_folded);
        }
        Ok(())
    })
}

pub fn tidy(editor: &mut Editor) -> Edit {
    editor.move_camera(CameraMove::Fit);
    editor.edit_tree(&tr!("Tidy the layout"), |tree, _| {
        tree.editor.offsets = Arc::default();
        Ok(())
    })
}

pub fn swap_scene_and_canvas(editor: &mut Editor) {
    editor.view_requests.push(ViewRequest::SwapSceneAndCanvas);
    editor.move_camera(CameraMove::Fit);
}

pub fn toggle_changes(editor: &mut Editor) {
    editor.shows_changes = !editor.shows_changes;
    if editor.shows_changes {
        editor.show_pane(Pane::Changes);
    }
}

pub fn toggle_theme(editor: &mut Editor) {
    editor.ctx.set_theme(if editor.ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark });
}

pub fn toggle_language(editor: &mut Editor) {
    let language = match editor.settings.language {
        Language::English => Language::Chinese,
        Language::Chinese => Language::English,
    };
    if language == Language::Chinese && !fonts::has_chinese() {
        editor.warn(fonts::NO_CHINESE_FONT.to_owned());
        return;
    }
    editor.settings.language = language;
    language.apply();
}

/// Moves the selection to the node that `step` finds from it. With nothing selected, it selects the root.
fn move_selection(editor: &mut Editor, step: impl for<'a> FnOnce(&'a TreeDoc, &'a Node) -> Option<&'a Arc<Node>>) {
    let documents = editor.documents();
    let Some(tree) = documents.tree else { return };
    let next = match documents.selected {
        Some(node) => step(tree.doc, node),
        None => tree.doc.root.as_ref(),
    };
    if let Some(next) = next {
        editor.select([next.id.clone()]);
    }
}

/// The sibling `by` places from a node, or else that of the nearest node above it that has one.
fn neighbour<'a>(tree: &'a TreeDoc, node: &Node, by: isize) -> Option<&'a Arc<Node>> {
    let mut upwards = [node.id.clone()].into_iter().chain(tree_edit::ancestors(tree, &node.id));
    upwards.find_map(|id| {
        let (parent, index) = tree_edit::parent_of(tree, &id)?;
        parent.children.get(index.checked_add_signed(by)?)
    })
}

pub fn select_parent(editor: &mut Editor) {
    move_selection(editor, |tree, node| tree_edit::parent_of(tree, &node.id).map(|(parent, _)| parent));
}

/// From a leaf this goes to the next sibling, since leaves may be drawn as a list, one below another.
pub fn select_child(editor: &mut Editor) {
    move_selection(editor, |tree, node| {
        let is_folded = tree.editor.folded.contains(&node.id);
        node.children.first().filter(|_| !is_folded).or_else(|| neighbour(tree, node, 1))
    });
}

pub fn select_neighbour(editor: &mut Editor, by: isize) {
    move_selection(editor, |tree, node| neighbour(tree, node, by));
}
