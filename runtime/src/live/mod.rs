//! Brings saved files into a running game. Needs the `live` feature.

mod reloader;
mod watcher;

pub(crate) use reloader::Reloader;
pub use watcher::{FileChange, Watcher};
