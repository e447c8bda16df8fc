//! Finds nodes across the project: by their words, or by a name that they use.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::tree_name;

use crate::model::kinds::match_rank;
use crate::model::label::Label;
use crate::model::references::{self, Symbol};
use crate::model::{Workspace, tree_edit};
use crate::ui::editor::Focus;
use crate::ui::widgets::{Row, empty, focus_field, heading, icon_button, rows, text_field};
use crate::ui::{Editor, theme};

#[derive(Default)]
pub struct Results {
    /// The query, the name and the revision that they were found for.
    asked: (String, Option<Symbol>, u64),
    /// Each file, with the node's id if it is a node.
    found: std::rc::Rc<Vec<(String, Option<String>)>>,
}

fn find_text(workspace: &Workspace, query: &str) -> Vec<(String, Option<String>)> {
    let mut found = Vec::new();
    for file in workspace.sources().files().filter(|_| !query.trim().is_empty()) {
        let path = file.path();
        found.extend(match_rank(query, path).map(|_| (path.to_owned(), None)));
        let Some(tree) = file.tree() else { continue };
        let nodes = tree.nodes().map(|it| {
            (&it.id, format!("{} {} {} {}", Label::of(it, tree, workspace.kinds()).text(), it.kind, it.id, it.comment))
        });
        let matching = nodes
            .chain(tree.editor.notes.iter().map(|it| (&it.id, it.text.clone())))
            .filter(|(_, text)| match_rank(query, text).is_some());
        found.extend(matching.map(|(id, _)| (path.to_owned(), Some(id.clone()))));
    }
    found
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let (state, workspace, name) = (&mut editor.panels, &editor.workspace, tr!("Search the project"));
    if let Some(symbol) = state.uses_of.clone() {
        heading(ui, &tr!("Uses of {0}", symbol.name()), "", |ui| {
            state.uses_of.take_if(|_| icon_button(ui, icon::X, &tr!("Back to the search")).clicked());
        });
    } else {
        if editor.focus.take_if(|focus| *focus == Focus::Search).is_some() {
            focus_field(ui, &name, &state.search_query);
        }
        text_field(ui, &name, &state.search_query, &name).into_iter().for_each(|query| state.search_query = query);
    }
    let asked = (state.search_query.clone(), state.uses_of.clone(), workspace.revision());
    if state.search_results.asked != asked {
        let uses = asked.1.as_ref().map(|symbol| references::uses(workspace.sources(), workspace.kinds(), symbol));
        state.search_results = Results { found: uses.unwrap_or_else(|| find_text(workspace, &asked.0)).into(), asked };
    }
    let (found, palette) = (state.search_results.found.clone(), theme::palette(ui));
    if found.is_empty() {
        let has_asked = !state.search_query.is_empty() || state.uses_of.is_some();
        return empty(
            ui,
            &if has_asked { tr!("Nothing matches.") } else { tr!("Type a node's name, a key, or any word of a note.") },
        );
    }
    rows(ui, found.len(), None, |ui, index| {
        let ((path, id), kinds) = (&found[index], editor.workspace.kinds());
        let tree = editor.workspace.tree(path).zip(id.as_ref());
        let node = tree.and_then(|(tree, id)| {
            tree_edit::find(tree, id)
                .map(|node| (palette.kind(kinds.get(&node.kind)), Label::of(node, tree, kinds).text()))
        });
        let note = tree
            .and_then(|(tree, id)| tree.editor.notes.iter().find(|note| note.id == *id))
            .map(|it| ((icon::NOTE, palette.warning), it.text.replace('\n', " ")));
        let ((glyph, color), title) = node.or(note).unwrap_or(((icon::FILE, palette.dim), path.clone()));
        if Row::new(glyph, color, &title)
            .detail(tree_name(path).filter(|_| id.is_some()).unwrap_or_default())
            .show(ui)
            .clicked()
        {
            editor.show_node(path, id.as_deref());
        }
    });
}
