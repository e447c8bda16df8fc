//! The bar at the top: the menus, and the preview's controls.

use egui::{Button, ComboBox, RichText, TextWrapMode, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::FileKind;

use super::parts::buttons::{command_button, menu_item};
use super::parts::names::scenario_title;
use crate::model::game::Game;
use crate::model::preview::{Preview, Subject};
use crate::ui::actions::{Actions, AppRequest, PreviewAction, ViewRequest};
use crate::ui::commands::{Availability, Command, Menu};
use crate::ui::look::{fonts, theme};
use crate::ui::state::{Documents, Pane, Run, Settings};
use crate::ui::widgets::{icon_button, named};

const SPEEDS: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 16.0];

pub fn show(ui: &mut Ui, documents: Documents, run: Run, game: &Game, settings: &Settings, actions: &mut Actions) {
    let available = Availability::new(documents, run);
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 5.0;
        for (menu, title) in [
            (Menu::File, tr!("File")),
            (Menu::Edit, tr!("Edit")),
            (Menu::Node, tr!("Node")),
            (Menu::View, tr!("View")),
            (Menu::Preview, tr!("Preview")),
        ] {
            ui.menu_button(title, |ui| menu_items(ui, menu, available, settings, actions));
        }
        ui.separator();
        for command in [Command::Save, Command::Undo, Command::Redo] {
            command_button(ui, command, available, actions);
        }
        ui.separator();
        ui.set_style(ui.ctx().global_style());
        subject_picker(ui, documents, run.preview, actions);
        transport_buttons(ui, run.preview, available, actions);
        command_button(ui, Command::LaunchGame, available, actions);
        connection_button(ui, game, actions);
        run_status(ui, run.preview);
    });
}

fn menu_items(ui: &mut Ui, menu: Menu, available: Availability, settings: &Settings, actions: &mut Actions) {
    let commands: Vec<Command> = Command::ALL.iter().copied().filter(|command| command.menu() == menu).collect();
    for (index, group) in commands.chunk_by(|a, b| a.group() == b.group()).enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &command in group {
            menu_item(ui, command, available, actions);
        }
        if group.contains(&Command::Open) {
            let title = (icon::CLOCK_COUNTER_CLOCKWISE, tr!("Recent projects"));
            ui.menu_button(title, |ui| recent_projects(ui, settings, actions));
        }
        if group.contains(&Command::ResetPanels) {
            ui.menu_button((icon::SQUARES_FOUR, tr!("Panels")), |ui| pane_list(ui, actions));
        }
    }
}

fn recent_projects(ui: &mut Ui, settings: &Settings, actions: &mut Actions) {
    for root in &settings.recent {
        if ui.add(Button::new(root.display().to_string()).wrap_mode(TextWrapMode::Extend)).clicked() {
            actions.push(AppRequest::Open(root.clone()));
        }
    }
}

fn pane_list(ui: &mut Ui, actions: &mut Actions) {
    for pane in Pane::ALL {
        if ui.button(pane.title()).clicked() {
            actions.push(ViewRequest::ShowPane(pane));
        }
    }
}

