//! The bar at the top: the menus, and the preview's controls.

use egui::{Button, ComboBox, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::FileKind;

use super::commands::{self, Command, Menu};
use super::dock::Pane;
use super::editor::Request;
use super::widgets::{command_button, named};
use super::{Editor, theme};
use crate::model::preview::Subject;

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 5.0;
        let menus = [
            (Menu::File, tr!("File")),
            (Menu::Edit, tr!("Edit")),
            (Menu::Node, tr!("Node")),
            (Menu::View, tr!("View")),
        ];
        for (menu, title) in menus.into_iter().chain([(Menu::Preview, tr!("Preview"))]) {
            ui.menu_button(title, |ui| items(ui, editor, menu));
        }
        ui.separator();
        for command in [&commands::SAVE, &commands::UNDO, &commands::REDO] {
            command_button(ui, editor, command);
        }
        ui.separator();
        ui.set_style(ui.ctx().global_style());
        transport(ui, editor);
    });
}

fn items(ui: &mut Ui, editor: &mut Editor, menu: Menu) {
    let commands: Vec<_> = commands::ALL.iter().filter(|command| command.menu == menu).collect();
    for (index, group) in commands.chunk_by(|a, b| a.group == b.group).enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|command| item(ui, editor, command));
        match (menu, index) {
            (Menu::File, 1) => {
                drop(ui.menu_button((icon::CLOCK_COUNTER_CLOCKWISE, tr!("Recent projects")), |ui| recent(ui, editor)))
            }
            (Menu::View, 2) => drop(ui.menu_button((icon::SQUARES_FOUR, tr!("Panels")), |ui| panels(ui, editor))),
            _ => {}
        }
    }
}

pub fn item(ui: &mut Ui, editor: &mut Editor, command: &Command) {
    let title = command.full_title(editor);
    let button = Button::new((command.icon, title.as_str())).shortcut_text(command.shortcut_text(ui.ctx()));
    if named(ui.add_enabled(command.applies(editor), button.wrap_mode(egui::TextWrapMode::Extend)), &title).clicked() {
        command.run(editor);
    }
}

/// The context menu of the selected node.
pub fn for_node(ui: &mut Ui, editor: &mut Editor) {
    use commands::{
        ADD, ADD_SIBLING, CHANGE_KIND, COPY, CUT, DELETE, DISABLE, DUPLICATE, ENTER, FOLD, PASTE, RENAME, WRAP,
    };
    for command in [&ENTER, &ADD, &ADD_SIBLING, &WRAP, &RENAME, &CHANGE_KIND, &DISABLE, &FOLD] {
        if command.applies(editor) {
            item(ui, editor, command);
        }
    }
    ui.separator();
    let nested = [
        (Menu::Node, 2..=3, icon::TREE_VIEW, tr!("Restructure")),
        (Menu::Preview, 1..=2, icon::RECORD, tr!("Preview")),
    ];
    for (menu, groups, glyph, title) in nested {
        let commands = commands::ALL.iter().filter(|command| command.menu == menu && groups.contains(&command.group));
        ui.menu_button((glyph, title), |ui| commands.for_each(|command| item(ui, editor, command)));
    }
    ui.separator();
    [&CUT, &COPY, &PASTE, &DUPLICATE, &DELETE].into_iter().for_each(|command| item(ui, editor, command));
}

fn recent(ui: &mut Ui, editor: &mut Editor) {
    for root in editor.settings.recent.clone() {
        if ui.add(Button::new(root.display().to_string()).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
            editor.request = Some(Request::Open(root));
        }
    }
}

fn panels(ui: &mut Ui, editor: &mut Editor) {
    for pane in Pane::ALL {
        if ui.button(pane.title()).clicked() {
            editor.shown_pane = Some(pane);
        }
    }
}

pub fn scenario_title(path: &str) -> &str {
    let name = path.strip_suffix(FileKind::Scenario.suffix()).unwrap_or(path);
    name.strip_prefix("scenarios/").unwrap_or(name)
}

