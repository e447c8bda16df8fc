//! A problem where it arises, and a button that fixes the commonest one.

use egui::{RichText, Ui};
use egui_phosphor::regular as icon;
use indexmap::IndexSet;
use regraft_formats::Problem;

use crate::language::{cause_of, quoted, reworded};
use crate::model::{keys, tree_edit};
use crate::ui::actions::Actions;
use crate::ui::look::theme;
use crate::ui::state::Documents;

/// Looking for missing keys happens on every frame, so it stops after this many problems.
const MAX_PROBLEMS_SEARCHED: usize = 100;

/// A problem and its fix, under the field that it is about.
pub fn explain(ui: &mut Ui, problem: &Problem) {
    let severity = theme::palette(ui).severity_icon(problem.severity);

    let message = quoted(&cause_of(problem));
    ui.label(RichText::new(format!("{} {message}", severity.glyph)).color(severity.color).size(12.0));
    if let Some(fix) = &problem.fix {
        ui.label(RichText::new(format!("{} {}", icon::LIGHTBULB, quoted(&reworded(fix)))).weak().size(12.0));
    }
}

/// One button that declares every key which the open tree's nodes name and it lacks.
pub fn missing_keys_button(ui: &mut Ui, documents: Documents, actions: &mut Actions) {
    let Some(tree) = documents.tree else { return };
    let project = documents.workspace.project();
    let problems = documents.problems_in(tree.path()).take(MAX_PROBLEMS_SEARCHED);
    let nodes: Vec<_> = problems.filter_map(|problem| tree_edit::find(tree.doc, problem.node.as_ref()?)).collect();
    let missing = nodes.iter().flat_map(|node| keys::undeclared(node, tree.doc, &project, tree.kinds, &[]));
    let names: IndexSet<String> = missing.map(|(mention, _)| mention.name).collect();
    if !names.is_empty() && ui.button(tr!("Add the missing keys: {0}", Vec::from_iter(names).join(", "))).clicked() {
        // Only their types depend on the callers, which are slow to find.
        let mut declared = tree.doc.clone();
        keys::declare_missing(&mut declared, &nodes, &project, tree.kinds, &documents.callers_keys());
        actions.edit_tree(tr!("New key"), tree.path(), |doc| *doc = declared);
    }
}
