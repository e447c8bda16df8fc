//! The kinds of node, to drag onto the canvas.

use egui::{CollapsingHeader, DragAndDrop, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::model::kinds::{Kind, Kinds};
use crate::ui::actions::{Actions, TreeAction};
use crate::ui::look::theme;
use crate::ui::views::parts::Dragged;
use crate::ui::widgets::{Row, drag_label, empty, hint, scrolled, text_field};

#[derive(Default)]
pub struct PalettePanel {
    query: String,
}

impl PalettePanel {
    pub fn show(&mut self, ui: &mut Ui, kinds: &Kinds, actions: &mut Actions) {
        let title = tr!("Find a node");
        if let Some(query) = text_field(ui, &title, &self.query, &format!("{} {title}", icon::MAGNIFYING_GLASS)) {
            self.query = query;
        }
        scrolled(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if self.query.trim().is_empty() {
                return show_by_category(ui, kinds, actions);
            }
            let found = kinds.search(&self.query);
            if found.is_empty() {
                empty(ui, &tr!("Nothing matches. Invent it in the Game nodes panel."));
            }
            for (kind, _) in found {
                show_kind(ui, kind, actions);
            }
        });
    }
}

fn show_by_category(ui: &mut Ui, kinds: &Kinds, actions: &mut Actions) {
    let mut all: Vec<&Kind> = kinds.all().collect();
    // The game's own nodes are what a designer reaches for most, so they lead their sections.
    all.sort_by_key(|kind| (kind.description.listed_under(), kind.file.is_none()));
    for section in all.chunk_by(|a, b| a.description.listed_under() == b.description.listed_under()) {
        let category = section[0].description.listed_under();
        let title = RichText::new(theme::category_title(category)).color(theme::palette(ui).category(category));
        CollapsingHeader::new(title).id_salt(category).default_open(true).show_unindented(ui, |ui| {
            for kind in section {
                show_kind(ui, kind, actions);
            }
        });
    }
}

fn show_kind(ui: &mut Ui, kind: &Kind, actions: &mut Actions) {
    let icon = theme::palette(ui).kind_icon(Some(kind));
    let title = kind.title();
    let row = hint(Row::new(icon, &title).draggable().show(ui), &kind.translated(&kind.description.help));
    if row.drag_started() {
        DragAndDrop::set_payload(ui.ctx(), Dragged::Kind(kind.name.clone()));
    }
    if row.dragged() {
        drag_label(ui, icon, &title);
    }
    if row.double_clicked() || (row.has_focus() && row.clicked()) {
        actions.push(TreeAction::AddNode(kind.name.clone()));
    }
}
