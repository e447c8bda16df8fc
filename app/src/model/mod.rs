//! The editor's document model. It knows nothing of egui: panels hand it edits, and draw what it holds.

pub mod clipboard;
mod disk;
pub mod keys;
pub mod kinds;
pub mod label;
pub mod layout;
pub mod preview;
pub mod refactor;
pub mod references;
pub mod tree_edit;
mod workspace;

use regraft_formats::{Problem, SourceFile, Sources};
use regraft_sandbox::Simulation;
pub use workspace::{Edit, Workspace, edit_tree, file_path};

/// What is wrong with `file` itself, if it is a scenario. Its trees' problems are the checker's to report.
pub fn scenario_problems(sources: &Sources, file: &SourceFile) -> Vec<Problem> {
    match file.scenario().map(|_| Simulation::new(sources.clone(), file)) {
        None => Vec::new(),
        Some(Ok(simulation)) => simulation.warnings(file),
        Some(Err(problems)) => problems.into_iter().filter(|problem| problem.file == file.path()).collect(),
    }
}
