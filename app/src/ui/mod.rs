//! The editor's window. Data flows one way around a frame:
//!
//! ```text
//! editor ── lends state ──▶ views ── hand back actions ──▶ handlers ── change ──▶ editor
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `look` | Colours, fonts, and how a node and the sandbox world are painted |
//! | `widgets`, `export` | Controls that take a value and return the new one; trees as pictures |
//! | `state` | What views may read: tabs, the open tree, the run, the open dialog |
//! | `commands`, `actions` | What views may hand back |
//! | `views` | The menu, the canvas, the panels and the overlays, each with its own private state |
//! | `editor`, `handlers` | The owner of the state, and the code that applies an action to it |
//! | `app` | The frame loop, which alone knows both the views and the editor |
//!
//! `tests/app/layers.rs` lists what each module may import.

mod actions;
mod app;
mod commands;
mod editor;
pub mod export;
mod game_window;
mod handlers;
mod look;
mod mailbox;
mod recovery;
mod state;
mod views;
mod widgets;
mod window;

pub use app::{App, Location};
pub use editor::Editor;
pub(crate) use game_window::PlayedGame;
pub(crate) use handlers::file::start_project;
pub(crate) use window::{open_editor, open_game, show_error, show_in_open_window};
