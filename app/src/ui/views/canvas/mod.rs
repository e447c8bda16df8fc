//! The canvas. egui_graph gives it a view to pan and zoom; the nodes are laid out by the model and painted here, so
//! that only those in view cost anything and their text is sharp at any zoom.

mod abort_tint;
mod camera;
mod captions;
mod drag;
mod frame;
mod gauges;
mod gestures;
mod landing;
mod marks;
mod minimap;
mod paint_tree;
mod regions;
mod tabs;
mod transition_drag;

use std::collections::HashMap;

use camera::Camera;
use egui::{DragAndDrop, LayerId, Ui};
use frame::CanvasFrame;
use gestures::{Gesture, PointerInput};
pub use marks::Annotations;
use minimap::Minimap;

use super::parts::buttons::{menu_item, node_menu};
use crate::language::quoted;
use crate::ui::actions::{Actions, CameraMove};
use crate::ui::commands::{Availability, Command};
use crate::ui::look::{node_card, theme};
use crate::ui::state::{Documents, TabId};
use crate::ui::widgets::{empty, named};

#[derive(Default)]
pub struct Canvas {
    tab_views: HashMap<TabId, TabView>,
    /// The tab that the tab bar last scrolled to.
    scrolled_to: Option<TabId>,
}

#[derive(Default)]
struct TabView {
    camera: Camera,
    gesture: Option<Gesture>,
}

impl Canvas {
    pub fn move_camera(&mut self, tab: TabId, to: CameraMove) {
        self.tab_views.entry(tab).or_default().camera.request(to);
    }

    pub fn show(&mut self, ui: &mut Ui, documents: Documents, annotations: Annotations, actions: &mut Actions) {
        self.tab_views.retain(|id, _| documents.tabs.all().iter().any(|tab| tab.id == *id));
        tabs::show(ui, documents, &mut self.scrolled_to, actions);
        let screen = ui.available_rect_before_wrap();
        let palette = theme::palette(ui);
        ui.painter().rect_filled(screen, 0.0, palette.canvas);
        let Some(tree) = documents.tree else { return show_without_tree(ui, documents, actions) };
        if !screen.is_positive() {
            return;
        }

        let TabView { camera, gesture } = self.tab_views.entry(tree.tab.id).or_default();
        let layout = &tree.tab.layout;
        let notes: Vec<_> =
            tree.doc.editor.notes.iter().map(|note| (note, node_card::note_rect(ui.ctx(), note))).collect();
        let bounds = notes.iter().fold(layout.bounds(), |all, (_, rect)| all.union(*rect));
        let is_dragging = gesture.is_some() || DragAndDrop::has_any_payload(ui.ctx());
        camera.place(screen.size(), bounds, layout, is_dragging);
        let (response, to_screen) = camera.show(ui, tree.path());
        let frame = CanvasFrame { tree, layout, notes, to_screen, screen };
        let minimap = Minimap::new(&frame, bounds);
        let input = PointerInput { frame: &frame, response: &response, minimap: minimap.as_ref() };
        let feedback = input.handle(camera, gesture, actions);

        // The nodes get a layer of their own, which egui_graph doesn't scale.
        let layer = LayerId::new(ui.layer_id().order, ui.id().with("nodes"));
        ui.ctx().set_sublayer(ui.layer_id(), layer);
        ui.ctx().move_to_top(layer);
        let painter = ui.painter().clone().with_layer_id(layer).with_clip_rect(screen);
        let documents = match &feedback.new_selection {
            Some(selection) => documents.with_selection(selection),
            None => documents,
        };
        paint_tree::paint(ui, &painter, &frame, documents, annotations, &feedback);
        captions::paint_gesture(&painter, &frame, &feedback, palette);
        if let Some(minimap) = &minimap {
            minimap.paint(&painter, &frame, palette);
        }
        captions::paint_hints(&painter, &frame, documents.workspace, annotations.run, palette);
        response.context_menu(|ui| context_menu(ui, Availability::new(documents, annotations.run), actions));
    }
}

fn show_without_tree(ui: &mut Ui, documents: Documents, actions: &mut Actions) {
    let file = documents.tabs.active().and_then(|tab| documents.workspace.sources().get(&tab.path));
    if let Some(problem) = file.and_then(|file| file.document().err()) {
        empty(ui, &tr!("{0} can't be read. Repair it in a text editor first.", problem.file));
        ui.vertical_centered(|ui| ui.colored_label(theme::palette(ui).error, quoted(&problem.to_string())));
        return;
    }
    empty(ui, &tr!("Open a tree from the Project panel, or start a new one."));
    ui.vertical_centered(|ui| {
        for command in [Command::NewMainTree, Command::Open] {
            if named(ui.button((command.glyph(), command.title())), &command.title()).clicked() {
                actions.push(command);
            }
        }
    });
}

fn context_menu(ui: &mut Ui, available: Availability, actions: &mut Actions) {
    if available.has_selected_node() {
        return node_menu(ui, available, actions);
    }
    for command in [Command::AddNode, Command::AddNote, Command::Paste, Command::Delete, Command::Tidy, Command::Fit] {
        menu_item(ui, command, available, actions);
    }
}
