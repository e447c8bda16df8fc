//! What each command does.

pub mod edit;
pub mod exchange;
pub mod file;
pub mod game;
pub mod node;
pub mod preview;
pub mod view;
