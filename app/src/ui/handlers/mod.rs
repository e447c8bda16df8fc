//! What each action and command does to the editor. A handler that fails returns the words for the designer.

mod apply;
mod edit;
mod exchange;
pub mod file;
pub mod game;
pub mod hunting;
mod node;
mod preview;
mod run_command;
mod scenario;
mod shortcuts;
mod view;

pub use apply::apply_all;
pub use shortcuts::run_shortcuts;
