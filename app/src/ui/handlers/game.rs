//! Launching a game, and acting on what a connected one says.

use std::process::{Command, Stdio};

use regraft::live::Announcement;
use regraft::live::protocol::{SaveReport, Waiting};
use regraft_formats::{Severity, SourceFile, Sources};

use crate::model::game::News;
use crate::model::preview::Subject;
use crate::model::{kinds, recording, texts};
use crate::ui::Editor;
use crate::ui::dock::Pane;
use crate::ui::overlays::Prompt;

pub fn catch_up(editor: &mut Editor) {
    if let Some(feed) = editor.preview.cut_short.take() {
        let (root, stretch) = (editor.workspace.root(), feed.record_from.unwrap_or_default()..=feed.newest());
        let saved = recording::save(root, &recording::free_name(root, &feed), &recording::of(&feed, stretch));
        editor.report(saved).into_iter().for_each(|path| editor.tell(None, tr!("Saved {0}", path)));
    }
    for news in editor.game.sync(&editor.workspace, &mut editor.preview) {
        match news {
            News::Connected => take_nodes(editor, false),
            News::Lost(game) => editor.tell(None, tr!("The connection to {0} has ended.", game)),
            News::Following => editor.show_previewed_tree(),
            News::Refused(reason) => editor.tell(Some(Severity::Warning), tr!("The game refused: {0}", reason)),
            News::Saved => {
                let Some(report) = editor.game.visit().and_then(|visit| visit.save.clone()) else { continue };
                // One save has one line, however often its count changes.
                let text = crate::language::quoted(&save_text(editor, &report));
                let earlier = editor.panels.save_toast.replace(text.clone());
                editor.toasts.retain(|toast| Some(&toast.text) != earlier.as_ref());
                editor
                    .tell((!report.reload.held.is_empty() || report.kept.is_some()).then_some(Severity::Warning), text);
            }
        }
    }
}

/// Such as "37 NPCs updated, 2 waiting for Leap Slam".
pub fn save_text(editor: &Editor, SaveReport { reload, updated, waiting, kept, .. }: &SaveReport) -> String {
    let waits = waiting.iter().map(|Waiting { action, count, .. }| {
        let action =
            action.as_ref().map_or_else(|| tr!("a safe point"), |(node, kind)| editor.node_text_as(node, Some(kind)));
        tr!("{0} waiting for {1}", count, action)
    });
    let taken = match (*updated, waiting.is_empty() && kept.is_none()) {
        (0, true) => Some(tr!("The game took the save. No NPC runs it now.")),
        (0, false) => Some(tr!("Saved into the game")),
        (1, _) => Some(tr!("1 NPC updated")),
        (count, _) => Some(tr!("{0} NPCs updated", count)),
    };
    let taken = taken.filter(|_| !reload.applied.is_empty()).into_iter().chain(waits).collect::<Vec<_>>().join(", ");
    let kept = kept.as_ref().map(|(count, cause)| tr!("{0} kept the old tree: {1}", count, cause));
    let refused = reload.problems.first().map(|problem| {
        let line = problem.position.map(|at| format!(":{}", at.line)).unwrap_or_default();
        tr!("The game keeps the last good version. {0}", format!("{}{line}: {}", problem.file, problem.message))
    });
    [taken].into_iter().filter(|it| !it.is_empty()).chain(refused).chain(kept).collect::<Vec<_>>().join(". ")
}

/// Declares the game's nodes that the project lacks, as an unsaved edit. With `saves`, it also brings those that
/// differ up to date, and saves them.
pub fn take_nodes(editor: &mut Editor, saves: bool) {
    let Some(visit) = editor.game.visit() else { return };
    let file = SourceFile::parse("game.nodes.json", visit.connection.welcome().nodes.as_bytes());
    let (Some(theirs), known) = (file.nodes(), editor.workspace.kinds().clone()) else { return };
    let mut adopted = editor.workspace.sources().clone();
    let Some((changed, files)) = editor.report(kinds::adopt(&mut adopted, &known, theirs, saves)) else { return };
    if changed > 0 {
        let result = editor.workspace.edit(&tr!("Take the game's nodes"), |sources| {
            *sources = adopted;
            Ok(())
        });
        editor.report(result);
    }
    if saves {
        let unsaved: Vec<_> = files.into_iter().filter(|path| editor.workspace.dirty().contains(path)).collect();
        let result = editor.workspace.save(unsaved);
        editor.report(result).into_iter().for_each(|()| editor.tell(None, tr!("The project has the game's nodes.")));
    } else if changed > 0 {
        editor.tell(None, tr!("New nodes from the game are in the palette: {0}. Save to keep them.", changed));
    }
}

