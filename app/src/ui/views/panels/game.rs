//! The connected game: whether there is one, its agents, and what became of the last save.

use std::path::Path;

use egui::{Button, Label, RichText, ScrollArea, TextWrapMode, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::tree_name;

use crate::language::quoted;
use crate::model::feed::Feed;
use crate::model::game::Game;
use crate::model::{Workspace, recording};
use crate::ui::actions::{Actions, GameAction, ReplayAction};
use crate::ui::commands::Command;
use crate::ui::look::theme::{self, Icon};
use crate::ui::state::{Run, has_lost_data, save_lines};
use crate::ui::widgets::{Row, empty, line, more_menu, named, rows, text_field};

/// A longer report of a save scrolls, so that the NPCs stay in view.
const REPORT_HEIGHT: f32 = 64.0;

pub fn show(ui: &mut Ui, game: &Game, run: Run, workspace: &Workspace, actions: &mut Actions) {
    let palette = theme::palette(ui);
    let (color, state) = match (game.session(), game.remote()) {
        (Some(session), _) => (palette.success, tr!("Connected to {0}", session.connection.welcome().game)),
        (None, Some(remote)) => (palette.running, tr!("Looking for a game at {0}", remote.address)),
        (None, None) => (palette.dim, tr!("No game is connected")),
    };
    line(
        ui,
        |ui| more_menu(ui, &tr!("Game"), |ui| menu(ui, game, workspace.root(), actions)),
        |ui| ui.add(Label::new(RichText::new(format!("{} {state}", icon::BROADCAST)).color(color)).truncate()),
    );
    if let Some(failure) = &game.failure {
        ui.colored_label(palette.warning, failure);
    }
    if let Some(report) = game.session().and_then(|session| session.save.as_ref()) {
        let is_complete = report.reload.held.is_empty() && report.waiting.is_empty() && report.kept.is_none();
        let color = if is_complete && !has_lost_data(report) { palette.text } else { palette.warning };
        ScrollArea::vertical().id_salt("save report").max_height(REPORT_HEIGHT).min_scrolled_height(0.0).show(
            ui,
            |ui| {
                for line in save_lines(run, report) {
                    ui.add(Label::new(RichText::new(quoted(&line)).color(color)).wrap());
                }
            },
        );
    }
    if let Some(feed) = &run.preview.feed {
        let has_edits = workspace.dirty().iter().any(|path| tree_name(path).is_some());
        ui.horizontal_wrapped(|ui| followed_agent_buttons(ui, feed, has_edits, actions));
    }
    if game.session().is_some() {
        return agent_list(ui, game, run.preview.feed.as_ref(), actions);
    }
    empty(ui, &tr!("A game that runs on this project connects by itself."));
    if ui.vertical_centered(|ui| ui.button(tr!("Launch the game"))).inner.clicked() {
        actions.push(Command::LaunchGame);
    }
}

fn menu(ui: &mut Ui, game: &Game, root: &Path, actions: &mut Actions) {
    ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
    let connected = game.session().map(|session| &session.game);
    for other in game.running.iter().filter(|&other| Some(other) != connected) {
        if ui.button(tr!("Switch to {0}", format!("{} ({})", other.game, other.address.port()))).clicked() {
            actions.push(GameAction::Connect(other.clone()));
        }
    }
    if ui.button(tr!("Connect by address…")).clicked() {
        actions.push(Command::ConnectByAddress);
    }
    if game.remote().is_some() && ui.button(tr!("Disconnect")).clicked() {
        actions.push(GameAction::Disconnect);
    }
    let restart = ui.add_enabled(connected.is_some(), Button::new(Command::RestartAll.title()));
    if restart.on_hover_text(tr!("Restart every NPC from the top, with cooldowns and use limits as new")).clicked() {
        actions.push(Command::RestartAll);
    }
    if ui.add_enabled(connected.is_some(), Button::new(tr!("Save the game's nodes into the project"))).clicked() {
        actions.push(GameAction::SaveNodes);
    }
    let mut stops_anyone = game.stops_anyone;
    if ui.checkbox(&mut stops_anyone, tr!("Any NPC stops at breakpoints while none is followed")).changed() {
        actions.push(GameAction::StopAnyone(stops_anyone));
    }
    for name in recording::list(root) {
        if ui.button(tr!("Open the recording {0}", name)).clicked() {
            actions.push(ReplayAction::Open(name));
        }
    }
}

fn followed_agent_buttons(ui: &mut Ui, feed: &Feed, has_edits: bool, actions: &mut Actions) {
    let mut button = |action: GameAction, is_enabled, title: String, help: String| {
        let response = named(ui.add_enabled(is_enabled, Button::new(&title).small()), &title);
        if response.on_hover_text(&help).on_disabled_hover_text(help).clicked() {
            actions.push(action);
        }
    };
    if let Some(live) = &feed.live {
        button(GameAction::TryEdits, has_edits, tr!("Try edits"), tr!("Runs the unsaved trees in this NPC alone."));
        let help = tr!("Starts it from the top, with its cooldowns and use limits as new. It keeps its actor keys.");
        button(GameAction::RestartNpc, true, Command::RestartNpc.title(), help);
        if live.is_trying {
            button(GameAction::TakeBackEdits, true, tr!("Take back"), tr!("Puts this NPC back on the saved trees."));
        }
    }
    if !feed.is_recording && feed.now() > 0 {
        if feed.record_from.is_none() {
            let help = tr!("Starts at the tick that is showing. Scrub back first to include the past.");
            button(GameAction::StartRecording, true, tr!("Record"), help);
        } else {
            button(GameAction::SaveRecording, true, tr!("Stop and save…"), tr!("Ends at the tick that is showing."));
        }
    }
    let help = tr!("Lets go of this NPC, and shows the scenario again.");
    button(GameAction::Leave, true, tr!("Back to the preview"), help);
}

fn agent_list(ui: &mut Ui, game: &Game, feed: Option<&Feed>, actions: &mut Actions) {
    let Some(session) = game.session() else { return };
    let title = tr!("Find an NPC");
    let hint = format!("{} {title}", icon::MAGNIFYING_GLASS);
    let count = |ui: &mut Ui| {
        let total = session.total;
        ui.weak(if session.matching == total { total.to_string() } else { format!("{} / {total}", session.matching) });
    };
    if let Some(filter) = line(ui, count, |ui| text_field(ui, &title, &game.filter, &hint)) {
        actions.push(GameAction::Filter(filter));
    }
    let palette = theme::palette(ui);
    let live = feed.and_then(|feed| feed.live.as_ref());
    rows(ui, session.agents.len(), None, |ui, index| {
        let agent = &session.agents[index];
        let followed = live.filter(|live| live.agent.id == agent.id);
        let is_paused = followed.is_some_and(|live| live.is_paused);
        let kind = match &agent.archetype {
            Some(archetype) => format!("{archetype} ({})", agent.tree),
            None if agent.tree == agent.name => String::new(),
            None => agent.tree.clone(),
        };
        let row = Row::new(Icon::new(icon::PERSON, palette.accent), &agent.name)
            .detail(&kind)
            .mark(is_paused.then(|| Icon::new(icon::PAUSE, palette.running)))
            .selected(followed.is_some());
        if row.show(ui).clicked() {
            actions.push(GameAction::Follow(agent.clone()));
        }
    });
}
