//! Buttons and menu items that run commands.

use egui::{Button, TextWrapMode, Ui};
use egui_phosphor::regular as icon;

use crate::model::references::Symbol;
use crate::ui::actions::{Actions, FileAction};
use crate::ui::commands::{Availability, Command, Menu};
use crate::ui::widgets::{icon_button, named};

pub fn command_button(ui: &mut Ui, command: Command, available: Availability, actions: &mut Actions) {
    let button = ui.add_enabled_ui(available.allows(command), |ui| icon_button(ui, command.glyph(), &command.title()));
    if button.inner.on_hover_text(command.shortcut_text(ui.ctx())).clicked() {
        actions.push(command);
    }
}

pub fn menu_item(ui: &mut Ui, command: Command, available: Availability, actions: &mut Actions) {
    let title = available.menu_title(command);
    let glyph = if available.is_on(command) { icon::CHECK } else { command.glyph() };
    let button = Button::new((glyph, title.as_str()))
        .shortcut_text(command.shortcut_text(ui.ctx()))
        .wrap_mode(TextWrapMode::Extend);
    if named(ui.add_enabled(available.allows(command), button), &title).clicked() {
        actions.push(command);
    }
}

/// The context menu of the selected node.
pub fn node_menu(ui: &mut Ui, available: Availability, actions: &mut Actions) {
    for command in [
        Command::EnterSubtree,
        Command::AddNode,
        Command::AddSibling,
        Command::Wrap,
        Command::Rename,
        Command::ChangeKind,
        Command::ToggleDisabled,
        Command::ToggleFolded,
    ] {
        if available.allows(command) {
            menu_item(ui, command, available, actions);
        }
    }
    ui.separator();
    let submenus = [
        (icon::TREE_VIEW, tr!("Restructure"), Menu::Node, 2..=3),
        (icon::RECORD, tr!("Preview"), Menu::Preview, 1..=2),
        (icon::FLASK, tr!("Test"), Menu::Preview, 3..=3),
    ];
    for (glyph, title, menu, groups) in submenus {
        ui.menu_button((glyph, title), |ui| {
            for &command in Command::ALL {
                if command.menu() == menu && groups.contains(&command.group()) {
                    menu_item(ui, command, available, actions);
                }
            }
        });
    }
    ui.separator();
    for command in [Command::Cut, Command::Copy, Command::Paste, Command::Duplicate, Command::Delete] {
        menu_item(ui, command, available, actions);
    }
}

/// The menu items for a name that is used across the project.
pub fn symbol_items(ui: &mut Ui, symbol: Symbol, actions: &mut Actions) {
    if ui.button(tr!("Rename…")).clicked() {
        actions.push(FileAction::RenameSymbol(symbol.clone()));
    }
    if ui.button(tr!("Find uses")).clicked() {
        actions.find_uses(symbol);
    }
}
