//! The kinds of node, to drag onto the canvas.

use egui::{CollapsingHeader, DragAndDrop, RichText, Ui};

use crate::model::kinds::Kind;
use crate::ui::canvas::Dragged;
use crate::ui::handlers::node::{Purpose, default_place, use_kind};
use crate::ui::widgets::{Row, empty, hint, scrolled, text_field};
use crate::ui::{Editor, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let prompt = format!("{} {}", egui_phosphor::regular::MAGNIFYING_GLASS, tr!("Find a node"));
    text_field(ui, &tr!("Find a node"), &editor.panels.palette_query, &prompt)
        .into_iter()
        .for_each(|it| editor.panels.palette_query = it);
    let (kinds, query) = (editor.workspace.kinds().clone(), editor.panels.palette_query.clone());
    scrolled(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if !query.trim().is_empty() {
            let found = kinds.search(&query);
            if found.is_empty() {
                empty(ui, &tr!("Nothing matches. Invent it in the Game nodes panel."));
            }
            return found.iter().for_each(|(kind, _)| entry(ui, editor, kind));
        }
        let mut all: Vec<_> = kinds.all().collect();
        // The game's own nodes are what a designer reaches for most, so they lead their sections.
        all.sort_by_key(|kind| (kind.description.listed_under(), kind.file.is_none()));
        for section in all.chunk_by(|a, b| a.description.listed_under() == b.description.listed_under()) {
            let category = section[0].description.listed_under();
            let title = RichText::new(theme::category_look(category).1).color(theme::palette(ui).category(category));
            CollapsingHeader::new(title).id_salt(category).default_open(true).show_unindented(ui, |ui| {
                section.iter().for_each(|kind| entry(ui, editor, kind));
            });
        }
    });
}

fn entry(ui: &mut Ui, editor: &mut Editor, kind: &Kind) {
    let ((glyph, color), title) = (theme::palette(ui).kind(Some(kind)), kind.title());
    let response = hint(Row::new(glyph, color, &title).draggable().show(ui), &kind.words(&kind.description.help));
    if response.drag_started() {
        DragAndDrop::set_payload(ui.ctx(), Dragged::Kind(kind.name.clone()));
    }
    if response.dragged() {
        crate::ui::widgets::ghost(ui, glyph, color, &title);
    }
    if response.double_clicked() || (response.has_focus() && response.clicked()) {
        use_kind(editor, &Purpose::Add(default_place(editor, false)), &kind.name, "", None);
    }
}
