//! Everything that is wrong in the project, as it is being edited.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, Problem, tree_name};

use crate::language::{message_of, quoted, reworded};
use crate::model::label::Label;
use crate::model::{Workspace, tree_edit};
use crate::ui::actions::{Actions, ViewRequest};
use crate::ui::look::theme;
use crate::ui::state::{Documents, Pane, Run, ScenarioPart};
use crate::ui::views::parts::problems::missing_keys_button;
use crate::ui::widgets::{Row, empty, hint, rows};

pub fn show(ui: &mut Ui, documents: Documents, run: Run, actions: &mut Actions) {
    let mut problems = run.all_problems();
    problems
        .sort_by_key(|problem| (!documents.tabs.is_active(&problem.file), problem.node.is_none(), problem.severity));
    if problems.is_empty() {
        return empty(ui, &format!("{} {}", icon::CHECK_CIRCLE, tr!("No problems in the project.")));
    }
    missing_keys_button(ui, documents, actions);
    rows(ui, problems.len(), None, |ui, index| {
        let problem = problems[index];
        let icon = theme::palette(ui).severity_icon(problem.severity);
        let row =
            Row::new(icon, &place_of(problem, documents.workspace)).detail(&quoted(&message_of(problem))).show(ui);
        if hint(row, &reworded(problem.fix.as_deref().unwrap_or_default())).clicked() {
            actions.show_node(&problem.file, problem.node.as_deref());
            match ScenarioPart::of(problem).filter(|_| FileKind::of(&problem.file) == Some(FileKind::Scenario)) {
                Some(part) => actions.select_part(part),
                None => actions.push(ViewRequest::ShowPane(pane_to_fix(problem))),
            }
        }
    });
}

fn place_of(problem: &Problem, workspace: &Workspace) -> String {
    if let Some(tree) = workspace.tree(&problem.file)
        && let Some(node) = problem.node.as_ref().and_then(|id| tree_edit::find(tree, id))
    {
        let title = Label::of(node, tree, workspace.kinds()).title;
        return format!("{} › {title}", tree_name(&problem.file).unwrap_or_default());
    }
    match problem.position {
        Some(position) => format!("{}:{}", problem.file, position.line),
        None => problem.file.clone(),
    }
}

fn pane_to_fix(problem: &Problem) -> Pane {
    match FileKind::of(&problem.file) {
        _ if problem.field == ["conflicts"] => Pane::Changes,
        Some(FileKind::Nodes) => Pane::GameNodes,
        Some(FileKind::Project) => match problem.field.first().map(String::as_str) {
            Some("world") => Pane::Keys,
            Some("archetypes") => Pane::Archetypes,
            _ => Pane::Definitions,
        },
        Some(FileKind::Scenario) => Pane::Scenario,
        // Outside the nodes, a nested field such as `locals.count` is a key.
        _ if problem.node.is_none() && problem.field.len() >= 2 => Pane::Keys,
        _ => Pane::Inspector,
    }
}
