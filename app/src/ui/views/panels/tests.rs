//! The project's scenarios, run as tests.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{Node, tree_file};
use regraft_sandbox::TestOutcome;
use regraft_sandbox::debug::{breach_text, intent_text};

use crate::language::{message_of, quoted};
use crate::model::Workspace;
use crate::model::label::Label;
use crate::ui::actions::{Actions, FileAction, PreviewAction};
use crate::ui::commands::Command;
use crate::ui::look::theme::{self, Icon};
use crate::ui::state::{Run, ScenarioPart, TestResult, TestRun};
use crate::ui::views::parts::names::scenario_title;
use crate::ui::widgets::{Row, empty, rows};

pub fn show(ui: &mut Ui, workspace: &Workspace, run: Run, tests: Option<&TestRun>, actions: &mut Actions) {
    ui.horizontal(|ui| {
        if ui.button(Command::RunTests.title()).clicked() {
            actions.push(Command::RunTests);
        }
        if let Some(tests) = tests {
            show_summary(ui, tests, workspace, actions);
        }
    });
    let Some(tests) = tests else {
        let count = workspace.sources().files().filter(|file| file.scenario().is_some()).count();
        return empty(ui, &tr!("Scenarios to run: {0}. To add a test, right-click a node and choose Test.", count));
    };
    let mut unreached = tests.coverage.unreached(workspace.sources());
    unreached.retain(|(name, node)| workspace.sources().tree(name).is_some_and(|tree| tests.had(name, tree, &node.id)));
    rows(ui, tests.results.len() + unreached.len(), None, |ui, index| match tests.results.get(index) {
        Some(result) => show_result(ui, result, run, actions),
        None => {
            let (tree, node) = unreached[index - tests.results.len()];
            show_unreached(ui, tree, node, workspace, actions);
        }
    });
}

fn show_summary(ui: &mut Ui, tests: &TestRun, workspace: &Workspace, actions: &mut Actions) {
    let mut shades = tests.shades_unreached;
    if ui.checkbox(&mut shades, tr!("Shade unreached")).changed() {
        actions.push(PreviewAction::ShadeUnreached(shades));
    }
    let palette = theme::palette(ui);
    let passed = tests.results.iter().filter(|result| result.has_passed()).count();
    let failed = tests.results.len() - passed;
    let color = if tests.revision != workspace.revision() {
        palette.dim
    } else if failed == 0 {
        palette.success
    } else {
        palette.error
    };
    ui.colored_label(color, tr!("{0} passed, {1} failed", passed, failed));
}

fn show_result(ui: &mut Ui, result: &TestResult, run: Run, actions: &mut Actions) {
    let palette = theme::palette(ui);
    let (icon, detail) = match &result.outcome {
        TestOutcome::Passed { .. } => (Icon::new(icon::CHECK_CIRCLE, palette.success), String::new()),
        TestOutcome::Failed(mismatch) => (
            Icon::new(icon::X_CIRCLE, palette.error),
            tr!("tick {0}, {1}: expected {2}, got {3}", mismatch.tick, mismatch.what, mismatch.expected, mismatch.seen),
        ),
        TestOutcome::Unmet(breach) => {
            let render = |sentence: &_| run.sentence_text(sentence);
            let cause = tr!("Seed {0}, tick {1}: {2}", breach.seed, breach.tick, breach_text(breach, &render));
            (Icon::new(icon::X_CIRCLE, palette.error), format!("{} · {cause}", intent_text(&breach.intent, &render)))
        }
        TestOutcome::Broken(problems) => (
            Icon::new(icon::WARNING_OCTAGON, palette.error),
            problems
                .first()
                .map(|problem| match ScenarioPart::of(problem) {
                    Some(ScenarioPart::Intent(index)) => tr!("Intent {0}: {1}", index + 1, message_of(problem)),
                    _ => message_of(problem),
                })
                .unwrap_or_default(),
        ),
    };
    if Row::new(icon, scenario_title(&result.path)).detail(&quoted(&detail)).show(ui).clicked() {
        if result.has_passed() {
            actions.push(FileAction::Show(result.path.clone()));
        } else {
            actions.push(PreviewAction::OpenFailure(result.path.clone()));
        }
    }
}

fn show_unreached(ui: &mut Ui, tree: &str, node: &Node, workspace: &Workspace, actions: &mut Actions) {
    let label = workspace.sources().tree(tree).map(|doc| Label::of(node, doc, workspace.kinds()).text());
    let title = tr!("Never reached: {0}", label.unwrap_or_default());
    if Row::new(Icon::new(icon::FLASK, theme::palette(ui).dim), &title).detail(tree).show(ui).clicked() {
        actions.show_node(&tree_file(tree), Some(&node.id));
    }
}
