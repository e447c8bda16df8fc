//! Everything that is wrong in the project, as it is being edited.

use egui::{RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, Problem, tree_name};

use crate::language::quoted;
use crate::model::label::Label;
use crate::model::tree_edit;
use crate::ui::dock::Pane;
use crate::ui::widgets::{Row, empty, hint, rows};
use crate::ui::{Editor, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let (palette, checked) = (theme::palette(ui), editor.workspace.problems().clone());
    let of_preview = editor
        .preview
        .run()
        .err()
        .unwrap_or_default()
        .iter()
        .filter(|it| FileKind::of(&it.file) == Some(FileKind::Scenario));
    let of_preview: Vec<_> = of_preview.filter(|it| !checked.contains(it)).cloned().collect();
    let mut problems: Vec<_> = checked.iter().chain(&of_preview).collect();
    problems.sort_by_key(|problem| {
        (editor.tab().is_none_or(|tab| tab.path != problem.file), problem.node.is_none(), problem.severity)
    });
    if problems.is_empty() {
        return empty(ui, &format!("{} {}", icon::CHECK_CIRCLE, tr!("No problems in the project.")));
    }
    super::keys::missing(ui, editor);
    rows(ui, problems.len(), None, |ui, index| {
        let problem = problems[index];
        let ((glyph, color), tree) = (palette.severity(problem.severity), editor.workspace.tree(&problem.file));
        let node = tree
            .zip(problem.node.as_ref())
            .and_then(|(tree, id)| Some(Label::of(tree_edit::find(tree, id)?, tree, editor.workspace.kinds())));
        let place = match (node, problem.position) {
            (Some(node), _) => format!("{} › {}", tree_name(&problem.file).unwrap_or_default(), node.title),
            (None, Some(position)) => format!("{}:{}", problem.file, position.line),
            (None, None) => problem.file.clone(),
        };
        let response = Row::new(glyph, color, &place).detail(&quoted(&problem.message)).show(ui);
        if hint(response, problem.fix.as_deref().unwrap_or_default()).clicked() {
            editor.show_node(&problem.file, problem.node.as_deref());
            editor.shown_pane = (problem.field == ["conflicts"]).then_some(Pane::Changes).or(editor.shown_pane);
            editor.shown_pane.get_or_insert(if problem.node.is_some() || problem.field.len() < 2 {
                Pane::Inspector
            } else {
                Pane::Keys
            });
        }
    });
}

/// A problem and its fix, under the field that it is about.
pub fn explain(ui: &mut Ui, problem: &Problem) {
    let (glyph, color) = theme::palette(ui).severity(problem.severity);
    let own_field = problem.field.last().map(|name| format!("`{name}`: ")).unwrap_or_default();
    ui.label(
        RichText::new(format!("{glyph} {}", quoted(problem.message.trim_start_matches(&own_field))))
            .color(color)
            .size(12.0),
    );
    problem.fix.iter().for_each(|fix| {
        drop(ui.label(RichText::new(format!("{} {}", icon::LIGHTBULB, quoted(fix))).weak().size(12.0)))
    });
}
