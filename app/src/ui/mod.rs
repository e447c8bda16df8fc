//! The editor's window. Panels read the [`Editor`], and hand it edits.

mod app;
mod canvas;
mod commands;
mod dock;
mod editor;
pub mod export;
mod fonts;
mod game_window;
mod handlers;
mod menu;
mod overlays;
mod panels;
mod recovery;
mod stage;
mod theme;
mod widgets;
mod window;

use std::path::Path;

pub use app::App;
pub use editor::Editor;
use regraft_formats::find_project;

use crate::cli::{Failure, Game, Project};

const APP_ID: &str = "regraft";

pub(crate) fn open_editor(path: Option<&Path>) -> Result<(), Failure> {
    let is_empty = |folder: &&Path| folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if let Some(folder) =
        path.filter(is_empty).filter(|it| it.canonicalize().is_ok_and(|it| find_project(&it).is_none()))
    {
        handlers::file::start_project(folder).map_err(Failure::Call)?;
    }
    let target = path.map(Project::locate).transpose()?;
    let data = eframe::storage_dir(APP_ID).unwrap_or_else(|| std::env::temp_dir().join(APP_ID));
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1440.0, 860.0]).with_min_inner_size([900.0, 560.0]);
    let options = eframe::NativeOptions { viewport: viewport.with_app_id(APP_ID), ..Default::default() };
    window::open(
        "Regraft",
        options,
        Box::new(|creation| Ok(Box::new(App::new(&creation.egui_ctx, creation.storage, &data, target)?))),
    )
}

pub(crate) fn open_game(game: Game) -> Result<(), Failure> {
    let viewport = egui::ViewportBuilder::default().with_inner_size([760.0, 600.0]).with_app_id("regraft-play");
    let options = eframe::NativeOptions { viewport, persist_window: false, ..Default::default() };
    window::open(
        "Regraft play",
        options,
        Box::new(|creation| Ok(Box::new(game_window::GameWindow::new(&creation.egui_ctx, game)))),
    )
}
