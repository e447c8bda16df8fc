//! The editor and the command line, used as a designer uses them.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a test that can't go on has failed")]

mod canvas;
mod command_line;
mod designer;
mod editing;
mod export;
mod files;
mod format_1;
mod format_2;
mod game_process;
mod git;
mod hunting;
mod import;
mod layers;
mod link;
mod live;
mod merged_edits;
mod messy_files;
mod packing;
mod panels;
mod preview;
mod problem_text;
mod renames;
mod scene;
mod states;
mod translation;
mod typing;
mod undo;
