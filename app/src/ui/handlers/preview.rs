//! Driving the preview, and running tests.

use regraft_formats::{Document, FileKind, Force, Outcome, ScenarioEvent, Severity, SourceFile, tree_file};
use regraft_sandbox::debug::{Breakpoint, Moment};
use regraft_sandbox::{Coverage, run_test};

use crate::model::file_path;
use crate::model::preview::Subject;
use crate::ui::Editor;
use crate::ui::dock::Pane;
use crate::ui::overlays::Prompt;
use crate::ui::panels::tests::TestRun;

/// Makes sure that the preview is of the showing tree and can run, or says why it can't.
fn is_ready(editor: &mut Editor) -> bool {
    if editor.preview.feed.is_some() {
        return true;
    }
    editor.follow_tab(true);
    editor.preview.sync(&editor.workspace);
    editor.preview.finish_restart();
    let Err(problems) = editor.preview.run() else { return true };
    let cause = problems.first().map_or_else(|| tr!("Open a tree first."), |it| format!("{}: {}", it.file, it.message));
    editor.tell(Some(Severity::Warning), tr!("The preview can't start: {0}", cause));
    false
}

pub fn toggle_playing(editor: &mut Editor) {
    let plays = !editor.preview.is_playing && is_ready(editor);
    editor.preview.set_playing(plays);
}

pub fn step(editor: &mut Editor) {
    if is_ready(editor) {
        editor.preview.set_playing(false);
        editor.preview.step(&editor.workspace);
    }
}

pub fn step_node(editor: &mut Editor) {
    if is_ready(editor) {
        editor.preview.set_playing(false);
        editor.preview.step_node(&editor.workspace);
        if let Some(node) = editor.preview.cursor().cloned() {
            editor.show_file(&tree_file(&node.tree));
            editor.tab_mut().into_iter().for_each(|tab| tab.canvas.reveal = Some(node.id.to_string()));
        }
    }
}

pub fn step_back(editor: &mut Editor) {
    editor.preview.seek(editor.preview.tick_number().saturating_sub(1));
}

pub fn reset(editor: &mut Editor) {
    if editor.preview.feed.is_some() {
        return editor.preview.seek(0);
    }
    editor.preview.reset(&editor.workspace);
    editor.follow_tab(true);
}

pub fn toggle_breakpoint(editor: &mut Editor, breakpoint: Breakpoint) {
    if !editor.preview.breakpoints.remove(&breakpoint) {
        editor.preview.breakpoints.insert(breakpoint);
    }
}

fn break_on(editor: &mut Editor, on: Moment) {
    let (Some(open), Some(node)) = (editor.open(), editor.selected()) else { return };
    toggle_breakpoint(editor, Breakpoint::Node { tree: open.name().to_owned(), id: node.id.clone(), on });
}

pub fn break_on_entry(editor: &mut Editor) {
    break_on(editor, Moment::Entry);
}

pub fn break_on_result(editor: &mut Editor) {
    break_on(editor, Moment::Result);
}

pub fn break_on_abort(editor: &mut Editor) {
    break_on(editor, Moment::Abort);
}

/// Forcing the result that is forced already lets the node run again.
fn toggle_forced(editor: &mut Editor, result: Outcome) {
    let (Some(open), Some(node), true) = (editor.open(), editor.selected(), is_ready(editor)) else { return };
    let result = Some(result).filter(|&result| editor.preview.forced(open.name(), &node.id) != Some(result));
    let force = Force { tree: open.name().to_owned(), node: node.id.clone(), result };
    editor.intervene(ScenarioEvent { force: Some(force), ..Default::default() });
}

pub fn force_success(editor: &mut Editor) {
    toggle_forced(editor, Outcome::Success);
}

pub fn force_failure(editor: &mut Editor) {
    toggle_forced(editor, Outcome::Failure);
}

pub fn save_as_test(editor: &mut Editor) {
    let name = match editor.preview.subject() {
        Some(Subject::Scenario(path)) => path.trim_end_matches(FileKind::Scenario.suffix()).to_owned(),
        Some(Subject::Tree(tree)) => format!("scenarios/{tree}"),
        None => return,
    };
    let help =
        tr!("The run up to this tick becomes a scenario that expects it. Keep the name to update this scenario.");
    Prompt::new(tr!("Save as test"), help, name).open(editor, |editor, name| {
        let path = file_path(name, FileKind::Scenario)?;
        let (subject, scenario) =
            (Subject::Scenario(path.clone()), Document::Scenario(editor.preview.as_test(&editor.workspace, &path)?));
        if editor.preview.subject() == Some(&subject) {
            editor.workspace.edit(&tr!("Save as test"), |sources| {
                sources.insert(SourceFile::unsaved(&path, scenario));
                Ok(())
            })?;
            editor.workspace.save([path.clone()])?;
        } else {
            editor.workspace.create(&tr!("Save as test"), &path, &scenario)?;
        }
        // What was done by hand is in the scenario now, and mustn't be done a second time.
        let tick = editor.preview.tick_number();
        editor.preview.choose(&editor.workspace, subject);
        editor.preview.run_to(&editor.workspace, tick);
        editor.tell(None, tr!("Saved {0}", path));
        Ok(())
    });
}

pub fn run_tests(editor: &mut Editor) {
    let (sources, mut coverage) = (editor.workspace.sources(), Coverage::default());
    let scenarios = sources.files().filter(|file| FileKind::of(file.path()) == Some(FileKind::Scenario));
    let results = scenarios.map(|file| (file.path().to_owned(), run_test(sources, file, &mut coverage))).collect();
    editor.panels.tests =
        Some(TestRun { results, coverage, shades_unreached: true, revision: editor.workspace.revision() });
    editor.shown_pane = Some(Pane::Tests);
}
