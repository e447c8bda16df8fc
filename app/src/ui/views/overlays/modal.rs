//! Dialogs that ask for a name, or for a choice.

use egui::{Align, Button, Context, Key, Layout, Modal, Modifiers, ScrollArea, TextEdit, Ui};

use crate::ui::actions::{Actions, DialogAction};
use crate::ui::look::theme;
use crate::ui::state::Prompt;
use crate::ui::widgets::{named, put_cursor};

const PROMPT_FIELD: &str = "prompt";

/// Shows a dialog's frame and title. Returns whether it was dismissed by Escape or by a click outside.
pub fn frame(ui: &Ui, title: &str, width: f32, content: impl FnOnce(&mut Ui)) -> bool {
    let frame = egui::Frame::popup(ui.style()).inner_margin(14);
    let shown = Modal::new("dialog".into()).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.heading(title);
        content(ui);
    });
    shown.should_close()
}

/// A row of buttons at the right, of which Enter presses the first. Returns the answer of the one that was pressed.
pub fn buttons<Answer: Copy>(ui: &mut Ui, buttons: &[(Answer, String)]) -> Option<Answer> {
    let palette = theme::palette(ui);
    let is_on_a_button = ui.ctx().egui_wants_keyboard_input() && !ui.ctx().text_edit_focused();
    let mut pressed = None;
    if !is_on_a_button && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)) {
        pressed = buttons.first().map(|(answer, _)| *answer);
    }
    ui.allocate_ui_with_layout([ui.available_width(), 26.0].into(), Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = [16.0, 4.0].into();
        for (index, (answer, title)) in buttons.iter().enumerate() {
            let mut button = Button::new(title);
            if index == 0 {
                button = button.fill(palette.tint(palette.accent)).stroke((1.0, palette.accent));
            }
            if ui.add(button).clicked() {
                pressed = Some(*answer);
            }
        }
    });
    pressed
}

pub fn error_line(ui: &mut Ui, error: Option<&str>) {
    if let Some(error) = error {
        ui.colored_label(theme::palette(ui).error, error);
    }
}

/// Returns the text that the field starts with. The folder usually stays, so only what follows it is selected.
pub fn start_prompt(ctx: &Context, prompt: &Prompt) -> String {
    let text = &prompt.suggestion;
    let folder_length = text.rfind('/').map_or(0, |slash| text[..=slash].chars().count());
    put_cursor(ctx, PROMPT_FIELD.into(), folder_length..text.chars().count());
    text.clone()
}

pub fn show_prompt(ui: &Ui, prompt: &Prompt, text: &mut String, error: Option<&str>, actions: &mut Actions) {
    let mut accepts = None;
    let is_dismissed = frame(ui, &prompt.title, 380.0, |ui| {
        ui.weak(&prompt.help);
        if ui.memory(|memory| memory.focused().is_none()) || ui.ctx().text_edit_focused() {
            ui.memory_mut(|memory| memory.request_focus(PROMPT_FIELD.into()));
        }
        let field = TextEdit::singleline(text).id(PROMPT_FIELD.into()).desired_width(f32::INFINITY);
        if named(ui.add(field), &tr!("New name")).changed() {
            actions.push(DialogAction::ClearError);
        } else {
            error_line(ui, error);
        }
        accepts = buttons(ui, &[(true, tr!("OK")), (false, tr!("Cancel"))]);
    });
    if accepts == Some(true) {
        actions.push(DialogAction::Answer(text.trim().to_owned()));
    } else if accepts == Some(false) || is_dismissed {
        actions.push(DialogAction::Close);
    }
}

pub fn show_choice(ui: &Ui, title: &str, text: &str, options: &[String], can_cancel: bool, actions: &mut Actions) {
    let mut answers: Vec<_> = options.iter().enumerate().map(|(index, title)| (Some(index), title.clone())).collect();
    if can_cancel {
        answers.push((None, tr!("Cancel")));
    }
    let mut pressed = None;
    let is_dismissed = frame(ui, title, 420.0, |ui| {
        ScrollArea::vertical().max_height(240.0).show(ui, |ui| ui.label(text));
        pressed = buttons(ui, &answers);
    });
    if let Some(Some(index)) = pressed {
        actions.push(DialogAction::Pick(index));
    } else if pressed.is_some() || (is_dismissed && can_cancel) {
        actions.push(DialogAction::Close);
    }
}
