//! Everything about the selected node, or else about the tree.

use egui::{Label, RichText, Ui};
use regraft_formats::{Node, Note, Outcome};

use super::arguments::ArgumentForm;
use crate::language::quoted;
use crate::ui::actions::{Actions, Field};
use crate::ui::commands::{Availability, Command};
use crate::ui::look::{fonts, theme};
use crate::ui::state::{Documents, OpenTree};
use crate::ui::views::parts::buttons::command_button;
use crate::ui::views::parts::conflicts;
use crate::ui::views::parts::problems::{explain, missing_keys_button};
use crate::ui::widgets::{empty, field, focus_field, heading, line, named, picker, scrolled, text_area, text_field};

pub fn show(
    ui: &mut Ui,
    documents: Documents,
    available: Availability,
    focus: &mut Option<Field>,
    actions: &mut Actions,
) {
    let Some(tree) = documents.tree else { return empty(ui, &tr!("Open a tree, and select a node.")) };
    let selected_note = tree.doc.editor.notes.iter().find(|note| Some(&note.id) == documents.selection.last());
    let mut inspector = Inspector { documents, tree, available, focus, actions };
    scrolled(ui, |ui| {
        if let Some(node) = documents.selected {
            ui.push_id(&node.id, |ui| inspector.show_node(ui, node));
        } else if let Some(note) = selected_note {
            inspector.show_note(ui, note);
        } else {
            inspector.show_tree(ui);
        }
    });
}

struct Inspector<'a> {
    documents: Documents<'a>,
    tree: OpenTree<'a>,
    available: Availability<'a>,
    focus: &'a mut Option<Field>,
    actions: &'a mut Actions,
}

