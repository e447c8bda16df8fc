//! The open files' tabs, and the breadcrumb back out of a subtree.

use egui::{Button, Frame, Margin, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, tree_name};

use crate::ui::panels::project::file_look;
use crate::ui::widgets::{icon_button, named};
use crate::ui::{Editor, handlers, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let palette = theme::palette(ui);
    ui.spacing_mut().item_spacing = [0.0, 0.0].into();
    Frame::new().fill(palette.bar).show(ui, |ui| {
        ui.set_min_size([ui.available_width(), 26.0].into());
        ScrollArea::horizontal().scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden).show(
            ui,
            |ui| {
                let paths: Vec<_> = editor.tabs.iter().map(|tab| tab.path.clone()).collect();
                ui.horizontal(|ui| paths.iter().for_each(|path| tab(ui, editor, path)));
            },
        );
    });
    let Some((trail, path)) =
        editor.tab().filter(|tab| !tab.trail.is_empty()).map(|tab| (tab.trail.clone(), tab.path.clone()))
    else {
        return;
    };
    Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(8, 1)).show(ui, |ui| {
        ui.set_min_width(ui.available_width());
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 5.0;
            for (outer, node) in trail {
                let name = tree_name(&outer).unwrap_or_default();
                if named(ui.link(name), &tr!("Back to {0}", name)).clicked() {
                    editor.show_node(&outer, Some(&node));
                }
                ui.weak(icon::CARET_RIGHT);
            }
            ui.label(tree_name(&path).unwrap_or_default());
        });
    });
}

fn tab(ui: &mut Ui, editor: &mut Editor, path: &str) {
    let Some(file) = editor.workspace.sources().get(path).cloned() else { return };
    let (palette, is_active) = (theme::palette(ui), editor.tab().is_some_and(|tab| tab.path == path));
    let (name, (glyph, color)) = file_look(&file, FileKind::Tree, palette);
    let mark = if editor.workspace.dirty().contains(path) { " •" } else { "" };
    let fill = if is_active { palette.panel } else { palette.bar };
    let shown = Frame::new().fill(fill).inner_margin(Margin { left: 8, right: 2, top: 2, bottom: 2 }).show(ui, |ui| {
        let title = RichText::new(format!("{name}{mark}")).color(if is_active { palette.strong } else { palette.dim });
        let button = ui.add(Button::new((RichText::new(format!("{glyph} ")).color(color), title)).frame(false));
        let button = named(button, &tr!("Tab {0}", format!("{name}{mark}"))).on_hover_text(path);
        if button.clicked() {
            editor.show_file(path);
        }
        if icon_button(ui, RichText::new(icon::X).weak(), &tr!("Close {0}", name)).clicked() || button.middle_clicked()
        {
            handlers::file::close_tab(editor, path.to_owned());
        }
    });
    if is_active {
        let rect = shown.response.rect;
        ui.painter().hline(rect.x_range(), rect.top() + 1.0, (2.0, palette.accent));
        if ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or_default::<String>("shown tab".into()), path.to_owned())
        }) != path
        {
            shown.response.scroll_to_me(None);
        }
    }
}
