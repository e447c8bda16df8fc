//! The editor's document model. It knows nothing of egui: panels hand it edits, and draw what it holds.

pub mod aborts;
pub mod archetypes;
pub mod calls;
pub mod changes;
pub mod clipboard;
mod disk;
pub mod exploration;
pub mod feed;
mod finder;
pub mod game;
pub mod game_session;
pub mod keys;
pub mod kind_search;
pub mod kinds;
pub mod label;
pub mod layout;
pub mod merging;
pub mod preview;
pub mod recording;
pub mod refactor;
pub mod references;
mod renamer;
pub mod replaying;
pub mod scenario_edit;
pub mod transitions;
pub mod tree_edit;
mod tree_path;
pub mod typed;
mod versions;
mod workspace;

use regraft_formats::{Problem, SourceFile};
use regraft_sandbox::{Simulator, intent_problems};
pub use workspace::{Edit, Workspace, edit_project, edit_tree, ensure_no_case_clash, file_path};

/// A thread's room to compile the deepest tree in a debug build.
const STACK_BYTES: usize = 16 << 20;

/// Asks for a new frame, from any thread.
pub type Wake = std::sync::Arc<dyn Fn() + Send + Sync>;

/// What is wrong with `file` itself, if it is a scenario. Its trees' problems are the checker's to report.
pub fn scenario_problems(project: &mut Simulator, file: &SourceFile) -> Vec<Problem> {
    let Some(scenario) = file.scenario() else { return Vec::new() };
    // A tree with errors keeps the scenario from starting, and mustn't hide these.
    if !scenario.conflicts.is_empty() {
        return scenario.conflicts.iter().map(|conflict| conflict.problem(file.path())).collect();
    }
    match project.start(file) {
        Ok(simulation) => [intent_problems(&simulation, file), simulation.warnings(file)].concat(),
        Err(problems) => problems.into_iter().filter(|problem| problem.file == file.path()).collect(),
    }
}
