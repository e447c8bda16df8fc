//! Everything about the selected node, or else about the tree.

use egui::{RichText, Ui};
use regraft_formats::{Node, Note, Outcome, Problem};

use super::arguments;
use crate::model::keys::Section;
use crate::model::tree_edit;
use crate::ui::editor::{Focus, Open};
use crate::ui::widgets::{
    self, command_button, empty, field, focus_field, heading, line, named, scrolled, text_area, text_field,
};
use crate::ui::{Editor, commands, fonts, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let Some(open) = editor.open() else { return empty(ui, &tr!("Open a tree, and select a node.")) };
    let selection = editor.selection();
    scrolled(ui, |ui| {
        match (editor.selected(), open.editor.notes.iter().find(|note| Some(&note.id) == selection.last())) {
            (Some(node), _) => drop(ui.push_id(&node.id, |ui| node_form(ui, editor, &open, &node))),
            (None, Some(note)) => note_form(ui, editor, note),
            (None, None) => tree_form(ui, editor, &open),
        }
    });
}

fn node_form(ui: &mut Ui, editor: &mut Editor, open: &Open, node: &Node) {
    let (palette, kind) = (theme::palette(ui), open.kinds.get(&node.kind));
    let (glyph, color) = palette.kind(kind);
    let buttons = |ui: &mut Ui| {
        let inner = open.kinds.mounted_tree(node).map(|_| &commands::ENTER);
        [&commands::DELETE, &commands::CHANGE_KIND]
            .into_iter()
            .chain(inner)
            .for_each(|command| command_button(ui, editor, command));
    };
    line(ui, buttons, |ui| {
        ui.label(RichText::new(glyph).color(color).size(17.0));
        ui.add(
            egui::Label::new(RichText::new(open.kinds.title(node)).font(fonts::bold(14.0)).color(palette.strong))
                .truncate(),
        );
    });
    super::changes::conflicts(ui, editor, &open.file, Some(&node.id));
    field(ui, &tr!("Title"), "", |ui| {
        let has_no_arguments = kind.is_none_or(|kind| kind.description.params.is_empty());
        if editor
            .focus
            .take_if(|focus| *focus == Focus::Name || (*focus == Focus::FirstArgument && has_no_arguments))
            .is_some()
        {
            focus_field(ui, &tr!("Title"), &node.name);
        }
        if let Some(name) = text_field(ui, &tr!("Title"), &node.name, &open.kinds.title(node)) {
            editor.edit_node(&tr!("Rename"), &node.id, |node| node.name = name);
        }
    });
    let problems = editor.workspace.problems().clone();
    let mut problems: Vec<&Problem> =
        problems.iter().filter(|it| it.file == open.path() && it.node.as_ref() == Some(&node.id)).collect();
    problems.retain(|problem| problem.field != ["conflicts"]);
    let mut form = arguments::Form { editor, open, node, problems: &mut problems };
    kind.into_iter().for_each(|kind| form.params(ui, kind, Section::Args));
    let parent = tree_edit::parent_of(open, &node.id).and_then(|(parent, _)| open.kinds.get(&parent.kind));
    parent.into_iter().for_each(|parent| form.params(ui, parent, Section::Branch));
    form.leftovers(ui, kind);
    form.remap(ui);
    problems.iter().for_each(|problem| super::problems::explain(ui, problem));
    if !node.warnings.is_empty() && ui.button(tr!("Dismiss the import's warnings")).clicked() {
        editor.edit_node(&tr!("Dismiss the import's warnings"), &node.id, |node| node.warnings.clear());
    }
    tags(ui, editor, node);
    field(ui, &tr!("Enabled"), "", |ui| {
        if named(ui.checkbox(&mut !node.disabled, ""), &tr!("Enabled")).changed() {
            commands::DISABLE.run(editor);
        }
    });
    if let Some(comment) = field(ui, &tr!("Comment"), "", |ui| text_area(ui, &tr!("Comment"), &node.comment, "")) {
        editor.edit_node(&tr!("Edit a comment"), &node.id, |node| node.comment = comment);
    }
    if let Some(kind) = kind.filter(|kind| !kind.description.help.is_empty()) {
        ui.separator();
        ui.weak(crate::language::quoted(&kind.words(&kind.description.help)));
    }
}

