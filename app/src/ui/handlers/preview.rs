//! Driving the preview.

use regraft::debug::{Breakpoint, Moment};
use regraft_formats::{Force, Outcome, ScenarioEvent, Severity, tree_file};

use super::scenario;
use crate::language::summary_of;
use crate::model::Edit;
use crate::ui::actions::Toast;
use crate::ui::editor::{ABOUT_STARTING, Editor};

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
        Some(problem) => summary_of(problem),
        None => tr!("Open a tree first."),
    };
    let text = tr!("The preview can't start: {0}", cause);
    editor.toast(Toast { text, severity: Some(Severity::Warning), topic: Some(ABOUT_STARTING) });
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
    let tree = tree.name().to_owned();
    let at = |id| Breakpoint::Node { tree: tree.clone(), id, on };
    let had_it = editor.preview.breakpoints.contains(&at(node.id.clone()));
    for breakpoint in editor.selected_ids().into_iter().map(at) {
        if had_it {
            editor.preview.breakpoints.remove(&breakpoint);
        } else {
            editor.preview.breakpoints.insert(breakpoint);
        }
    }
}

/// Forcing the result that is forced already lets the node run again.
pub fn toggle_forced(editor: &mut Editor, result: Outcome) -> Edit {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return Ok(()) };
    let tree = tree.name().to_owned();
    if !get_ready(editor) {
        return Ok(());
    }
    let is_forced = editor.preview.forced(&tree, &node.id) == Some(result);
    for node in editor.selected_ids() {
        let force = Force { tree: tree.clone(), node, result: (!is_forced).then_some(result) };
        scenario::intervene(editor, ScenarioEvent { force: Some(force), ..Default::default() })?;
    }
    Ok(())
}