impl Inspector<'_> {
    fn show_node(&mut self, ui: &mut Ui, node: &Node) {
        let Self { documents, tree, .. } = *self;
        self.show_header(ui, node);
        let count = documents.selected_nodes().count();
        if count > 1 {
            ui.colored_label(
                theme::palette(ui).accent,
                tr!("{0} nodes are selected. A change goes to each that has the field.", count),
            );
        }
        conflicts::show(ui, tree.file, Some(&node.id), tree.kinds, self.actions);
        field(ui, &tr!("Title"), "", |ui| self.show_title(ui, node));

        let problems = documents
            .problems_in(tree.path())
            .filter(|problem| problem.node.as_ref() == Some(&node.id) && problem.field != ["conflicts"])
            .collect();
        ArgumentForm { documents, tree, node, problems, focus: self.focus, actions: self.actions }.show(ui);
        if documents.problems_in(tree.path()).any(|problem| problem.node.as_ref().is_some_and(|id| *id != node.id)) {
            missing_keys_button(ui, documents, self.actions);
        }
        let dismiss = tr!("Dismiss the import's warnings");
        if !node.warnings.is_empty() && ui.button(&dismiss).clicked() {
            self.edit_selected(dismiss, |node| node.warnings.clear());
        }

        self.show_tags(ui, node);
        field(ui, &tr!("Enabled"), "", |ui| {
            if named(ui.checkbox(&mut !node.disabled, ""), &tr!("Enabled")).changed() {
                self.actions.push(Command::ToggleDisabled);
            }
        });
        if let Some(comment) = field(ui, &tr!("Comment"), "", |ui| text_area(ui, &tr!("Comment"), &node.comment, "")) {
            self.edit_selected(tr!("Edit a comment"), move |node| node.comment.clone_from(&comment));
        }
        if let Some(kind) = tree.kinds.get(&node.kind).filter(|kind| !kind.description.help.is_empty()) {
            ui.separator();
            ui.weak(quoted(&kind.translated(&kind.description.help)));
        }
    }

    fn edit_selected(&mut self, label: String, change: impl Fn(&mut Node) + 'static) {
        let ids = self.documents.selected_nodes().map(|node| node.id.clone()).collect();
        self.actions.edit_nodes(label, self.tree.path(), ids, change);
    }

    fn show_header(&mut self, ui: &mut Ui, node: &Node) {
        let palette = theme::palette(ui);
        let kinds = self.tree.kinds;
        let buttons = |ui: &mut Ui| {
            command_button(ui, Command::Delete, self.available, self.actions);
            command_button(ui, Command::ChangeKind, self.available, self.actions);
            if kinds.mounted_tree(node).is_some() {
                command_button(ui, Command::EnterSubtree, self.available, self.actions);
            }
        };
        line(ui, buttons, |ui| {
            let icon = palette.kind_icon(kinds.get(&node.kind));
            ui.label(RichText::new(icon.glyph).color(icon.color).size(17.0));
            let title = RichText::new(kinds.title(node)).font(fonts::bold(14.0)).color(palette.strong);
            ui.add(Label::new(title).truncate());
        });
    }

    fn show_title(&mut self, ui: &mut Ui, node: &Node) {
        let kinds = self.tree.kinds;
        let has_no_arguments = kinds.description(node).is_none_or(|description| description.params.is_empty());
        let is_for_title =
            |field: &mut Field| *field == Field::NodeTitle || (*field == Field::FirstArgument && has_no_arguments);
        if self.focus.take_if(is_for_title).is_some() {
            focus_field(ui, &tr!("Title"), &node.name);
        }
        if let Some(name) = text_field(ui, &tr!("Title"), &node.name, &kinds.title(node)) {
            self.edit_selected(tr!("Rename"), move |node| node.name.clone_from(&name));
        }
    }

    fn show_tags(&mut self, ui: &mut Ui, node: &Node) {
        let declared = &self.documents.workspace.project().tags;
        let undeclared = node.tags.require.iter().chain(&node.tags.forbid).filter(|tag| !declared.contains(tag));
        let tags: Vec<String> = declared.iter().chain(undeclared).cloned().collect();
        if tags.is_empty() {
            return;
        }
        let help = tr!("Click once to require a tag, and again to forbid it.");
        field(ui, &tr!("Tags"), &help, |ui| {
            ui.horizontal_wrapped(|ui| {
                for tag in tags {
                    self.tag_button(ui, node, tag, &help);
                }
            });
        });
    }

    /// A click goes round: either way, required, forbidden.
    fn tag_button(&mut self, ui: &mut Ui, node: &Node, tag: String, help: &str) {
        let palette = theme::palette(ui);
        let is_required = node.tags.require.contains(&tag);
        let is_forbidden = node.tags.forbid.contains(&tag);
        let text = if is_required {
            RichText::new(format!("#{tag}")).color(palette.success)
        } else if is_forbidden {
            RichText::new(format!("!#{tag}")).color(palette.failure)
        } else {
            RichText::new(&tag).color(palette.dim)
        };
        if ui.button(text).on_hover_text(help).clicked() {
            self.edit_selected(tr!("Change tags"), move |node| {
                node.tags.require.retain(|other| *other != tag);
                node.tags.forbid.retain(|other| *other != tag);
                match (is_required, is_forbidden) {
                    (false, false) => node.tags.require.push(tag.clone()),
                    (true, false) => node.tags.forbid.push(tag.clone()),
                    (_, true) => {}
                }
            });
        }
    }

    fn show_note(&mut self, ui: &mut Ui, note: &Note) {
        heading(ui, &tr!("Note"), "", |ui| command_button(ui, Command::Delete, self.available, self.actions));
        if self.focus.take_if(|field| *field != Field::Search).is_some() {
            focus_field(ui, &tr!("Text of the note"), &note.text);
        }
        if let Some(text) = text_area(ui, &tr!("Text of the note"), &note.text, "") {
            let id = note.id.clone();
            self.actions.edit_tree(tr!("Edit a note"), self.tree.path(), move |doc| {
                for note in doc.editor.notes.iter_mut().filter(|note| note.id == id) {
                    note.text.clone_from(&text);
                }
            });
        }
    }

    fn show_tree(&mut self, ui: &mut Ui) {
        let tree = self.tree;
        heading(ui, tree.name(), "", |ui| {
            ui.weak(if tree.doc.is_main() { tr!("Main tree") } else { tr!("Subtree") });
        });
        let purpose = tr!("What this tree is for");
        if let Some(help) = text_area(ui, &purpose, &tree.doc.help, &purpose) {
            self.actions.edit_tree(tr!("Edit a comment"), tree.path(), |doc| doc.help = help);
        }
        if !tree.doc.is_main() {
            self.show_returns(ui);
        }
        if tree.doc.root.is_some() {
            for problem in self.documents.problems_in(tree.path()).filter(|problem| problem.node.is_none()) {
                explain(ui, problem);
            }
        }
        missing_keys_button(ui, self.documents, self.actions);
        ui.add_space(6.0);
        ui.weak(tr!("Select a node to edit it. This tree's keys are in the Keys panel."));
    }

    fn show_returns(&mut self, ui: &mut Ui) {
        let options = vec![
            (None, tr!("Any result")),
            (Some(vec![Outcome::Success]), tr!("Only success")),
            (Some(vec![Outcome::Failure]), tr!("Only failure")),
            (Some(Vec::new()), tr!("Never finishes")),
        ];
        let (_, current) =
            options.iter().find(|(returns, _)| *returns == self.tree.doc.returns).unwrap_or(&options[0]).clone();
        let help = tr!("What this subtree promises. The checker holds it to that.");
        if let Some(returns) = field(ui, &tr!("Returns"), &help, |ui| picker(ui, &tr!("Returns"), &current, || options))
        {
            self.actions.edit_tree(tr!("Change the contract"), self.tree.path(), |doc| doc.returns = returns);
        }
    }
}
