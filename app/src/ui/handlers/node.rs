//! Adding and reshaping nodes.

use std::sync::Arc;

use regraft_formats::{FileKind, Node, Note, Role, TreeDoc, new_id};

use crate::model::kinds::{self, Kinds};
use crate::model::tree_edit::{self, Place};
use crate::model::{Edit, edit_tree, file_path, keys, refactor};
use crate::ui::Editor;
use crate::ui::dock::Pane;
use crate::ui::editor::{Focus, Open};
use crate::ui::overlays::{Prompt, Quick};

/// What a kind is being chosen for.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    Add(Place),
    /// To go above these siblings.
    Wrap(Vec<String>),
    Change(String),
}

/// A place on the canvas to the right of everything.
pub fn free_spot(editor: &Editor) -> [i32; 2] {
    editor.tab().map_or([0, 0], |tab| [tab.canvas.layout.bounds().right() as i32 + 110, 0])
}

/// Where a new node goes, given the selection.
pub fn default_place(editor: &Editor, as_sibling: bool) -> Place {
    let selected = editor.selected();
    let near =
        |open: Open| tree_edit::place_near(&open, &open.kinds, selected.as_ref().map(|it| it.id.as_str()), as_sibling);
    editor.open().and_then(near).unwrap_or_else(|| Place::Loose(free_spot(editor)))
}

pub fn add(editor: &mut Editor, as_sibling: bool) {
    Quick::kinds(editor, Purpose::Add(default_place(editor, as_sibling)), None);
}

pub fn wrap(editor: &mut Editor) {
    Quick::kinds(editor, Purpose::Wrap(editor.selection()), None);
}

pub fn change_kind(editor: &mut Editor) {
    editor.selected().into_iter().for_each(|node| Quick::kinds(editor, Purpose::Change(node.id.clone()), None));
}

/// Uses a kind for `purpose`, first declaring it with `new_role` if it is the designer's invention.
/// `typed` is what was typed after its title.
pub fn use_kind(editor: &mut Editor, purpose: &Purpose, kind: &str, typed: &str, new_role: Option<Role>) {
    let Some(open) = editor.open() else { return };
    let visible = keys::visible(&open, &editor.workspace.project());
    let node = open.kinds.get(kind).map_or_else(|| Node::new(kind), |kind| kind.instantiate(typed, &visible));
    let label = match purpose {
        Purpose::Add(_) => tr!("Add {0}", open.kinds.title(&node)),
        Purpose::Wrap(_) => tr!("Wrap in {0}", open.kinds.title(&node)),
        Purpose::Change(_) => tr!("Change to {0}", open.kinds.title(&node)),
    };
    let result = editor.workspace.edit(&label, |sources| {
        new_role.into_iter().try_for_each(|role| kinds::declare(sources, &open.kinds, kind, role))?;
        edit_tree(sources, open.path(), |tree| place(tree, &open.kinds, purpose, node))
    });
    editor.report(result).into_iter().for_each(|id| editor.select([id]));
}

fn place(tree: &mut TreeDoc, kinds: &Kinds, purpose: &Purpose, node: Node) -> Edit<String> {
    let id = node.id.clone();
    match purpose {
        Purpose::Change(changed) => {
            return tree_edit::change_kind(tree, kinds, changed, node).map(|()| changed.clone());
        }
        Purpose::Add(place) => tree_edit::insert(tree, kinds, Arc::new(node), place)?,
        Purpose::Wrap(ids) => {
            let wrapped: Vec<_> = tree_edit::outermost(tree, ids).iter().map(|node| node.id.clone()).collect();
            let Some((first, rest)) = wrapped.split_first() else { return Ok(id) };
            tree_edit::insert(tree, kinds, Arc::new(node), &Place::Above(first.clone()))?;
            tree_edit::relocate(tree, kinds, rest, &Place::Child { parent: id.clone(), before: None })?;
        }
    }
    Ok(id)
}

pub fn add_note(editor: &mut Editor) {
    let at = editor
        .tab()
        .and_then(|tab| tab.canvas.pointer)
        .map_or_else(|| free_spot(editor), |at| [at.x as i32, at.y as i32]);
    let id = new_id();
    editor.change(&tr!("Add a note"), |tree| {
        tree.editor.notes.push(Note { id: id.clone(), at, text: String::new(), unknown: Default::default() })
    });
    editor.select([id]);
    edit_arguments(editor);
}

pub fn edit_arguments(editor: &mut Editor) {
    (editor.shown_pane, editor.focus) = (Some(Pane::Inspector), Some(Focus::FirstArgument));
}

pub fn rename(editor: &mut Editor) {
    (editor.shown_pane, editor.focus) = (Some(Pane::Inspector), Some(Focus::Name));
}

pub fn toggle_disabled(editor: &mut Editor) {
    let (ids, disables) = (editor.selection(), editor.selected().is_some_and(|node| !node.disabled));
    let mut toggle = |node: &Node| ids.contains(&node.id).then(|| Node { disabled: disables, ..node.clone() });
    editor.change(&tr!("Disable or enable"), |tree| {
        let branches: Vec<_> = tree_edit::outermost(tree, &ids).iter().map(|node| node.id.clone()).collect();
        for id in branches {
            tree_edit::slot_mut(tree, &id).into_iter().for_each(|top| tree_edit::map_nodes(top, &mut toggle));
        }
    });
}

pub fn shift(editor: &mut Editor, by: isize) {
    let Some(node) = editor.selected() else { return };
    editor.edit(&tr!("Reorder"), |tree, _| tree_edit::shift(tree, &node.id, by));
}

pub fn unwrap(editor: &mut Editor) {
    let Some(node) = editor.selected() else { return };
    let children = editor.edit(&tr!("Unwrap"), |tree, kinds| tree_edit::unwrap(tree, kinds, &node.id));
    children.into_iter().for_each(|ids| editor.select(ids));
}

pub fn disconnect(editor: &mut Editor) {
    let (ids, place) = (editor.selection(), Place::Loose(free_spot(editor)));
    editor.edit(&tr!("Disconnect"), |tree, kinds| tree_edit::relocate(tree, kinds, &ids, &place));
    editor.select(ids);
}

pub fn extract(editor: &mut Editor, as_slot: bool) {
    let (Some(open), Some(node)) = (editor.open(), editor.selected()) else { return };
    let title = if as_slot { tr!("Extract into a slot") } else { tr!("Extract a subtree") };
    let name = format!("{}{}", super::file::current_folder(editor), kinds::kind_name(&node.name).unwrap_or_default());
    Prompt::for_file(title.clone(), name).open(editor, move |editor, name| {
        let path = file_path(name, FileKind::Tree)?;
        editor
            .workspace
            .edit(&title, |sources| refactor::extract(sources, &open.kinds, (open.path(), &node.id), &path, as_slot))
    });
}

pub fn inline(editor: &mut Editor) {
    let (Some(open), Some(node)) = (editor.open(), editor.selected()) else { return };
    let result = editor
        .workspace
        .edit(&tr!("Inline the subtree"), |sources| refactor::inline(sources, &open.kinds, open.path(), &node.id));
    editor.report(result);
}
