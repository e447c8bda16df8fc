//! The project's scenarios, run as tests.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::tree_file;
use regraft_sandbox::{Coverage, TestOutcome};

use crate::model::label::Label;
use crate::ui::menu::scenario_title;
use crate::ui::widgets::{Row, empty, rows};
use crate::ui::{Editor, commands, theme};

pub struct TestRun {
    pub results: Vec<(String, TestOutcome)>,
    pub coverage: Coverage,
    pub shades_unreached: bool,
    /// The workspace's revision that they ran on.
    pub revision: u64,
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let palette = theme::palette(ui);
    ui.horizontal(|ui| {
        if ui.button(commands::RUN_TESTS.title()).clicked() {
            commands::RUN_TESTS.run(editor);
        }
        let Some(run) = &mut editor.panels.tests else { return };
        ui.checkbox(&mut run.shades_unreached, tr!("Shade unreached"));
        let failed = run.results.iter().filter(|(_, outcome)| !matches!(outcome, TestOutcome::Passed { .. })).count();
        let color = if run.revision != editor.workspace.revision() {
            palette.dim
        } else if failed == 0 {
            palette.success
        } else {
            palette.error
        };
        ui.colored_label(color, tr!("{0} passed, {1} failed", run.results.len() - failed, failed));
    });
    let Some(run) = &editor.panels.tests else {
        let count = editor.workspace.sources().files().filter(|file| file.scenario().is_some()).count();
        return empty(ui, &tr!("Scenarios to run: {0}. Preview > Save as test adds one.", count));
    };
    let (mut results, sources) = (run.results.clone(), editor.workspace.sources().clone());
    results.sort_by_key(|(_, outcome)| matches!(outcome, TestOutcome::Passed { .. }));
    let unreached = run.coverage.unreached(&sources);
    rows(ui, results.len() + unreached.len(), None, |ui, index| {
        let Some((path, outcome)) = results.get(index) else {
            let (tree, node) = unreached[index - results.len()];
            let label =
                sources.tree(tree).map(|doc| Label::of(node, doc, editor.workspace.kinds()).text()).unwrap_or_default();
            if Row::new(icon::FLASK, palette.dim, &tr!("Never reached: {0}", label)).detail(tree).show(ui).clicked() {
                editor.show_node(&tree_file(tree), Some(&node.id));
            }
            return;
        };
        let ((glyph, color), detail) = match outcome {
            TestOutcome::Passed { .. } => ((icon::CHECK_CIRCLE, palette.success), String::new()),
            TestOutcome::Failed(it) => (
                (icon::X_CIRCLE, palette.error),
                tr!("tick {0}, {1}: expected {2}, got {3}", it.tick, it.what, it.expected, it.seen),
            ),
            TestOutcome::Broken(problems) => (
                (icon::WARNING_OCTAGON, palette.error),
                problems.first().map(|it| it.message.clone()).unwrap_or_default(),
            ),
        };
        if Row::new(glyph, color, scenario_title(path)).detail(&crate::language::quoted(&detail)).show(ui).clicked() {
            editor.show_file(path);
            if let TestOutcome::Failed(mismatch) = outcome {
                editor.preview.run_to(&editor.workspace, mismatch.tick);
            }
        }
    });
}
