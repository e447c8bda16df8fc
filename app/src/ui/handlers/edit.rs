//! Undo, the clipboard, and names that reach across the project.

use regraft_formats::tree_name;

use crate::model::references::{self, Symbol};
use crate::model::tree_edit::{self, Place};
use crate::model::{Edit, clipboard};
use crate::ui::Editor;
use crate::ui::dock::Pane;
use crate::ui::editor::Focus;
use crate::ui::overlays::{Prompt, Quick};

pub fn undo(editor: &mut Editor) {
    let result = editor.workspace.undo();
    show_changed(editor, result);
}

pub fn redo(editor: &mut Editor) {
    let result = editor.workspace.redo();
    show_changed(editor, result);
}

/// There is one history for all files, so a step may be in a tree that isn't showing.
fn show_changed(editor: &mut Editor, result: Edit<Vec<String>>) {
    let paths = editor.report(result).unwrap_or_default();
    let trees: Vec<_> = paths
        .iter()
        .filter(|path| tree_name(path).is_some() && editor.workspace.sources().get(path).is_some())
        .collect();
    let is_showing = editor.tab().is_some_and(|tab| trees.contains(&&tab.path));
    editor.prune();
    trees.first().filter(|_| !is_showing).into_iter().for_each(|path| editor.show_file(path));
}

pub fn copy(editor: &mut Editor) {
    let text = editor
        .open()
        .and_then(|open| clipboard::copy(&open, &editor.workspace.project(), &open.kinds, &editor.selection()));
    text.into_iter().for_each(|text| editor.ctx.copy_text(text));
}

pub fn cut(editor: &mut Editor) {
    copy(editor);
    remove(editor, &tr!("Cut"));
}

/// The clipboard's text comes as an event, in a later frame.
pub fn request_paste(editor: &mut Editor) {
    editor.ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste);
}

pub fn paste(editor: &mut Editor, text: &str) {
    let (project, place) = (editor.workspace.project().into_owned(), super::node::default_place(editor, false));
    let pasted = editor.edit(&tr!("Paste"), |tree, kinds| clipboard::paste(tree, &project, kinds, text, &place));
    pasted.into_iter().for_each(|ids| editor.select(ids));
}

pub fn duplicate(editor: &mut Editor) {
    let (ids, beside) = (editor.selection(), super::node::free_spot(editor));
    let copies = editor.edit(&tr!("Duplicate"), |tree, kinds| {
        let originals: Vec<_> = tree_edit::outermost(tree, &ids).into_iter().cloned().collect();
        let copies = tree_edit::fresh_copies(&originals, kinds);
        for (original, copy) in originals.iter().zip(&copies) {
            let place = tree_edit::place_near(tree, kinds, Some(&original.id), true);
            tree_edit::insert(tree, kinds, copy.clone(), &place.unwrap_or(Place::Loose(beside)))?;
        }
        Ok(copies.iter().map(|copy| copy.id.clone()).collect::<Vec<_>>())
    });
    copies.into_iter().for_each(|ids| editor.select(ids));
}

pub fn delete(editor: &mut Editor) {
    remove(editor, &tr!("Delete"));
}

/// Afterwards a neighbour is selected, so that work by keyboard can go on.
fn remove(editor: &mut Editor, label: &str) {
    let ids = editor.selection();
    let next = editor.edit(label, |tree, _| {
        let place =
            ids.last().and_then(|id| tree_edit::parent_of(tree, id)).map(|(parent, index)| (parent.id.clone(), index));
        tree_edit::delete(tree, &ids)?;
        Ok(place.and_then(|(parent, index)| {
            let parent = tree_edit::find(tree, &parent)?;
            Some(parent.children.get(index).or(parent.children.last()).unwrap_or(parent).id.clone())
        }))
    });
    next.into_iter().for_each(|next| editor.select(next));
}

pub fn select_all(editor: &mut Editor) {
    if let (Some(open), Some(tab)) = (editor.open(), editor.tab_mut()) {
        tab.selection = open.nodes().map(|node| node.id.clone()).collect();
    }
}

pub fn find(editor: &mut Editor) {
    (editor.shown_pane, editor.focus, editor.panels.uses_of) = (Some(Pane::Search), Some(Focus::Search), None);
}

pub fn command_palette(editor: &mut Editor) {
    Quick::commands(editor);
}

pub fn find_uses(editor: &mut Editor, symbol: Symbol) {
    (editor.shown_pane, editor.panels.uses_of) = (Some(Pane::Search), Some(symbol));
}

pub fn rename_symbol(editor: &mut Editor, symbol: Symbol) {
    let prompt = Prompt::new(
        tr!("Rename {0}", symbol.name()),
        tr!("Every use in the project is updated."),
        symbol.name().to_owned(),
    );
    prompt.open(editor, move |editor, name| {
        let kinds = editor.workspace.kinds().clone();
        editor
            .workspace
            .edit(&tr!("Rename {0}", symbol.name()), |sources| references::rename(sources, &kinds, &symbol, name))
    });
}
