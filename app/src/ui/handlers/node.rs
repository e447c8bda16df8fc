//! Adding and reshaping nodes.

use std::sync::Arc;

use regraft_formats::{FileKind, Mounting, Node, Note, TreeDoc, Type, new_id};

use super::file::current_folder;
use crate::model::kinds::{self, Kinds};
use crate::model::tree_edit::{self, Place};
use crate::model::{Edit, edit_tree, file_path, keys, refactor};
use crate::ui::actions::{ChosenKind, Field};
use crate::ui::editor::{Editor, OnAnswer};
use crate::ui::state::{Documents, KindPurpose, Prompt, Question};

/// What a new node should be to the selected one, if that has room for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Child,
    Sibling,
}

/// A place on the canvas to the right of everything.
pub fn free_spot(editor: &Editor) -> [i32; 2] {
    editor.tabs.active().map_or([0, 0], |tab| [tab.layout.bounds().right() as i32 + 110, 0])
}

/// Where a new node goes, given the selection.
pub fn default_place(editor: &Editor, relation: Relation) -> Place {
    let documents = editor.documents();
    let selected = documents.selected.map(|node| node.id.as_str());
    let as_sibling = relation == Relation::Sibling;
    let near = documents.tree.and_then(|tree| tree_edit::place_near(tree.doc, tree.kinds, selected, as_sibling));
    near.unwrap_or_else(|| Place::Loose(free_spot(editor)))
}

fn ask_for_kind(editor: &mut Editor, purpose: KindPurpose) {
    editor.ask(Question::Kind { purpose, at: None }, OnAnswer::Nothing);
}

pub fn add(editor: &mut Editor, relation: Relation) {
    ask_for_kind(editor, KindPurpose::Add(default_place(editor, relation)));
}

pub fn wrap(editor: &mut Editor) {
    ask_for_kind(editor, KindPurpose::Wrap(editor.selection()));
}

pub fn change_kind(editor: &mut Editor) {
    ask_for_kind(editor, KindPurpose::Change(editor.selected_ids()));
}

pub fn add_near_selection(editor: &mut Editor, kind: String) -> Edit {
    let purpose = KindPurpose::Add(default_place(editor, Relation::Child));
    use_kind(editor, ChosenKind { purpose, kind, argument: String::new(), name: String::new(), new_role: None })
}

pub fn use_kind(editor: &mut Editor, chosen: ChosenKind) -> Edit {
    let Some(tree) = editor.open_tree() else { return Ok(()) };
    let path = tree.path().to_owned();
    let kinds = editor.workspace.kinds().clone();
    let mut node = match kinds.get(&chosen.kind) {
        Some(kind) => kind.instantiate(&chosen.argument, &keys::visible(tree.doc, &editor.workspace.project())),
        None => Node::new(&chosen.kind),
    };
    if !chosen.name.is_empty() {
        node.name.clone_from(&chosen.name);
    }
    let taken_over = callers_keys_in(&node, editor.documents());
    let label = match chosen.purpose {
        KindPurpose::Add(_) => tr!("Add {0}", kinds.title(&node)),
        KindPurpose::Wrap(_) => tr!("Wrap in {0}", kinds.title(&node)),
        KindPurpose::Change(_) => tr!("Change to {0}", kinds.title(&node)),
    };
    let ids = editor.workspace.edit(&label, |sources| {
        if let Some(role) = chosen.new_role {
            kinds::declare(sources, &kinds, &chosen.kind, role)?;
        }
        edit_tree(sources, &path, |tree| {
            for (name, ty, is_written) in taken_over {
                keys::declare(tree, &name, ty, is_written);
            }
            place_node(tree, &kinds, &chosen.purpose, node)
        })
    })?;
    editor.select(ids);
    Ok(())
}

/// The keys of the open subtree's callers that `node` names, each with its type and whether it is written.
fn callers_keys_in(node: &Node, documents: Documents) -> Vec<(String, Type, bool)> {
    let Some(tree) = documents.tree else { return Vec::new() };
    let project = documents.workspace.project();
    if keys::undeclared(node, tree.doc, &project, tree.kinds, &[]).is_empty() {
        return Vec::new();
    }
    let outer = documents.callers_keys();
    let mut missing = keys::undeclared(node, tree.doc, &project, tree.kinds, &outer);
    missing.retain(|(mention, _)| outer.iter().any(|(key, _)| key.name == mention.name));
    missing.into_iter().map(|(mention, ty)| (mention.name, ty, mention.writes)).collect()
}

