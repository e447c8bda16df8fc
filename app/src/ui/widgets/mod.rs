//! Controls that know nothing of the editor. One that edits takes a value, and returns the new one when it changes.

pub mod expression;
mod row;
pub mod steering;
pub mod value;

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CCursor, CCursorRange, LayoutJob, TextWrapping};
use egui::{
    Align, Button, Color32, ComboBox, FontId, Galley, Id, Label, Layout, Painter, Rect, Response, RichText, ScrollArea,
    TextEdit, Ui, WidgetInfo, WidgetType, vec2,
};
use egui_phosphor::regular as icon;
pub use row::Row;

use super::look::fonts;
use super::look::theme::{self, Icon};
use crate::language::quoted;

/// Gives a widget the name that a screen reader says, where its own text is an icon or a value.
pub fn named(response: Response, name: &str) -> Response {
    // Only a widget that can take the keyboard is described by itself.
    if !response.sense.is_focusable() {
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, response.enabled(), name));
    }
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

pub fn icon_button(ui: &mut Ui, glyph: impl Into<RichText>, name: &str) -> Response {
    let button = Button::new(glyph.into().size(14.0)).frame_when_inactive(false).min_size([20.0, 22.0].into());
    let shown = ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 3.0;
        ui.add(button)
    });
    named(shown.inner, name).on_hover_text(name)
}

/// A button that opens a menu of further actions on one thing.
pub fn more_menu(ui: &mut Ui, subject: &str, content: impl FnOnce(&mut Ui)) {
    egui::Popup::menu(&icon_button(ui, icon::DOTS_THREE_VERTICAL, &tr!("More for {0}", subject))).show(content);
}

pub fn put_cursor(ctx: &egui::Context, id: Id, characters: Range<usize>) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(characters.start), CCursor::new(characters.end))));
    state.store(ctx, id);
}

pub fn scrolled(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, content);
}

/// A list of [`Row`]s of which only those in view are drawn.
pub fn rows(ui: &mut Ui, count: usize, scroll_to: Option<usize>, mut row: impl FnMut(&mut Ui, usize)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(Row::HEIGHT).show_rows(
        ui,
        Row::HEIGHT,
        count,
        |ui, range| {
            if let Some(index) = scroll_to {
                let top = ui.cursor().top() + (index as f32 - range.start as f32) * Row::HEIGHT;
                let rect = Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + Row::HEIGHT);
                ui.scroll_to_rect_animation(rect, None, egui::style::ScrollAnimation::none());
            }
            for index in range {
                row(ui, index);
            }
        },
    );
}

/// What an empty panel says to do next.
pub fn empty(ui: &mut Ui, text: &str) {
    ui.add_space((ui.available_height() * 0.3 - 12.0).clamp(4.0, 120.0));
    ui.vertical_centered(|ui| ui.weak(quoted(text)));
}

/// A section's title, with room for buttons at its right.
pub fn heading(ui: &mut Ui, title: &str, help: &str, buttons: impl FnOnce(&mut Ui)) {
    let title = RichText::new(title).font(fonts::bold(12.5)).color(theme::palette(ui).strong);
    line(ui, buttons, |ui| hint(ui.add(Label::new(title).truncate()), help));
}

/// A heading with a button to add something. Returns whether that was pressed.
pub fn heading_with_add(ui: &mut Ui, title: &str, help: &str) -> bool {
    let mut adds = false;
    heading(ui, title, help, |ui| adds = icon_button(ui, icon::PLUS, &tr!("Add to {0}", title)).clicked());
    adds
}

pub fn hint(response: Response, help: &str) -> Response {
    if help.is_empty() { response } else { response.on_hover_text(quoted(help)) }
}

/// One line: `right` takes what it needs at the right, and `left` gets the rest.
pub fn line<T>(ui: &mut Ui, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui) -> T) -> T {
    let size = [ui.available_width(), ui.spacing().interact_size.y].into();
    let content = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), left).inner
    };
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), content).inner
}

/// One line of a form: a title in a column of its own, and then the field.
pub fn field<T>(ui: &mut Ui, title: &str, help: &str, content: impl FnOnce(&mut Ui) -> T) -> T {
    let width = (ui.available_width() * 0.28).clamp(64.0, 130.0);
    let row = |ui: &mut Ui| {
        share(ui, width / ui.available_width(), |ui| {
            hint(ui.add(Label::new(RichText::new(title).weak()).wrap()), help)
        });
        ui.push_id(title, |ui| ui.vertical(content).inner).inner
    };
    ui.horizontal_top(row).inner
}

