//! Launching a game, and acting on what a connected one says.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use regraft::live::Announcement;
use regraft_formats::{ScenarioEvent, Severity, SourceFile, Sources};
use regraft_sandbox::Simulation;

use super::{file, scenario};
use crate::language::{reworded, summary_of};
use crate::model::game::News;
use crate::model::preview::Subject;
use crate::model::{Edit, kinds, recording};
use crate::ui::actions::Toast;
use crate::ui::editor::{ABOUT_SAVING, Choice, Editor};
use crate::ui::state::{Pane, Prompt, has_lost_data, save_lines};

/// The Game panel has the rest of a save's report.
const TOAST_LINES: usize = 3;

/// Exchanges messages with the game. For each frame.
pub fn sync(editor: &mut Editor) {
    let saved = save_interrupted_recording(editor);
    editor.report(saved);
    for news in editor.game.sync(&editor.workspace, &mut editor.preview) {
        match news {
            News::Connected => {
                let declared = declare_new_nodes(editor);
                editor.report(declared);
            }
            News::Lost(game) => editor.inform(tr!("The connection to {0} has ended.", game)),
            News::Following => editor.show_previewed_tree(),
            News::Refused(reason) => editor.warn(tr!("The game refused: {0}", reworded(&reason))),
            News::Saved => report_save(editor),
        }
    }
}

/// Saves the recording of an agent that was left, or lost, while it was being recorded.
fn save_interrupted_recording(editor: &mut Editor) -> Edit {
    let Some(feed) = editor.preview.cut_short.take() else { return Ok(()) };
    let root = editor.workspace.root();
    let ticks = feed.record_from.unwrap_or_default()..=feed.newest();
    let path = recording::save(root, &recording::free_name(root, &feed), &recording::of(&feed, ticks))?;
    editor.inform(tr!("Saved {0}", path));
    Ok(())
}

fn report_save(editor: &mut Editor) {
    let Some(report) = editor.game.session().and_then(|session| session.save.as_ref()) else { return };
    let is_refused = !report.reload.held.is_empty() || report.kept.is_some() || has_lost_data(report);
    editor.toast(Toast {
        text: save_lines(editor.run(), report).into_iter().take(TOAST_LINES).collect::<Vec<_>>().join("\n"),
        severity: is_refused.then_some(Severity::Warning),
        // One save has one line, however often its counts change.
        topic: Some(ABOUT_SAVING),
    });
}

/// What taking a game's node declarations did to the project.
struct Adopted {
    changed_kinds: usize,
    /// The files that declare the game's nodes.
    files: BTreeSet<String>,
}

/// Declares the game's nodes that the project lacks, as an unsaved edit. None if there is no game to take them from.
fn adopt_nodes(editor: &mut Editor, replaces_differing: bool) -> Edit<Option<Adopted>> {
    let Some(session) = editor.game.session() else { return Ok(None) };
    let file = SourceFile::parse("game.nodes.json", session.connection.welcome().nodes.as_bytes());
    let Some(game_nodes) = file.nodes() else { return Ok(None) };
    let known = editor.workspace.kinds().clone();
    let (changed_kinds, files) = editor.workspace.edit(&tr!("Take the game's nodes"), |sources| {
        kinds::declare_game_nodes(sources, &known, game_nodes, replaces_differing)
    })?;
    Ok(Some(Adopted { changed_kinds, files }))
}

fn declare_new_nodes(editor: &mut Editor) -> Edit {
    if let Some(Adopted { changed_kinds: count @ 1.., .. }) = adopt_nodes(editor, false)? {
        editor.inform(tr!("New nodes from the game are in the palette: {0}. Save to keep them.", count));
    }
    Ok(())
}

/// Makes the project's declarations match the game's, and saves them.
pub fn save_nodes(editor: &mut Editor) -> Edit {
    let Some(Adopted { mut files, .. }) = adopt_nodes(editor, true)? else { return Ok(()) };
    files.retain(|path| editor.workspace.dirty().contains(path));
    editor.workspace.save(files)?;
    editor.inform(tr!("The project has the game's nodes."));
    Ok(())
}

/// A game plays the saved files, so this offers to save a scenario that it would otherwise miss.
pub fn launch(editor: &mut Editor) -> Edit {
    let is_saved =
        matches!(editor.preview.subject(), Some(Subject::Scenario(path)) if !editor.workspace.dirty().contains(path));
    if is_saved || editor.preview.scenario().is_none() {
        return launch_saved(editor);
    }
    let save_and_launch = |editor: &mut Editor| {
        // A tree that has no scenario gets one.
        editor.preview.edit_scenario(&mut editor.workspace, &tr!("New scenario"), |_, _| Ok(()))?;
        file::save_all(editor)?;
        launch_saved(editor)
    };
    let question =
        Choice::new(tr!("Save your changes?"), tr!("The game plays the scenario and the trees as they are saved."));
    editor.ask_to_choose(question.option(tr!("Save and launch"), save_and_launch));
    Ok(())
}