/// Returns the ids of the nodes that are new or changed.
fn place_node(tree: &mut TreeDoc, kinds: &Kinds, purpose: &KindPurpose, node: Node) -> Edit<Vec<String>> {
    let id = node.id.clone();
    match purpose {
        KindPurpose::Change(changed) => {
            for id in changed {
                tree_edit::change_kind(tree, kinds, id, node.clone())?;
            }
            return Ok(changed.clone());
        }
        KindPurpose::Add(place) => tree_edit::insert(tree, kinds, Arc::new(node), place)?,
        KindPurpose::Wrap(ids) => {
            if let Some((first, rest)) = outermost_ids(tree, ids).split_first() {
                tree_edit::insert(tree, kinds, Arc::new(node), &Place::Above(first.clone()))?;
                tree_edit::relocate(tree, kinds, rest, &Place::Child { parent: id.clone(), before: None })?;
            }
        }
    }
    Ok(vec![id])
}

fn outermost_ids(tree: &TreeDoc, ids: &[String]) -> Vec<String> {
    tree_edit::outermost(tree, ids).iter().map(|node| node.id.clone()).collect()
}

pub fn add_note(editor: &mut Editor) -> Edit {
    let at = match editor.tabs.active().and_then(|tab| tab.pointer) {
        Some(pointer) => [pointer.x as i32, pointer.y as i32],
        None => free_spot(editor),
    };
    let id = new_id();
    editor.edit_tree(&tr!("Add a note"), |tree, _| {
        tree.editor.notes.push(Note { id: id.clone(), at, text: String::new(), unknown: Default::default() });
        Ok(())
    })?;
    editor.select([id]);
    editor.focus(Field::FirstArgument);
    Ok(())
}

pub fn toggle_disabled(editor: &mut Editor) -> Edit {
    let selection = editor.selection();
    let disabled = editor.selected().is_some_and(|node| !node.disabled);
    let mut toggle = |node: &Node| selection.contains(&node.id).then(|| Node { disabled, ..node.clone() });
    editor.edit_tree(&tr!("Disable or enable"), |tree, _| {
        for id in outermost_ids(tree, &selection) {
            tree_edit::map_nodes(tree_edit::node_arc_mut(tree, &id)?, &mut toggle);
        }
        Ok(())
    })
}

pub fn move_among_siblings(editor: &mut Editor, by: isize) -> Edit {
    let selection = editor.selection();
    editor.edit_tree(&tr!("Reorder"), |tree, _| {
        let mut ids = outermost_ids(tree, &selection);
        if by > 0 {
            ids.reverse();
        }
        for id in &ids {
            // One that is at the end of its row holds up those behind it.
            let passed = tree_edit::parent_of(tree, id)
                .and_then(|(parent, index)| parent.children.get(index.checked_add_signed(by)?));
            if passed.is_none_or(|sibling| !ids.contains(&sibling.id)) {
                tree_edit::shift(tree, id, by)?;
            }
        }
        Ok(())
    })
}

pub fn unwrap(editor: &mut Editor) -> Edit {
    let branches = editor.documents().selected_nodes().filter(|node| !node.children.is_empty());
    let ids: Vec<String> = branches.map(|node| node.id.clone()).collect();
    let unwrap_all = |tree: &mut _, kinds: &_| ids.iter().map(|id| tree_edit::unwrap(tree, kinds, id)).collect();
    let children: Vec<Vec<String>> = editor.edit_tree(&tr!("Unwrap"), unwrap_all)?;
    editor.select(children.concat().into_iter().filter(|id| !ids.contains(id)));
    Ok(())
}

pub fn disconnect(editor: &mut Editor) -> Edit {
    let selection = editor.selection();
    let place = Place::Loose(free_spot(editor));
    editor.edit_tree(&tr!("Disconnect"), |tree, kinds| tree_edit::relocate(tree, kinds, &selection, &place))?;
    editor.select(selection);
    Ok(())
}

/// Asks for a file to move the selected branch into. A node that mounts that file takes the branch's place.
pub fn extract(editor: &mut Editor, mounting: Mounting) {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return };
    let path = tree.path().to_owned();
    let as_slot = mounting == Mounting::Slot;
    let title = if as_slot { tr!("Extract into a slot") } else { tr!("Extract a subtree") };
    let suggestion = format!("{}{}", current_folder(editor), kinds::kind_name(&node.name).unwrap_or_default());
    editor.ask_for_text(Prompt::for_file(title.clone()).suggesting(suggestion), move |editor, name| {
        let new_path = file_path(name, FileKind::Tree)?;
        let kinds = editor.workspace.kinds().clone();
        let site = editor
            .workspace
            .edit(&title, |sources| refactor::extract(sources, &kinds, (&path, &node.id), &new_path, as_slot))?;
        editor.select([site]);
        Ok(())
    });
}

pub fn inline(editor: &mut Editor) -> Edit {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return Ok(()) };
    let path = tree.path().to_owned();
    let kinds = editor.workspace.kinds().clone();
    let inline = |sources: &mut _| refactor::inline(sources, &kinds, &path, &node.id);
    let top = editor.workspace.edit(&tr!("Inline the subtree"), inline)?;
    editor.select([top]);
    Ok(())
}
