//! A problem where it arises, and a button that fixes the commonest one.

use egui::{RichText, Ui};
use egui_phosphor::regular as icon;
use indexmap::IndexSet;
use regraft_formats::Problem;

use crate::language::quoted;
use crate::model::{keys, tree_edit};
use crate::ui::actions::Actions;
use crate::ui::look::theme;
use crate::ui::state::Documents;

/// Looking for missing keys happens on every frame, so it stops after this many problems.
const MAX_PROBLEMS_SEARCHED: usize = 100;

/// A problem and its fix, under the field that it is about.
pub fn explain(ui: &mut Ui, problem: &Problem) {
    let severity = theme::palette(ui).severity_icon(problem.severity);
    let field_prefix = problem.field.last().map(|name| format!("`{name}`: ")).unwrap_or_default();
    let message = quoted(problem.message.trim_start_matches(&field_prefix));
    ui.label(RichText::new(format!("{} {message}", severity.glyph)).color(severity.color).size(12.0));
    if let Some(fix) = &problem.fix {
        ui.label(RichText::new(format!("{} {}", icon::LIGHTBULB, quoted(fix))).weak().size(12.0));
    }
}

/// One button that declares every key which the open tree's nodes name and it lacks.
pub fn missing_keys_button(ui: &mut Ui, documents: Documents, actions: &mut Actions) {
    let Some(tree) = documents.tree else { return };
    let project = documents.workspace.project();
    let missing: Vec<_> = documents
        .problems_in(tree.path())
        .take(MAX_PROBLEMS_SEARCHED)
        .filter_map(|problem| tree_edit::find(tree.doc, problem.node.as_ref()?))
        .flat_map(|node| keys::undeclared(node, tree.doc, &project, tree.kinds))
        .collect();
    if missing.is_empty() {
        return;
    }
    let names: IndexSet<&str> = missing.iter().map(|(mention, _)| mention.name.as_str()).collect();
    if ui.button(tr!("Add the missing keys: {0}", Vec::from_iter(names).join(", "))).clicked() {
        actions.edit_tree(tr!("New key"), tree.path(), |doc| {
            for (mention, ty) in missing {
                keys::declare(doc, &mention.name, ty, mention.writes);
            }
        });
    }
}
