//! Exploring trees, and replaying recordings on them.

use regraft_formats::{Document, FileKind, ScenarioDoc, tree_file};
use regraft_sandbox::debug::finding_text;
use regraft_sandbox::explore::{Finding, npcs_to_explore};

use crate::model::exploration::{Exploration, scenario_name};
use crate::model::preview::Subject;
use crate::model::replaying::{Replaying, Side};
use crate::model::scenario_edit::{free_path, stem};
use crate::model::{Edit, tree_edit};
use crate::ui::actions::{ExploreAction, ReplayAction};
use crate::ui::editor::Editor;
use crate::ui::state::Pane;

/// Takes in a finished exploration, and replays an open recording after an edit. For each frame.
pub fn sync(editor: &mut Editor) {
    if let Some(exploration) = &mut editor.exploration {
        exploration.sync(&editor.workspace);
    }
    editor.replaying.take_if(|_| editor.preview.feed.as_ref().is_none_or(|feed| !feed.is_recording));
    let Some(replaying) = &mut editor.replaying else { return };
    if replaying.is_behind(&editor.workspace) && !editor.workspace.is_in_gesture() {
        let tick = editor.preview.tick_number();
        replaying.replay(&editor.workspace);
        editor.preview.show_feed(replaying.feed());
        if replaying.parting().is_none() {
            editor.preview.seek(tick);
        }
    }
}

pub fn explore_project(editor: &mut Editor) -> Edit {
    explore(editor, npcs_to_explore(editor.workspace.sources()))
}

/// A subtree is explored in the tree that the preview runs it in.
pub fn explore_open_tree(editor: &mut Editor) -> Edit {
    let Some(open) = editor.open_tree() else { return Ok(()) };
    let is_npc = npcs_to_explore(editor.workspace.sources()).iter().any(|npc| npc == open.name());
    let outer = editor.preview.scenario().filter(|_| !is_npc);
    let npc = outer.map_or(open.name(), |scenario| &scenario.tree).to_owned();
    explore(editor, vec![npc])
}

fn explore(editor: &mut Editor, npcs: Vec<String>) -> Edit {
    let ctx = editor.ctx.clone();
    let wake = std::sync::Arc::new(move || ctx.request_repaint());
    editor.exploration = Some(Exploration::begin(&editor.workspace, npcs, wake)?);
    editor.show_pane(Pane::Explore);
    Ok(())
}

pub fn apply_to_exploration(editor: &mut Editor, action: ExploreAction) -> Edit {
    let Some(exploration) = &editor.exploration else { return Ok(()) };
    let finding = |place| exploration.finding(place).cloned();
    match action {
        ExploreAction::Stop => exploration.stop(),
        ExploreAction::Open(place) if let Some(finding) = finding(place) => open_finding(editor, &finding),
        ExploreAction::Keep(place) if let Some(finding) = finding(place) => keep_as_test(editor, &finding)?,
        ExploreAction::SetDismissed(place, is_dismissed) if let Some(finding) = finding(place) => {
            set_dismissed(editor, &finding, is_dismissed)?;
        }
        _ => {}
    }
    Ok(())
}

/// A finding's scenario, which says what it shows, and a path that no file has.
fn scenario_file(editor: &Editor, finding: &Finding) -> Option<(String, ScenarioDoc)> {
    let help = finding_text(finding, &|sentence| editor.run().sentence_text(sentence));
    let path = free_path(editor.workspace.sources(), &format!("scenarios/{}", scenario_name(finding)));
    Some((path, ScenarioDoc { help, ..finding.witness.as_ref()?.scenario.clone() }))
}

fn show_finding(editor: &mut Editor, finding: &Finding, subject: Option<Subject>) {
    if let Some((subject, witness)) = subject.zip(finding.witness.as_ref()) {
        editor.choose_subject(subject, None);
        editor.preview.run_to(&editor.workspace, witness.tick);
    }
    editor.show_node(&tree_file(&finding.node.tree), Some(finding.node.node.clone()));
}

fn open_finding(editor: &mut Editor, finding: &Finding) {
    let subject = scenario_file(editor, finding).map(|(path, scenario)| Subject::Finding(path, Box::new(scenario)));
    show_finding(editor, finding, subject);
}

fn keep_as_test(editor: &mut Editor, finding: &Finding) -> Edit {
    let Some((path, scenario)) = scenario_file(editor, finding) else { return Ok(()) };
    let path = crate::model::file_path(stem(&path), FileKind::Scenario)?;
    editor.workspace.create(&tr!("Keep as a test"), &path, &Document::Scenario(scenario))?;
    editor.inform(tr!("Saved {0}", path));
    show_finding(editor, finding, Some(Subject::Scenario(path)));
    Ok(())
}

fn set_dismissed(editor: &mut Editor, finding: &Finding, is_dismissed: bool) -> Edit {
    let word = finding.fault.dismissal();
    let label = if is_dismissed { tr!("Dismiss for good") } else { tr!("Bring back") };
    editor.workspace.edit_tree(&label, &tree_file(&finding.node.tree), |tree| {
        let dismissed = &mut tree_edit::node_mut(tree, &finding.node.node)?.dismissed;
        dismissed.retain(|other| other != word);
        dismissed.extend(is_dismissed.then(|| word.to_owned()));
        Ok(())
    })
}

pub fn open_recording(editor: &mut Editor, name: &str) -> Edit {
    editor.replaying = Some(Replaying::open(&editor.workspace, name)?);
    show_side(editor, Side::Recorded);
    if editor.replaying.as_ref().is_some_and(Replaying::can_be_replayed) {
        editor.show_pane(Pane::Replay);
    }
    Ok(())
}

pub fn apply_to_replay(editor: &mut Editor, action: ReplayAction) -> Edit {
    match action {
        ReplayAction::Open(name) => open_recording(editor, &name)?,
        ReplayAction::Show(side) => show_side(editor, side),
        ReplayAction::GoOn => {
            if let Some(replaying) = &mut editor.replaying {
                replaying.goes_on = true;
                replaying.replay(&editor.workspace);
            }
            show_side(editor, Side::Replayed);
            editor.preview.set_playing(true);
        }
    }
    Ok(())
}

fn show_side(editor: &mut Editor, side: Side) {
    let Some(replaying) = &mut editor.replaying else { return };
    replaying.shown = side;
    editor.preview.show_feed(replaying.feed());
    match replaying.parting().and_then(|parting| parting.branch(side).node.clone()) {
        Some(node) if editor.workspace.sources().tree(&node.tree).is_some() => {
            editor.show_node(&tree_file(&node.tree), Some(node.id.to_string()));
        }
        _ => editor.show_previewed_tree(),
    }
}