fn subject_picker(ui: &mut Ui, documents: Documents, preview: &Preview, actions: &mut Actions) {
    let workspace = documents.workspace;
    let title = |subject: &Subject| match subject {
        Subject::Scenario(path) if workspace.dirty().contains(path) => format!("{} •", scenario_title(path)),
        Subject::Scenario(path) | Subject::Finding(path, _) => scenario_title(path).to_owned(),
        Subject::Tree(tree) => tr!("{0} alone", tree),
    };
    let current = preview.subject().filter(|_| preview.feed.is_none());
    let text = match &preview.feed {
        Some(feed) if feed.live.is_some() => format!("{} {}", icon::BROADCAST, feed.title),
        Some(feed) => format!("{} {}", icon::CASSETTE_TAPE, feed.title),
        None => format!("{} {}", icon::FILM_SLATE, current.map_or_else(|| tr!("Nothing to preview"), title)),
    };
    let picker = ComboBox::from_id_salt("subject").width(200.0).height(420.0).selected_text(text).show_ui(ui, |ui| {
        let open_tree = documents.tree.map(|tree| Subject::Tree(tree.name().to_owned()));
        let project = workspace.project();
        let is_open = |tree: &str| documents.tree.is_some_and(|open| open.name() == tree);
        let archetypes = project.archetypes.iter().filter(|(_, archetype)| is_open(&archetype.tree));
        let alone = open_tree.into_iter().chain(archetypes.map(|(name, _)| Subject::Tree(name.clone())));
        let paths = workspace.sources().files().map(|file| file.path());
        let scenarios = paths.filter(|path| FileKind::of(path) == Some(FileKind::Scenario));
        for subject in alone.chain(scenarios.map(|path| Subject::Scenario(path.to_owned()))) {
            if ui.selectable_label(Some(&subject) == current, title(&subject)).clicked() {
                actions.push(PreviewAction::Choose(subject));
            }
        }
    });
    named(picker.response, &tr!("Scenario")).on_hover_text(tr!("The scenario that the preview runs"));
}

fn transport_buttons(ui: &mut Ui, preview: &Preview, available: Availability, actions: &mut Actions) {
    command_button(ui, Command::Reset, available, actions);
    command_button(ui, Command::StepBack, available, actions);
    if preview.is_playing {
        large_button(ui, Command::TogglePlaying, icon::PAUSE, &tr!("Pause"), actions);
    } else {
        large_button(ui, Command::TogglePlaying, icon::PLAY, &tr!("Play"), actions);
    }
    large_button(ui, Command::Step, Command::Step.glyph(), &Command::Step.title(), actions);
    command_button(ui, Command::StepNode, available, actions);

    let speeds = ComboBox::from_id_salt("speed").width(52.0).selected_text(format!("{}×", preview.speed));
    let speeds = speeds.show_ui(ui, |ui| {
        for speed in SPEEDS {
            if ui.selectable_label(speed == preview.speed, format!("{speed}×")).clicked() {
                actions.push(PreviewAction::SetSpeed(speed));
            }
        }
    });
    named(speeds.response, &tr!("Speed")).on_hover_text(tr!("Speed"));
}

fn large_button(ui: &mut Ui, command: Command, glyph: &str, title: &str, actions: &mut Actions) {
    let palette = theme::palette(ui);
    let button = Button::new((RichText::new(glyph).color(palette.accent), title))
        .fill(palette.tint(palette.accent))
        .min_size([68.0, 22.0].into());
    if named(ui.add(button), title).on_hover_text(command.shortcut_text(ui.ctx())).clicked() {
        actions.push(command);
    }
}

fn connection_button(ui: &mut Ui, game: &Game, actions: &mut Actions) {
    let Some(session) = game.session() else { return };
    let glyph = RichText::new(icon::BROADCAST).color(theme::palette(ui).success);
    if icon_button(ui, glyph, &tr!("Connected to {0}", session.connection.welcome().game)).clicked() {
        actions.push(ViewRequest::ShowPane(Pane::Game));
    }
}

fn run_status(ui: &mut Ui, preview: &Preview) {
    let palette = theme::palette(ui);
    if let Some(agent) = preview.agent() {
        ui.label(RichText::new(tr!("Tick {0}", agent.number)).font(fonts::bold(13.0)).color(palette.strong));
        ui.weak(format!("{:.2} s", agent.view.clock));
        if let Some(status) = agent.status {
            ui.colored_label(palette.status(status.into()), theme::status_text(status.into()));
        }
    }
    if let Some(seed) = preview.seed().filter(|_| preview.feed.is_none()) {
        ui.colored_label(palette.accent, format!("{} {}", icon::DICE_FIVE, tr!("Seed {0}", seed)));
    }
    if preview.hit.is_some() {
        ui.colored_label(palette.accent, format!("{} {}", icon::RECORD, tr!("Paused at a breakpoint")));
    }
}
