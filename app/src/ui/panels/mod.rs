//! The panels around the canvas. Each is one function that reads the editor and hands it edits.

mod arguments;
pub mod blackboards;
pub mod changes;
pub mod game;
pub mod game_nodes;
pub mod inspector;
pub mod keys;
pub mod outline;
pub mod palette;
pub mod problems;
pub mod project;
mod project_settings;
pub mod scene;
pub mod search;
pub mod stubs;
pub mod tests;
pub mod timeline;
pub mod why;

use std::collections::BTreeSet;

use crate::model::references::Symbol;

/// What the panels remember from frame to frame.
#[derive(Default)]
pub struct PanelState {
    pub palette_query: String,
    pub search_query: String,
    /// The name whose uses the Search panel lists, instead of its query.
    pub uses_of: Option<Symbol>,
    pub search_results: search::Results,
    pub tests: Option<tests::TestRun>,
    pub shows_changes: bool,
    pub comparison: Option<changes::Comparison>,
    pub listing: project::Listing,
    pub closed_folders: BTreeSet<String>,
    /// The game node that is open for editing.
    pub game_node: Option<String>,
    /// The thing of the scene that is selected.
    pub thing: Option<String>,
    /// What the outline and the timeline last scrolled to.
    pub outlined: Option<String>,
    pub tabled: u64,

    /// The text of the toast about the game's last save.
    pub save_toast: Option<String>,
}
