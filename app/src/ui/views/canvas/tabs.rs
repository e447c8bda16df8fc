//! The open files' tabs, and the breadcrumb back out of a subtree.

use egui::scroll_area::ScrollBarVisibility;
use egui::{Button, Frame, Margin, Response, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{SourceFile, tree_name};

use crate::ui::actions::{Actions, FileAction};
use crate::ui::look::theme;
use crate::ui::state::{Documents, Tab, TabId};
use crate::ui::views::parts::names::file_title;
use crate::ui::widgets::{icon_button, named};

/// Scrolls to the active tab, unless that is `scrolled_to` already.
pub fn show(ui: &mut Ui, documents: Documents, scrolled_to: &mut Option<TabId>, actions: &mut Actions) {
    let palette = theme::palette(ui);
    let all_tabs = |ui: &mut Ui| {
        for tab in documents.tabs.all() {
            let Some(file) = documents.workspace.sources().get(&tab.path) else { continue };
            let response = show_tab(ui, file, documents, actions);
            if documents.tabs.is_active(&tab.path) {
                ui.painter().hline(response.rect.x_range(), response.rect.top() + 1.0, (2.0, palette.accent));
                if scrolled_to.replace(tab.id) != Some(tab.id) {
                    response.scroll_to_me(None);
                }
            }
        }
    };
    ui.spacing_mut().item_spacing = [0.0, 0.0].into();
    Frame::new().fill(palette.bar).show(ui, |ui| {
        ui.set_min_size([ui.available_width(), 26.0].into());
        let area = ScrollArea::horizontal().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
        area.show(ui, |ui| ui.horizontal(all_tabs));
    });
    if let Some(tab) = documents.tabs.active().filter(|tab| !tab.trail.is_empty()) {
        Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(8, 1)).show(ui, |ui| {
            ui.set_min_width(ui.available_width());
            ui.horizontal(|ui| show_trail(ui, tab, actions));
        });
    }
}

fn show_tab(ui: &mut Ui, file: &SourceFile, documents: Documents, actions: &mut Actions) -> Response {
    let palette = theme::palette(ui);
    let path = file.path();
    let name = file_title(path);
    let title = if documents.workspace.dirty().contains(path) { format!("{name} •") } else { name.to_owned() };
    let (fill, ink) =
        if documents.tabs.is_active(path) { (palette.panel, palette.strong) } else { (palette.bar, palette.dim) };
    let frame = Frame::new().fill(fill).inner_margin(Margin { left: 8, right: 2, top: 2, bottom: 2 });
    let shown = frame.show(ui, |ui| {
        let file_icon = palette.file_icon(file);
        let glyph = RichText::new(format!("{} ", file_icon.glyph)).color(file_icon.color);
        let button = ui.add(Button::new((glyph, RichText::new(&title).color(ink))).frame(false));
        let button = named(button, &tr!("Tab {0}", title)).on_hover_text(path);
        if button.clicked() {
            actions.push(FileAction::Show(path.to_owned()));
        }
        let close = icon_button(ui, RichText::new(icon::X).weak(), &tr!("Close {0}", name));
        if close.clicked() || button.middle_clicked() {
            actions.push(FileAction::CloseTab(path.to_owned()));
        }
    });
    shown.response
}

fn show_trail(ui: &mut Ui, tab: &Tab, actions: &mut Actions) {
    ui.spacing_mut().item_spacing.x = 5.0;
    for step in &tab.trail {
        let name = tree_name(&step.path).unwrap_or_default();
        if named(ui.link(name), &tr!("Back to {0}", name)).clicked() {
            actions.show_node(&step.path, Some(&step.node));
        }
        ui.weak(icon::CARET_RIGHT);
    }
    ui.label(tree_name(&tab.path).unwrap_or_default());
}