fn transport(ui: &mut Ui, editor: &mut Editor) {
    let palette = theme::palette(ui);
    subject_picker(ui, editor);
    command_button(ui, editor, &commands::RESET);
    command_button(ui, editor, &commands::STEP_BACK);
    let (glyph, word) = if editor.preview.is_playing { (icon::PAUSE, tr!("Pause")) } else { (icon::PLAY, tr!("Play")) };
    for (command, glyph, word) in
        [(&commands::PLAY, glyph, word), (&commands::STEP, commands::STEP.icon, commands::STEP.title())]
    {
        let button =
            Button::new((RichText::new(glyph).color(palette.accent), word.as_str())).fill(palette.tint(palette.accent));
        if named(ui.add(button.min_size([68.0, 22.0].into())), &word)
            .on_hover_text(command.shortcut_text(ui.ctx()))
            .clicked()
        {
            command.run(editor);
        }
    }
    command_button(ui, editor, &commands::STEP_NODE);
    let speeds = ComboBox::from_id_salt("speed")
        .width(52.0)
        .selected_text(format!("{}×", editor.preview.speed))
        .show_ui(ui, |ui| {
            for speed in [0.25, 0.5, 1.0, 2.0, 4.0, 16.0] {
                ui.selectable_value(&mut editor.preview.speed, speed, format!("{speed}×"));
            }
        });
    named(speeds.response, &tr!("Speed")).on_hover_text(tr!("Speed"));
    command_button(ui, editor, &commands::LAUNCH);
    if let Some(game) = editor.game.visit().map(|visit| tr!("Connected to {0}", visit.connection.welcome().game))
        && super::widgets::icon_button(ui, RichText::new(icon::BROADCAST).color(palette.success), &game).clicked()
    {
        editor.shown_pane = Some(Pane::Game);
    }
    if let Some(agent) = editor.preview.agent() {
        ui.label(RichText::new(tr!("Tick {0}", agent.number)).font(super::fonts::bold(13.0)).color(palette.strong));
        ui.weak(format!("{:.2} s", agent.view.clock));
        if let Some(status) = agent.status {
            let (glyph, word) = theme::status_look(status.into());
            ui.colored_label(palette.status(status.into()), format!("{glyph} {word}"));
        }
    }
    if editor.preview.hit.is_some() {
        ui.colored_label(palette.accent, format!("{} {}", icon::RECORD, tr!("Paused at a breakpoint")));
    }
}

fn subject_picker(ui: &mut Ui, editor: &mut Editor) {
    let dirty = editor.workspace.dirty().clone();
    let title = |subject: &Subject| match subject {
        Subject::Scenario(path) => format!("{}{}", scenario_title(path), if dirty.contains(path) { " •" } else { "" }),
        Subject::Tree(tree) => tr!("{0} alone", tree),
    };
    let (current, sources) = (editor.preview.subject().cloned(), editor.workspace.sources().clone());
    let alone = editor.open().map(|open| Subject::Tree(open.name().to_owned()));
    let scenarios = sources.files().filter(|file| FileKind::of(file.path()) == Some(FileKind::Scenario));
    let text = format!("{} {}", icon::FILM_SLATE, current.as_ref().map_or_else(|| tr!("Nothing to preview"), title));
    let (text, current) = match &editor.preview.feed {
        Some(feed) if feed.live.is_some() => (format!("{} {}", icon::BROADCAST, feed.title), None),
        Some(feed) => (format!("{} {}", icon::CASSETTE_TAPE, feed.title), None),
        None => (text, current),
    };
    let picker = ComboBox::from_id_salt("subject").width(200.0).height(420.0).selected_text(text).show_ui(ui, |ui| {
        for subject in alone.into_iter().chain(scenarios.map(|file| Subject::Scenario(file.path().to_owned()))) {
            if ui.selectable_label(Some(&subject) == current.as_ref(), title(&subject)).clicked() {
                editor.preview.choose(&editor.workspace, subject);
                editor.show_previewed_tree();
            }
        }
    });
    named(picker.response, &tr!("Scenario")).on_hover_text(tr!("The scenario that the preview runs"));
}