pub fn launch(editor: &mut Editor) {
    let scenario = match editor.preview.subject() {
        Some(Subject::Scenario(path)) if editor.workspace.saved().get(path).is_some() => path.clone(),
        _ => {
            return editor
                .tell(Some(Severity::Warning), tr!("The game plays a saved scenario. Pick one, or use Save as test."));
        }
    };
    let (saved, path) = (editor.workspace.saved(), editor.workspace.root().join(&scenario));
    let problems = saved.get(&scenario).and_then(|file| regraft_sandbox::Simulation::new(saved.clone(), file).err());
    if let Some(problem) = problems.iter().flatten().next() {
        return editor.tell(Some(Severity::Warning), tr!("The game can't start: {0}", problem));
    }
    let started = std::env::current_exe().and_then(|program| {
        let mut child =
            Command::new(program).args(["play", "--wait-for-editor"]).arg(path).stdout(Stdio::null()).spawn()?;
        std::thread::Builder::new().spawn(move || child.wait())
    });
    editor.report(started.map_err(|error| tr!("The game can't start: {0}", error)));
    editor.shown_pane = Some(Pane::Game);
    // Following one NPC would keep the others from stopping at breakpoints.
    editor.game.follows_first = editor.preview.breakpoints.is_empty();
}

pub fn connect_by_address(editor: &mut Editor) {
    let help = tr!("For a game on another device. Give the address and the token that it shows, with a space between.");
    Prompt::new(tr!("Connect to a game"), help, String::new()).open(editor, |editor, text| {
        let parts =
            text.trim().split_once(' ').and_then(|(address, token)| Some((address.parse().ok()?, token.trim())));
        let (address, token) = parts.ok_or_else(|| tr!("Write it like this: 192.168.1.20:7070 3fa9c1…"))?;
        editor.game.connect(Some(Announcement::new("", address, token)), &mut editor.preview);
        editor.shown_pane = Some(Pane::Game);
        Ok(())
    });
}

pub fn try_edits(editor: &mut Editor) {
    let (sources, mut unsaved) = (editor.workspace.sources().clone(), Sources::default());
    editor.workspace.dirty().iter().filter_map(|path| sources.get(path)).for_each(|file| unsaved.insert(file.clone()));
    let mut files = texts(&unsaved);
    // The game has its own registrations, whatever is declared here.
    files.retain(|path, _| unsaved.get(path).is_some_and(|file| file.nodes().is_none()));
    let result = editor.game.try_files(files);
    editor.report(result);
    editor.preview.feed.iter_mut().for_each(|feed| feed.tried = Some(sources.clone()));
}

pub fn save_recording(editor: &mut Editor) {
    let Some(feed) = &editor.preview.feed else { return };
    let (from, now) = (feed.record_from.unwrap_or_default(), feed.now());
    let (stretch, is_cut) = (from.min(now).max(feed.oldest())..=from.max(now), from < feed.oldest());
    let (name, recorded) = (recording::free_name(editor.workspace.root(), feed), recording::of(feed, stretch.clone()));
    if is_cut {
        editor.tell(Some(Severity::Warning), tr!("The recording outgrew the timeline, so its start is missing."));
    }
    let help =
        tr!("Ticks {0} to {1} go into the recordings folder, with the trees that ran.", stretch.start(), stretch.end());
    Prompt::new(tr!("Save a recording"), help, name).open(editor, move |editor, name| {
        let path = recording::save(editor.workspace.root(), name, &recorded)?;
        editor.preview.feed.iter_mut().for_each(|feed| feed.record_from = None);
        editor.tell(None, tr!("Saved {0}", path));
        Ok(())
    });
}

pub fn open_recording(editor: &mut Editor, name: &str) {
    if let Some(feed) = editor.report(recording::open(editor.workspace.root(), name)) {
        editor.preview.show_feed(feed);
        editor.show_previewed_tree();
    }
}