/// A one-line text field that fills its width. Returns the new text when it changes.
pub fn text_field(ui: &mut Ui, name: &str, before: &str, hint: &str) -> Option<String> {
    let mut text = before.to_owned();
    let field = TextEdit::singleline(&mut text)
        .id(ui.make_persistent_id(name))
        .hint_text(hint.to_owned())
        .desired_width(ui.available_width());
    let response = named(ui.add(field), name);
    cancelled(&response, before).or(response.changed().then_some(text))
}

/// If Escape has just left a text field, what that held when it got the keyboard. `text` is what it was given to show.
fn cancelled(response: &Response, text: &str) -> Option<String> {
    let id = response.id.with("text at first");
    let is_escaped = response.lost_focus() && response.ctx.input(|input| input.key_pressed(egui::Key::Escape));
    let has_focus = response.ctx.memory(|memory| memory.has_focus(response.id));
    response.ctx.data_mut(|data| {
        if has_focus {
            data.get_temp_mut_or_insert_with(id, || text.to_owned());
            return None;
        }
        data.remove_temp::<String>(id).filter(|at_first| is_escaped && at_first != text)
    })
}

/// A text field for a sentence or more.
pub fn text_area(ui: &mut Ui, name: &str, text: &str, hint: &str) -> Option<String> {
    let mut text = text.to_owned();
    let field =
        TextEdit::multiline(&mut text).id(ui.make_persistent_id(name)).hint_text(hint.to_owned()).desired_rows(1);
    named(ui.add(field.desired_width(ui.available_width())), name).changed().then_some(text)
}

/// Gives the keyboard to the [`text_field`] or [`text_area`] of this name in `ui`, with all of `text` selected.
pub fn focus_field(ui: &Ui, name: &str, text: &str) {
    let id = ui.make_persistent_id(name);
    put_cursor(ui.ctx(), id, 0..text.chars().count());
    ui.memory_mut(|memory| memory.request_focus(id));
    // The Enter that asked for the field would leave it again at once.
    ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
}

/// A drop-down list that fills its width. Returns what was picked.
pub fn picker<T>(ui: &mut Ui, name: &str, current: &str, options: impl FnOnce() -> Vec<(T, String)>) -> Option<T> {
    let list = |ui: &mut Ui| {
        let options = options();
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        if options.is_empty() {
            ui.weak(tr!("There are none yet."));
        }
        let mut picked = None;
        for (option, title) in options {
            if ui.selectable_label(title == current, title).clicked() {
                picked = Some(option);
            }
        }
        picked
    };
    let shown = ComboBox::from_id_salt(name)
        .width(ui.available_width())
        .height(320.0)
        .truncate()
        .selected_text(current)
        .show_ui(ui, list);
    named(shown.response, name);
    shown.inner.flatten()
}

/// A [`picker`] among names, or none of them, which has the title `none`.
pub fn optional_name_picker<'a>(
    ui: &mut Ui,
    name: &str,
    current: Option<&str>,
    none: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<Option<String>> {
    picker(ui, name, current.unwrap_or(none), || {
        let names = names.into_iter().map(|name| (Some(name.to_owned()), name.to_owned()));
        [(None, none.to_owned())].into_iter().chain(names).collect()
    })
}

/// A [`picker`] among names.
pub fn name_picker<'a>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    picker(ui, name, current, || names.into_iter().map(|name| (name.to_owned(), name.to_owned())).collect())
}

/// A line of a form with a button that removes it. Returns whether that was pressed.
pub fn removable(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) -> bool {
    let mut is_removed = false;
    let button = |ui: &mut Ui| is_removed = icon_button(ui, icon::MINUS, &tr!("Remove {0}", title)).clicked();
    field(ui, title, "", |ui| line(ui, button, content));
    is_removed
}

/// Gives `content` a share of the width that is left.
pub fn share<T>(ui: &mut Ui, fraction: f32, content: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(ui.available_width() * fraction, ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(size.x);
        content(ui)
    })
    .inner
}

/// A picture of what is being dragged, beside the pointer.
pub fn drag_label(ui: &Ui, Icon { glyph, color }: Icon, title: &str) {
    let Some(pointer) = ui.ctx().pointer_latest_pos() else { return };
    let palette = theme::palette(ui);
    let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, "drag label".into()));
    let galley = painter.layout_no_wrap(format!("{glyph} {title}"), FontId::proportional(13.0), color);
    let rect = Rect::from_min_size(pointer + vec2(16.0, -6.0), galley.size() + vec2(14.0, 7.0));
    painter.rect(rect, 6.0, palette.raised.gamma_multiply(0.9), (1.0, color), egui::StrokeKind::Inside);
    painter.galley(rect.min + vec2(7.0, 3.5), galley, color);
}

/// One line of text, which ends in `…` if it is wider than `width`.
pub fn truncated_text(painter: &Painter, text: String, size: f32, color: Color32, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text, FontId::proportional(size), color);
    job.wrap = TextWrapping::truncate_at_width(width);
    painter.layout_job(job)
}
