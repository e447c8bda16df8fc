//! The connected game: whether there is one, its agents, and what became of the last save.

use egui::{Button, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::language::quoted;
use crate::model::recording;
use crate::ui::handlers::game;
use crate::ui::widgets::{Row, empty, line, more_menu, named, rows, text_field};
use crate::ui::{Editor, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let palette = theme::palette(ui);
    let (color, state) = match (editor.game.visit(), editor.game.remote()) {
        (Some(visit), _) => (palette.success, tr!("Connected to {0}", visit.connection.welcome().game)),
        (None, Some(remote)) => (palette.running, tr!("Looking for a game at {0}", remote.address)),
        (None, None) => (palette.dim, tr!("No game is connected")),
    };
    line(
        ui,
        |ui| more_menu(ui, &tr!("Game"), |ui| menu(ui, editor)),
        |ui| ui.add(egui::Label::new(RichText::new(format!("{} {state}", icon::BROADCAST)).color(color)).truncate()),
    );
    if let Some(failure) = &editor.game.failure {
        ui.colored_label(palette.warning, failure);
    }
    if let Some(report) = editor.game.visit().and_then(|visit| visit.save.as_ref()) {
        let color = if report.reload.held.is_empty() && report.waiting.is_empty() && report.kept.is_none() {
            palette.text
        } else {
            palette.warning
        };
        let text = RichText::new(quoted(&game::save_text(editor, report))).color(color);
        ui.add(egui::Label::new(text).truncate());
    }
    followed(ui, editor);
    if editor.game.visit().is_some() {
        return agents(ui, editor);
    }
    empty(ui, &tr!("A game that runs on this project connects by itself."));
    if ui.vertical_centered(|ui| ui.button(tr!("Launch the game"))).inner.clicked() {
        game::launch(editor);
    }
}

fn menu(ui: &mut Ui, editor: &mut Editor) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let present = editor.game.visit().map(|visit| visit.game.clone());
    for other in editor.game.running.clone().into_iter().filter(|it| Some(it) != present.as_ref()) {
        if ui.button(tr!("Switch to {0}", format!("{} ({})", other.game, other.address.port()))).clicked() {
            editor.game.connect(Some(other), &mut editor.preview);
        }
    }
    if ui.button(tr!("Connect by address…")).clicked() {
        game::connect_by_address(editor);
    }
    if editor.game.remote().is_some() && ui.button(tr!("Disconnect")).clicked() {
        editor.game.connect(None, &mut editor.preview);
    }
    if ui.add_enabled(present.is_some(), Button::new(tr!("Save the game's nodes into the project"))).clicked() {
        game::take_nodes(editor, true);
    }
    ui.checkbox(&mut editor.game.stops_anyone, tr!("Any NPC stops at breakpoints while none is followed"));
    for name in recording::list(editor.workspace.root()) {
        if ui.button(tr!("Open the recording {0}", name)).clicked() {
            game::open_recording(editor, &name);
        }
    }
}

/// What can be done with the agent that the preview shows.
fn followed(ui: &mut Ui, editor: &mut Editor) {
    let Some(feed) = &editor.preview.feed else { return };
    let (is_trying, now) = (feed.live.as_ref().map(|live| live.is_trying), feed.now());
    let (has_mark, can_record) = (feed.record_from.is_some(), !feed.is_recording && now > 0);
    ui.horizontal_wrapped(|ui| {
        let mut button = |is_enabled, title: String, help: String| {
            let response = named(ui.add_enabled(is_enabled, Button::new(&title).small()), &title);
            response.on_hover_text(&help).on_disabled_hover_text(help).clicked()
        };
        let has_edits = editor.workspace.dirty().iter().any(|path| regraft_formats::tree_name(path).is_some());
        if is_trying.is_some() && button(has_edits, tr!("Try edits"), tr!("Runs the unsaved trees in this NPC alone."))
        {
            game::try_edits(editor);
        }
        if is_trying == Some(true) && button(true, tr!("Take back"), tr!("Puts this NPC back on the saved trees.")) {
            let result = editor.game.try_files(Default::default());
            editor.report(result);
        }
        if can_record && !has_mark {
            if button(
                true,
                tr!("Record"),
                tr!("Starts at the tick that is showing. Scrub back first to include the past."),
            ) {
                editor.preview.feed.iter_mut().for_each(|feed| feed.record_from = Some(now));
            }
        } else if can_record && button(true, tr!("Stop and save…"), tr!("Ends at the tick that is showing.")) {
            game::save_recording(editor);
        }
        if button(true, tr!("Back to the preview"), tr!("Lets go of this NPC, and shows the scenario again.")) {
            editor.preview.leave_feed();
        }
    });
}

fn agents(ui: &mut Ui, editor: &mut Editor) {
    let Some((matching, total)) = editor.game.visit().map(|visit| (visit.matching, visit.total)) else { return };
    let prompt = format!("{} {}", icon::MAGNIFYING_GLASS, tr!("Find an NPC"));
    let count = if matching == total { total.to_string() } else { format!("{matching} / {total}") };
    let typed =
        line(ui, |ui| drop(ui.weak(count)), |ui| text_field(ui, &tr!("Find an NPC"), &editor.game.filter, &prompt));
    typed.into_iter().for_each(|filter| editor.game.filter = filter);
    let (Some(visit), palette, mut picked) = (editor.game.visit(), theme::palette(ui), None) else { return };
    let live = editor.preview.feed.as_ref().and_then(|feed| feed.live.as_ref());
    rows(ui, visit.agents.len(), None, |ui, index| {
        let agent = &visit.agents[index];
        let followed = live.filter(|live| live.agent.id == agent.id);
        let mark = followed.filter(|live| live.is_paused).map(|_| (icon::PAUSE, palette.running));
        let tree = if agent.tree == agent.name { "" } else { &agent.tree };
        let row = Row::new(icon::PERSON, palette.accent, &agent.name).detail(tree).mark(mark);
        if row.selected(followed.is_some()).show(ui).clicked() {
            picked = Some(agent.clone());
        }
    });
    picked.iter().for_each(|agent| editor.game.follow(agent));
}
