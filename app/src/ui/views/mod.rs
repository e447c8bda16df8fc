//! Everything that is drawn. A view gets the parts of the state that it shows, and hands back [`Actions`].

mod canvas;
mod dock;
mod menu_bar;
mod overlays;
mod panels;
mod panes;
mod parts;

pub use dock::Dock;
use egui::{CentralPanel, Frame, Margin, Panel, Ui};
use overlays::{DialogView, Toasts};
use panes::Panes;

use super::actions::{Actions, ViewRequest};
use super::commands::Availability;
use super::look::theme;
use super::state::{Dialog, Pane, Shown};

/// What the views remember from frame to frame, which nothing else needs: scrolling, typed queries, the camera.
pub struct Views {
    dock: Dock,
    panes: Panes,
    dialog: DialogView,
    toasts: Toasts,
}

impl Views {
    pub fn new(dock: Dock) -> Self {
        Self { dock, panes: Panes::default(), dialog: DialogView::default(), toasts: Toasts::default() }
    }

    pub fn dock(&self) -> &Dock {
        &self.dock
    }

    /// Forgets all but the panels' places.
    pub fn forget_project(&mut self) {
        *self = Self::new(std::mem::take(&mut self.dock));
    }

    pub fn receive(&mut self, request: ViewRequest, now: f64) {
        match request {
            ViewRequest::ShowPane(pane) => self.dock.bring_to_front(pane),
            ViewRequest::ResetPanels => self.dock = Dock::default(),
            ViewRequest::Focus(field) => self.panes.focus = Some(field),
            ViewRequest::MoveCamera { tab, to } => self.panes.canvas.move_camera(tab, to),
            ViewRequest::ListUses(symbol) => self.panes.search.uses_of = symbol,
            ViewRequest::OpenGameNode(kind) => self.panes.game_nodes.open_kind = Some(kind),
            ViewRequest::SwapSceneAndCanvas => self.dock.swap(Pane::Scene, Pane::Canvas),
            ViewRequest::Retract(topic) => self.toasts.retract(topic),
            ViewRequest::Toast(toast) => self.toasts.add(toast, now),
        }
    }

    pub fn show_panels(&mut self, ui: &mut Ui, shown: Shown, actions: &mut Actions) {
        let Shown { documents, run, game, settings, .. } = shown;
        let bar = Frame::new().fill(theme::palette(ui).bar).inner_margin(Margin::symmetric(8, 4));
        Panel::top("menu").frame(bar).show(ui, |ui| menu_bar::show(ui, documents, run, game, settings, actions));
        CentralPanel::no_frame().show(ui, |ui| {
            self.dock.show(ui, &run.all_problems(), |ui, pane| self.panes.show(ui, pane, shown, actions));
        });
        // A field that was asked for and wasn't drawn must not take the keyboard later.
        self.panes.focus = None;
    }

    pub fn show_dialog(&mut self, ui: &Ui, dialog: &Dialog, shown: Shown, actions: &mut Actions) {
        let available = Availability::new(shown.documents, shown.run);
        self.dialog.show(ui, dialog, shown.documents.workspace, available, actions);
    }

    pub fn show_toasts(&mut self, ui: &Ui) {
        self.toasts.show(ui);
    }
}