/// One button for each tag. A click goes round: either way, required, forbidden.
fn tags(ui: &mut Ui, editor: &mut Editor, node: &Node) {
    let mut tags = editor.workspace.project().tags.clone();
    let undeclared: Vec<_> =
        node.tags.require.iter().chain(&node.tags.forbid).filter(|tag| !tags.contains(tag)).cloned().collect();
    tags.extend(undeclared);
    if tags.is_empty() {
        return;
    }
    let (palette, help) = (theme::palette(ui), tr!("Click once to require a tag, and again to forbid it."));
    field(ui, &tr!("Tags"), &help, |ui| {
        ui.horizontal_wrapped(|ui| {
            for tag in tags {
                let (requires, forbids) = (node.tags.require.contains(&tag), node.tags.forbid.contains(&tag));
                let (text, color) = match (requires, forbids) {
                    (true, _) => (format!("#{tag}"), palette.success),
                    (false, true) => (format!("!#{tag}"), palette.failure),
                    (false, false) => (tag.clone(), palette.dim),
                };
                if ui.button(RichText::new(text).color(color)).on_hover_text(&help).clicked() {
                    editor.edit_node(&tr!("Change tags"), &node.id, |node| {
                        [&mut node.tags.require, &mut node.tags.forbid]
                            .into_iter()
                            .for_each(|list| list.retain(|other| *other != tag));
                        if requires { &mut node.tags.forbid } else { &mut node.tags.require }
                            .extend((!forbids).then_some(tag));
                    });
                }
            }
        });
    });
}

fn note_form(ui: &mut Ui, editor: &mut Editor, note: &Note) {
    heading(ui, &tr!("Note"), "", |ui| command_button(ui, editor, &commands::DELETE));
    if editor.focus.take_if(|focus| *focus != Focus::Search).is_some() {
        focus_field(ui, &tr!("Text of the note"), &note.text);
    }
    if let Some(text) = text_area(ui, &tr!("Text of the note"), &note.text, "") {
        editor.change(&tr!("Edit a note"), |tree| {
            tree.editor.notes.iter_mut().filter(|it| it.id == note.id).for_each(|it| it.text.clone_from(&text))
        });
    }
}

fn tree_form(ui: &mut Ui, editor: &mut Editor, open: &Open) {
    heading(ui, open.name(), "", |ui| drop(ui.weak(if open.is_main() { tr!("Main tree") } else { tr!("Subtree") })));
    if let Some(help) = text_area(ui, &tr!("What this tree is for"), &open.help, &tr!("What this tree is for")) {
        editor.change(&tr!("Edit a comment"), |tree| tree.help = help);
    }
    if !open.is_main() {
        let options = vec![
            (None, tr!("Any result")),
            (Some(vec![Outcome::Success]), tr!("Only success")),
            (Some(vec![Outcome::Failure]), tr!("Only failure")),
            (Some(Vec::new()), tr!("Never finishes")),
        ];
        let current = options.iter().find(|(returns, _)| *returns == open.returns).unwrap_or(&options[0]).1.clone();
        let help = tr!("What this subtree promises. The checker holds it to that.");
        if let Some(returns) =
            field(ui, &tr!("Returns"), &help, |ui| widgets::picker(ui, &tr!("Returns"), &current, || options))
        {
            editor.change(&tr!("Change the contract"), |tree| tree.returns = returns);
        }
    }
    let problems = editor.workspace.problems().clone();
    let own = problems.iter().filter(|it| it.file == open.path() && it.node.is_none() && open.root.is_some());
    own.for_each(|problem| super::problems::explain(ui, problem));
    ui.add_space(6.0);
    ui.weak(tr!("Select a node to edit it. This tree's keys are in the Keys panel."));
}