fn launch_saved(editor: &mut Editor) -> Edit {
    let saved = editor.workspace.saved();
    let scenario = match editor.preview.subject() {
        Some(Subject::Scenario(path)) => saved.get(path),
        _ => None,
    };
    let Some(scenario) = scenario else {
        editor.warn(tr!("Open a tree first."));
        return Ok(());
    };
    if let Err(problems) = Simulation::new(saved.clone(), scenario)
        && let Some(problem) = problems.first()
    {
        editor.warn(tr!("The game can't start: {0}", summary_of(problem)));
        return Ok(());
    }
    let path = editor.workspace.root().join(scenario.path());
    editor.show_pane(Pane::Game);
    // Following one NPC would keep the others from stopping at breakpoints.
    editor.game.follows_first = editor.preview.breakpoints.is_empty();
    spawn_game(&path).map_err(|error| tr!("The game can't start: {0}", error))
}

fn spawn_game(scenario: &std::path::Path) -> std::io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command.args(["play", "--wait-for-editor"]).arg(scenario).stdout(Stdio::null()).spawn()?;
    // Waiting for it keeps it from staying in the process table when it ends.
    std::thread::Builder::new().spawn(move || child.wait())?;
    Ok(())
}

pub fn connect_by_address(editor: &mut Editor) {
    let help = tr!("For a game on another device. Give the address and the token that it shows, with a space between.");
    editor.ask_for_text(Prompt::new(tr!("Connect to a game"), help), |editor, text| {
        let parts = text.split_once(' ').and_then(|(address, token)| Some((address.parse().ok()?, token.trim())));
        let (address, token) = parts.ok_or_else(|| tr!("Write it like this: 192.168.1.20:7070 3fa9c1…"))?;
        editor.game.connect(Some(Announcement::new("", address, token)), &mut editor.preview);
        editor.show_pane(Pane::Game);
        Ok(())
    });
}

pub fn try_edits(editor: &mut Editor) -> Edit {
    let sources = editor.workspace.sources();
    let mut unsaved = Sources::default();
    for file in editor.workspace.dirty().iter().filter_map(|path| sources.get(path)) {
        // The game has its own registrations, whatever is declared here.
        if file.nodes().is_none() {
            unsaved.insert(file.clone());
        }
    }
    if let Some(feed) = &mut editor.preview.feed {
        feed.tried = Some(sources.clone());
    }
    editor.game.try_files(unsaved.texts())
}

pub fn restart_npc(editor: &mut Editor) -> Edit {
    scenario::intervene(editor, ScenarioEvent { restart: true, ..ScenarioEvent::default() })?;
    editor.inform(tr!("It restarts at its next safe point."));
    Ok(())
}

/// Restarts the NPCs of the connected game, or with none, those of the preview.
pub fn restart_all(editor: &mut Editor) -> Edit {
    if !editor.game.restart_all() {
        let copy = editor.preview.restart_all(&mut editor.workspace)?;
        scenario::tell_of_copy(editor, copy);
    }
    editor.inform(tr!("They restart at their next safe points."));
    Ok(())
}

pub fn start_recording(editor: &mut Editor) {
    if let Some(feed) = &mut editor.preview.feed {
        feed.record_from = Some(feed.now());
    }
}

pub fn save_recording(editor: &mut Editor) {
    let Some(feed) = &editor.preview.feed else { return };
    let mark = feed.record_from.unwrap_or_default();
    // The designer may have scrubbed back to before the mark.
    let first = mark.min(feed.now()).max(feed.oldest());
    let last = mark.max(feed.now());
    let recorded = recording::of(feed, first..=last);
    let name = recording::free_name(editor.workspace.root(), feed);
    if mark < feed.oldest() {
        editor.warn(tr!("The recording outgrew the timeline, so its start is missing."));
    }
    let help = tr!("Ticks {0} to {1} go into the recordings folder, with the trees that ran.", first, last);
    editor.ask_for_text(Prompt::new(tr!("Save a recording"), help).suggesting(name), move |editor, name| {
        let path = recording::save(editor.workspace.root(), name, &recorded)?;
        if let Some(feed) = &mut editor.preview.feed {
            feed.record_from = None;
        }
        editor.inform(tr!("Saved {0}", path));
        Ok(())
    });
}
