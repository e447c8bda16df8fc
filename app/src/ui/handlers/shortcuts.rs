//! Turns this frame's key presses and clipboard events into commands.

use egui::{Context, Event, Key, Modifiers};

use super::edit;
use super::run_command::run_command;
use crate::ui::commands::{Command, Menu};
use crate::ui::editor::Editor;

/// Which widget has the keyboard.
#[derive(Clone, Copy, PartialEq)]
enum KeyboardOwner {
    Nobody,
    TextField,
    /// Such as a button that was reached with Tab.
    OtherWidget,
}

/// Runs the commands at once and in order, before anything is drawn, so that each sees what the last one did.
pub fn run_shortcuts(editor: &mut Editor) {
    let ctx = editor.ctx.clone();
    let owner = if ctx.text_edit_focused() {
        KeyboardOwner::TextField
    } else if ctx.egui_wants_keyboard_input() {
        KeyboardOwner::OtherWidget
    } else {
        KeyboardOwner::Nobody
    };
    let mut index = 0;
    while let Some(event) = ctx.input(|input| input.events.get(index).cloned()) {
        // Once a command has opened something, the remaining events are for that, so nothing typed ahead is lost.
        if editor.dialog().is_some() || editor.is_focus_pending() || egui::Popup::is_any_open(&ctx) {
            return;
        }
        let result = if let Some(command) = command_for(&event, owner) {
            consume_event(&ctx, index);
            run_command(editor, command)
        } else {
            index += 1;
            match &event {
                Event::Paste(text) if owner != KeyboardOwner::TextField => edit::paste(editor, text),
                _ => continue,
            }
        };
        editor.report(result);
        ctx.request_repaint();
    }
}

fn command_for(event: &Event, owner: KeyboardOwner) -> Option<Command> {
    match *event {
        Event::Copy if owner != KeyboardOwner::TextField => Some(Command::Copy),
        Event::Cut if owner != KeyboardOwner::TextField => Some(Command::Cut),
        Event::Key { key, pressed: true, modifiers, .. } => {
            let command = Command::ALL.iter().copied().find(|command| command.has_shortcut(key, modifiers))?;
            let is_for_command = match owner {
                KeyboardOwner::Nobody => true,
                KeyboardOwner::TextField => works_while_typing(command, key, modifiers),
                KeyboardOwner::OtherWidget => modifiers.command || works_while_typing(command, key, modifiers),
            };
            is_for_command.then_some(command)
        }
        _ => None,
    }
}

fn works_while_typing(command: Command, key: Key, modifiers: Modifiers) -> bool {
    let is_function_key = matches!(key, Key::F5 | Key::F6 | Key::F9 | Key::F10 | Key::F11);
    is_function_key || (modifiers.command && (command.menu() == Menu::File || matches!(key, Key::P | Key::F)))
}

fn consume_event(ctx: &Context, index: usize) {
    ctx.input_mut(|input| {
        let event = input.events.remove(index);
        // A letter also arrives as text, which would land in whatever the command opens.
        if matches!(event, Event::Key { .. }) && matches!(input.events.get(index), Some(Event::Text(_))) {
            input.events.remove(index);
        }
    });
}
