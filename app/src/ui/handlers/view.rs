//! Getting around, and how things look.

use std::sync::Arc;

use regraft_formats::{Node, Severity, TreeDoc, tree_file};

use crate::language::Language;
use crate::model::tree_edit;
use crate::ui::{Editor, fonts};

/// Never translated, since it is shown when the translation couldn't be drawn.
pub const NO_CHINESE_FONT: &str =
    "Chinese text needs a font that this system lacks. Install one (on Debian: fonts-wqy-microhei), and start again.";

/// Opens the tree that the selected node runs: what the preview has mounted there, or else its default.
pub fn enter(editor: &mut Editor) {
    let (Some(open), Some(node)) = (editor.open(), editor.selected()) else { return };
    let place = editor
        .mount(&open)
        .map(|mount| if mount.is_empty() { node.id.clone() } else { format!("{mount}/{}", node.id) });
    let trees = editor.preview.agent().filter(|tick| tick.number > 0).into_iter().flat_map(|tick| &tick.view.trees);
    let mounted = trees.into_iter().find(|tree| Some(&*tree.mount) == place.as_deref()).map(|tree| &*tree.tree);
    let inner = mounted.or(open.kinds.named_tree(&node)).map(tree_file);
    let Some(path) = inner.filter(|path| editor.workspace.sources().get(path).is_some()) else {
        return editor.tell(Some(Severity::Warning), tr!("This node has no tree to enter."));
    };
    let mut trail = editor.tab().map(|tab| tab.trail.clone()).unwrap_or_default();
    trail.push((open.path().to_owned(), node.id.clone()));
    editor.show_file(&path);
    editor.tab_mut().into_iter().for_each(|tab| tab.trail.clone_from(&trail));
}

pub fn leave(editor: &mut Editor) {
    let outer = editor.tab().and_then(|tab| tab.trail.last().cloned());
    outer.into_iter().for_each(|(path, node)| editor.show_node(&path, Some(&node)));
}

pub fn cycle_tabs(editor: &mut Editor, by: isize) {
    let next = (editor.active as isize + by).checked_rem_euclid(editor.tabs.len() as isize);
    let path = next.map(|next| editor.tabs[next as usize].path.clone());
    path.into_iter().for_each(|path| editor.show_file(&path));
}

pub fn toggle_folded(editor: &mut Editor) {
    let Some(node) = editor.selected().filter(|node| !node.children.is_empty()) else { return };
    editor.change(&tr!("Fold or unfold"), |tree| {
        tree_edit::set_folded(tree, &node.id, !tree.editor.folded.contains(&node.id))
    });
}

pub fn tidy(editor: &mut Editor) {
    editor.change(&tr!("Tidy the layout"), |tree| tree.editor.offsets = Arc::default());
    fit(editor);
}

pub fn fit(editor: &mut Editor) {
    editor.tab_mut().into_iter().for_each(|tab| tab.canvas.fit());
}

pub fn zoom(editor: &mut Editor, factor: f32) {
    editor.tab_mut().into_iter().for_each(|tab| tab.canvas.zoom(factor));
}

pub fn larger(editor: &mut Editor) {
    egui::gui_zoom::zoom_in(&editor.ctx);
}

pub fn smaller(editor: &mut Editor) {
    egui::gui_zoom::zoom_out(&editor.ctx);
}

pub fn toggle_changes(editor: &mut Editor) {
    editor.panels.shows_changes ^= true;
    editor.shown_pane = editor.panels.shows_changes.then_some(crate::ui::dock::Pane::Changes);
}

pub fn toggle_theme(editor: &mut Editor) {
    editor.ctx.set_theme(if editor.ctx.theme() == egui::Theme::Dark { egui::Theme::Light } else { egui::Theme::Dark });
}

pub fn toggle_language(editor: &mut Editor) {
    editor.settings.language = match editor.settings.language {
        Language::English if !fonts::has_chinese() => {
            return editor.tell(Some(Severity::Warning), NO_CHINESE_FONT.to_owned());
        }
        Language::English => Language::Chinese,
        Language::Chinese => Language::English,
    };
    editor.settings.language.apply();
}

/// Moves the selection to the node that `step` finds from it. With nothing selected, it starts at the root.
fn go(editor: &mut Editor, step: impl for<'a> FnOnce(&'a TreeDoc, &'a Node) -> Option<&'a Arc<Node>>) {
    let (Some(open), selected) = (editor.open(), editor.selected()) else { return };
    let next = selected.as_ref().map_or(open.root.as_ref(), |node| step(&open, node)).map(|node| node.id.clone());
    next.into_iter().for_each(|id| editor.select([id]));
}

/// The sibling `by` places from a node, or else that of the nearest node above it that has one.
fn neighbour<'a>(tree: &'a TreeDoc, node: &Node, by: isize) -> Option<&'a Arc<Node>> {
    let mut outwards = [node.id.clone()].into_iter().chain(tree_edit::ancestors(tree, &node.id));
    outwards.find_map(|id| {
        tree_edit::parent_of(tree, &id).and_then(|(parent, index)| parent.children.get(index.checked_add_signed(by)?))
    })
}

pub fn select_parent(editor: &mut Editor) {
    go(editor, |tree, node| tree_edit::parent_of(tree, &node.id).map(|(parent, _)| parent));
}

/// Leaves may be listed downwards, and then the next one is what lies below.
pub fn select_child(editor: &mut Editor) {
    go(editor, |tree, node| {
        node.children.first().filter(|_| !tree.editor.folded.contains(&node.id)).or_else(|| neighbour(tree, node, 1))
    });
}

pub fn select_previous(editor: &mut Editor) {
    go(editor, |tree, node| neighbour(tree, node, -1));
}

pub fn select_next(editor: &mut Editor) {
    go(editor, |tree, node| neighbour(tree, node, 1));
}
