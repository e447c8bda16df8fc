//! Undo, the clipboard, and names that reach across the project.

use regraft_formats::tree_name;

use super::node::{Relation, default_place, free_spot};
use crate::model::references::{self, Symbol};
use crate::model::tree_edit::{self, Place};
use crate::model::{Edit, clipboard};
use crate::ui::actions::{Field, ViewRequest};
use crate::ui::editor::Editor;
use crate::ui::state::Prompt;

pub fn undo(editor: &mut Editor) -> Edit {
    let changed = editor.workspace.undo()?;
    show_changed_tree(editor, changed);
    Ok(())
}

pub fn redo(editor: &mut Editor) -> Edit {
    let changed = editor.workspace.redo()?;
    show_changed_tree(editor, changed);
    Ok(())
}

/// There is one history for all files, so a step may be in a tree that isn't showing.
fn show_changed_tree(editor: &mut Editor, mut paths: Vec<String>) {
    paths.retain(|path| tree_name(path).is_some() && editor.workspace.sources().get(path).is_some());
    let is_showing = paths.iter().any(|path| editor.tabs.is_active(path));
    editor.tabs.prune(&editor.workspace);
    if !is_showing && let Some(path) = paths.first() {
        editor.show_file(path);
    }
}

pub fn copy(editor: &mut Editor) {
    let Some(tree) = editor.open_tree() else { return };
    if let Some(text) = clipboard::copy(tree.doc, &editor.workspace.project(), tree.kinds, &tree.tab.selection) {
        editor.ctx.copy_text(text);
    }
}

pub fn cut(editor: &mut Editor) -> Edit {
    copy(editor);
    remove_selection(editor, &tr!("Cut"))
}

pub fn paste(editor: &mut Editor, text: &str) -> Edit {
    if editor.open_tree().is_none() {
        return Ok(());
    }
    let project = editor.workspace.project().into_owned();
    let place = default_place(editor, Relation::Child);
    let pasted =
        editor.edit_tree(&tr!("Paste"), |tree, kinds| clipboard::paste(tree, &project, kinds, text, &place))?;
    editor.select(pasted);
    Ok(())
}

pub fn duplicate(editor: &mut Editor) -> Edit {
    let selection = editor.selection();
    let free_spot = free_spot(editor);
    let copies: Vec<String> = editor.edit_tree(&tr!("Duplicate"), |tree, kinds| {
        let originals: Vec<_> = tree_edit::outermost(tree, &selection).into_iter().cloned().collect();
        let copies = tree_edit::fresh_copies(&originals, kinds);
        for (original, copy) in originals.iter().zip(&copies) {
            let beside = tree_edit::place_near(tree, kinds, Some(&original.id), true);
            tree_edit::insert(tree, kinds, copy.clone(), &beside.unwrap_or(Place::Loose(free_spot)))?;
        }
        Ok(copies.iter().map(|copy| copy.id.clone()).collect())
    })?;
    editor.select(copies);
    Ok(())
}

pub fn delete(editor: &mut Editor) -> Edit {
    match editor.selected_part.take() {
        Some(part) => {
            // A second press must not go on to the nodes that were selected before.
            editor.select([]);
            super::scenario::delete_part(editor, &part)
        }
        None => remove_selection(editor, &tr!("Delete")),
    }
}

/// Afterwards a neighbour is selected, so that work by keyboard can go on.
fn remove_selection(editor: &mut Editor, label: &str) -> Edit {
    let selection = editor.selection();
    let neighbour = editor.edit_tree(label, |tree, kinds| {
        let old_place = selection.last().and_then(|id| tree_edit::parent_of(tree, id));
        let old_place = old_place.map(|(parent, index)| (parent.id.clone(), index));
        tree_edit::delete(tree, kinds, &selection)?;
        Ok(old_place.and_then(|(parent_id, index)| {
            let parent = tree_edit::find(tree, &parent_id)?;
            Some(parent.children.get(index).or(parent.children.last()).unwrap_or(parent).id.clone())
        }))
    })?;
    editor.select(neighbour);
    Ok(())
}

pub fn select_all(editor: &mut Editor) {
    if let Some(tab) = editor.tabs.active_mut()
        && let Some(tree) = editor.workspace.tree(&tab.path)
    {
        tab.selection = tree.nodes().map(|node| node.id.clone()).collect();
    }
}

pub fn find(editor: &mut Editor) {
    editor.view_requests.push(ViewRequest::ListUses(None));
    editor.focus(Field::Search);
}

pub fn rename_symbol(editor: &mut Editor, symbol: Symbol) {
    let title = tr!("Rename {0}", symbol.name());
    let prompt = Prompt::new(title.clone(), tr!("Every use in the project is updated.")).suggesting(symbol.name());
    editor.ask_for_text(prompt, move |editor, name| {
        let kinds = editor.workspace.kinds().clone();
        editor.workspace.edit(&title, |sources| references::rename(sources, &kinds, &symbol, name))
    });
}

pub fn rename_slot(editor: &mut Editor) {
    let Some(node) = editor.selected() else { return };
    if let Some(name) = editor.workspace.kinds().slot_name(&node) {
        rename_symbol(editor, Symbol::Slot(name.to_owned()));
    }
}
