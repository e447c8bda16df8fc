//! A search field with a list under it: for adding a node, and as the command palette.

use egui::{Align2, Area, Color32, Frame, Id, Key, Modal, Modifiers, Order, Pos2, ScrollArea, TextEdit, Ui};

use super::search_items::Item;
use crate::language::quoted;
use crate::ui::actions::{Actions, DialogAction};
use crate::ui::widgets::{Row, named};

#[derive(Default)]
pub struct SearchBox {
    query: String,
    highlighted: usize,
}

impl SearchBox {
    /// Opens at `at`, or else at the top of the window. `find` gives the items for a query.
    pub fn show(
        &mut self,
        ui: &Ui,
        at: Option<Pos2>,
        hint: &str,
        find: impl FnOnce(&str) -> Vec<Item>,
        actions: &mut Actions,
    ) {
        let id = Id::new("search box");
        let area = Area::new(id).order(Order::Foreground).constrain(true).fade_in(false);
        let area = match at {
            Some(at) => area.fixed_pos(at),
            None => area.anchor(Align2::CENTER_TOP, [-60.0, 70.0]),
        };
        let frame = Frame::popup(ui.style()).inner_margin(8);
        let modal = Modal::new(id).area(area).backdrop_color(Color32::TRANSPARENT).frame(frame);
        let shown = modal.show(ui.ctx(), |ui| self.show_content(ui, id.with("query"), hint, find));
        if shown.inner.is_some() || shown.should_close() {
            // Closing comes first, since the item may open another dialog.
            actions.push(DialogAction::Close);
        }
        if let Some(chosen) = shown.inner {
            actions.push(chosen.action);
        }
    }

    /// Returns the item that was chosen.
    fn show_content(
        &mut self,
        ui: &mut Ui,
        field_id: Id,
        hint: &str,
        find: impl FnOnce(&str) -> Vec<Item>,
    ) -> Option<Item> {
        ui.set_width(360.0);
        let ups = ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, Key::ArrowUp));
        let downs = ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, Key::ArrowDown));
        ui.memory_mut(|memory| memory.request_focus(field_id));
        let field = TextEdit::singleline(&mut self.query).id(field_id).hint_text(hint.to_owned());
        if named(ui.add(field.desired_width(f32::INFINITY)), hint).changed() {
            self.highlighted = 0;
        }

        let items = find(&self.query);
        self.highlighted = (self.highlighted + downs).saturating_sub(ups).min(items.len().saturating_sub(1));
        let is_entered = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let mut chosen = is_entered.then_some(self.highlighted);
        ScrollArea::vertical().max_height(264.0).min_scrolled_height(264.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, item) in items.iter().enumerate() {
                let is_highlighted = index == self.highlighted;
                let row = Row::new(item.icon, &item.title).trailing(&item.detail).selected(is_highlighted).show(ui);
                if is_highlighted && ups + downs > 0 {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    chosen.get_or_insert(index);
                }
            }
        });
        match items.get(self.highlighted) {
            Some(item) if item.help.is_empty() => {}
            Some(item) => {
                ui.separator();
                ui.weak(quoted(&item.help));
            }
            None => {
                ui.weak(tr!("Nothing matches."));
            }
        }
        items.into_iter().nth(chosen?)
    }
}
