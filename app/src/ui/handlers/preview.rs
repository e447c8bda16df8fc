//! Driving the preview, and running tests.

use regraft::debug::{Breakpoint, Moment};
use regraft_formats::{Document, FileKind, Force, Outcome, ScenarioEvent, SourceFile, tree_file};

use crate::model::preview::Subject;
use crate::model::{Edit, file_path};
use crate::ui::editor::Editor;
use crate::ui::state::{Pane, Prompt, TestRun};

/// Makes the preview ready to run the open tree. If it can't, this tells the designer why and returns false.
fn get_ready(editor: &mut Editor) -> bool {
    if editor.preview.feed.is_some() {
        return true;
    }
    editor.preview_open_tree();
    editor.preview.sync(&editor.workspace);
    editor.preview.finish_restart();
    let Err(problems) = editor.preview.run() else { return true };
    let cause = match problems.first() {
        Some(problem) => format!("{}: {}", problem.file, problem.message),
        None => tr!("Open a tree first."),
    };
    editor.warn(tr!("The preview can't start: {0}", cause));
    false
}

pub fn toggle_playing(editor: &mut Editor) {
    let plays = !editor.preview.is_playing && get_ready(editor);
    editor.preview.set_playing(plays);
}

pub fn step(editor: &mut Editor) {
    if get_ready(editor) {
        editor.preview.set_playing(false);
        editor.preview.step(&editor.workspace);
    }
}

pub fn step_node(editor: &mut Editor) {
    if !get_ready(editor) {
        return;
    }
    editor.preview.set_playing(false);
    editor.preview.step_node(&editor.workspace);
    if let Some(node) = editor.preview.cursor().cloned() {
        editor.show_file(&tree_file(&node.tree));
        editor.reveal(node.id.to_string());
    }
}

pub fn step_back(editor: &mut Editor) {
    editor.preview.seek(editor.preview.tick_number().saturating_sub(1));
}

pub fn reset(editor: &mut Editor) {
    if editor.preview.feed.is_some() {
        editor.preview.seek(0);
    } else {
        editor.preview.reset(&editor.workspace);
        editor.preview_open_tree();
    }
}

pub fn toggle_breakpoint(editor: &mut Editor, breakpoint: Breakpoint) {
    if !editor.preview.breakpoints.remove(&breakpoint) {
        editor.preview.breakpoints.insert(breakpoint);
    }
}

pub fn break_on(editor: &mut Editor, on: Moment) {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return };
    toggle_breakpoint(editor, Breakpoint::Node { tree: tree.name().to_owned(), id: node.id.clone(), on });
}

/// Forcing the result that is forced already lets the node run again.
pub fn toggle_forced(editor: &mut Editor, result: Outcome) -> Edit {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return Ok(()) };
    let tree = tree.name().to_owned();
    if !get_ready(editor) {
        return Ok(());
    }
    let is_forced = editor.preview.forced(&tree, &node.id) == Some(result);
    let force = Force { tree, node: node.id.clone(), result: (!is_forced).then_some(result) };
    editor.preview.intervene(ScenarioEvent { force: Some(force), ..Default::default() })
}

pub fn save_as_test(editor: &mut Editor) {
    let name = match editor.preview.subject() {
        Some(Subject::Scenario(path)) => path.trim_end_matches(FileKind::Scenario.suffix()).to_owned(),
        Some(Subject::Tree(tree)) => format!("scenarios/{tree}"),
        None => return,
    };
    let help =
        tr!("The run up to this tick becomes a scenario that expects it. Keep the name to update this scenario.");
    editor.ask_for_text(Prompt::new(tr!("Save as test"), help).suggesting(name), write_test);
}

fn write_test(editor: &mut Editor, name: &str) -> Edit {
    let path = file_path(name, FileKind::Scenario)?;
    let subject = Subject::Scenario(path.clone());
    let scenario = Document::Scenario(editor.preview.as_test(&editor.workspace, &path)?);
    if editor.preview.subject() == Some(&subject) {
        editor.workspace.edit(&tr!("Save as test"), |sources| {
            sources.insert(SourceFile::unsaved(&path, scenario));
            Ok(())
        })?;
        editor.workspace.save([path.clone()])?;
    } else {
        editor.workspace.create(&tr!("Save as test"), &path, &scenario)?;
    }
    // What was done by hand is in the scenario now. Running that afresh keeps it from being done twice.
    let tick = editor.preview.tick_number();
    editor.preview.choose(&editor.workspace, subject);
    editor.preview.run_to(&editor.workspace, tick);
    editor.inform(tr!("Saved {0}", path));
    Ok(())
}

pub fn run_tests(editor: &mut Editor) {
    editor.tests = Some(TestRun::of(&editor.workspace));
    editor.show_pane(Pane::Tests);
}
