//! What floats above the panels: one dialog or search at a time, and passing messages.

mod dialogs;
mod path_picker;
mod quick;

use std::time::Duration;

pub use dialogs::{Choice, Prompt};
use egui::{Align2, Area, Frame, Order, Ui};
pub use path_picker::PathPicker;
pub use quick::Quick;

use super::{Editor, handlers, theme};

pub enum Overlay {
    Prompt(dialogs::OpenPrompt),
    Choice(Choice),
    PathPicker(PathPicker),
    Quick(Quick),
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    if let Some(path) = editor.workspace.conflict().filter(|_| editor.overlay.is_none()).map(str::to_owned) {
        handlers::file::ask_about_conflict(editor, &path);
    }
    if let Some(mut overlay) = editor.overlay.take() {
        let stays = match &mut overlay {
            Overlay::Prompt(prompt) => prompt.show(ui, editor),
            Overlay::Choice(choice) => choice.show(ui, editor),
            Overlay::PathPicker(picker) => picker.show(ui, editor),
            Overlay::Quick(quick) => quick.show(ui, editor),
        };
        // One overlay may have opened another.
        if stays {
            editor.overlay.get_or_insert(overlay);
        } else {
            ui.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
            ui.ctx().request_repaint();
        }
    }
    // A field that was asked for and wasn't drawn must not hold up the keyboard.
    if editor.shown_pane.is_none() {
        editor.focus = None;
    }
    toasts(ui, editor);
}

fn toasts(ui: &mut Ui, editor: &mut Editor) {
    let (now, palette) = (ui.input(|input| input.time), theme::palette(ui));
    editor.toasts.retain(|toast| toast.until > now);
    let Some(soonest) = editor.toasts.iter().map(|toast| toast.until).reduce(f64::min) else { return };
    ui.ctx().request_repaint_after(Duration::from_secs_f64(soonest - now));
    Area::new("toasts".into())
        .order(if egui::Popup::is_any_open(ui.ctx()) { Order::Middle } else { Order::Tooltip })
        .anchor(Align2::CENTER_BOTTOM, [0.0, -14.0])
        .show(ui.ctx(), |ui| {
            ui.set_max_width(560.0);
            for toast in &mut editor.toasts {
                let (glyph, color) = toast
                    .severity
                    .map_or((egui_phosphor::regular::CHECK_CIRCLE, palette.success), |it| palette.severity(it));
                let frame = Frame::popup(ui.style()).fill(palette.tint(color)).stroke((1.0, color)).inner_margin(8);
                let shown = frame.show(ui, |ui| {
                    ui.horizontal(|ui| (ui.colored_label(color, glyph), ui.add(egui::Label::new(&toast.text).wrap())));
                });
                // It stays while it is being read, and goes at a click.
                let response = shown.response.interact(egui::Sense::click());
                if response.hovered() {
                    toast.until = if response.clicked() { now } else { toast.until.max(now + 1.0) };
                }
            }
        });
}
