//! Dialogs that ask for a name, or for a choice.

use egui::{Align, Button, Key, Layout, Modal, Modifiers, TextEdit, Ui};

use super::Overlay;
use crate::model::Edit;
use crate::ui::widgets::{named, put_cursor};
use crate::ui::{Editor, theme};

/// Shows a dialog's frame and title. Says whether it was dismissed by Escape or by a click outside.
pub(super) fn modal(ui: &Ui, title: &str, width: f32, content: impl FnOnce(&mut Ui)) -> bool {
    let frame = egui::Frame::popup(ui.style()).inner_margin(14);
    let shown = Modal::new("dialog".into()).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.heading(title);
        content(ui);
    });
    shown.should_close()
}

/// A row of buttons at the right, of which Enter presses the first. Gives the index of the one that was pressed.
pub(super) fn buttons(ui: &mut Ui, titles: &[String]) -> Option<usize> {
    let palette = theme::palette(ui);
    let is_on_a_button = ui.ctx().egui_wants_keyboard_input() && !ui.ctx().text_edit_focused();
    let mut pressed =
        (!is_on_a_button && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter))).then_some(0);
    ui.allocate_ui_with_layout([ui.available_width(), 26.0].into(), Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = [16.0, 4.0].into();
        for (index, title) in titles.iter().enumerate() {
            let button = Button::new(title);
            if ui
                .add(if index == 0 {
                    button.fill(palette.tint(palette.accent)).stroke((1.0, palette.accent))
                } else {
                    button
                })
                .clicked()
            {
                pressed = Some(index);
            }
        }
    });
    pressed
}

pub struct Prompt {
    title: String,
    help: String,
    text: String,
}

type Accept = Box<dyn Fn(&mut Editor, &str) -> Edit>;

pub struct OpenPrompt {
    prompt: Prompt,
    accept: Accept,
    error: Option<String>,
}

impl Prompt {
    pub fn new(title: String, help: String, text: String) -> Self {
        Self { title, help, text }
    }

    pub fn for_file(title: String, text: String) -> Self {
        Self::new(title, tr!("A name inside the project. Use / for folders, as in combat/axe."), text)
    }

    /// If `accept` fails, the dialog stays and says why.
    pub fn open(self, editor: &mut Editor, accept: impl Fn(&mut Editor, &str) -> Edit + 'static) {
        // The folder usually stays, so only the last part of a name starts out selected.
        let folder = self.text.rfind('/').map_or(0, |slash| self.text[..=slash].chars().count());
        put_cursor(&editor.ctx, "prompt".into(), folder..self.text.chars().count());
        editor.overlay = Some(Overlay::Prompt(OpenPrompt { prompt: self, accept: Box::new(accept), error: None }));
    }
}

impl OpenPrompt {
    pub(super) fn show(&mut self, ui: &Ui, editor: &mut Editor) -> bool {
        let (Prompt { title, help, text }, id, mut pressed) = (&mut self.prompt, egui::Id::new("prompt"), None);
        let dismissed = modal(ui, title, 380.0, |ui| {
            ui.weak(help.as_str());
            if ui.memory(|memory| memory.focused().is_none()) || ui.ctx().text_edit_focused() {
                ui.memory_mut(|memory| memory.request_focus(id));
            }
            if named(ui.add(TextEdit::singleline(text).id(id).desired_width(f32::INFINITY)), &tr!("New name")).changed()
            {
                self.error = None;
            }
            self.error.iter().for_each(|error| drop(ui.colored_label(theme::palette(ui).error, error)));
            pressed = buttons(ui, &[tr!("OK"), tr!("Cancel")]);
        });
        if pressed == Some(0) {
            editor.workspace.set_gesture(None);
            self.error = (self.accept)(editor, text.trim()).err();
            return self.error.is_some();
        }
        !dismissed && pressed.is_none()
    }
}

type Action = Box<dyn Fn(&mut Editor)>;

pub struct Choice {
    title: String,
    text: String,
    options: Vec<(String, Action)>,
    can_cancel: bool,
}

impl Choice {
    pub fn new(title: String, text: String) -> Self {
        Self { title, text, options: Vec::new(), can_cancel: true }
    }

    pub fn option(mut self, title: String, action: impl Fn(&mut Editor) + 'static) -> Self {
        self.options.push((title, Box::new(action)));
        self
    }

    /// Takes Cancel away.
    pub fn insist(self) -> Self {
        Self { can_cancel: false, ..self }
    }

    pub fn open(self, editor: &mut Editor) {
        editor.overlay = Some(Overlay::Choice(self));
    }

    pub(super) fn show(&self, ui: &Ui, editor: &mut Editor) -> bool {
        let titles: Vec<_> =
            self.options.iter().map(|(title, _)| title.clone()).chain(self.can_cancel.then(|| tr!("Cancel"))).collect();
        let mut pressed = None;
        let dismissed = modal(ui, &self.title, 420.0, |ui| {
            egui::ScrollArea::vertical().max_height(240.0).show(ui, |ui| ui.label(&self.text));
            pressed = buttons(ui, &titles);
        });
        pressed.and_then(|index| self.options.get(index)).into_iter().for_each(|(_, action)| action(editor));
        pressed.is_none() && !(dismissed && self.can_cancel)
    }
}
