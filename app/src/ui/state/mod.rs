//! What views may read. The editor owns all of it, and lends it out for a frame.

mod comparison;
mod dialog;
mod documents;
mod pane;
mod run;
mod save_report;
mod settings;
mod tabs;
mod test_run;

pub use comparison::Comparison;
pub use dialog::{Dialog, KindPurpose, PathPrompt, Prompt, Question};
pub use documents::{Documents, OpenTree};
pub use pane::Pane;
pub use run::{NodeStatuses, Run, ScenarioPart};
pub use save_report::{has_lost_data, save_lines};
pub use settings::Settings;
pub use tabs::{Tab, TabId, Tabs, TrailStep};
pub use test_run::{TestResult, TestRun};

use crate::model::exploration::Exploration;
use crate::model::game::Game;
use crate::model::replaying::Replaying;

/// All that a frame shows. Only the code that lays out the window gets the whole; it gives each view its parts.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub documents: Documents<'a>,
    pub run: Run<'a>,
    pub game: &'a Game,
    pub settings: &'a Settings,
    pub tests: Option<&'a TestRun>,
    pub exploration: Option<&'a Exploration>,
    pub replaying: Option<&'a Replaying>,
    /// Whether the designer has asked to see changes since the last commit.
    pub shows_changes: bool,
    pub comparison: Option<&'a Comparison>,
}
