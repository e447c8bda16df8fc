//! The runtime's rules, proven through its public API.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod blackboards;
mod checker;
mod claims;
mod comebacks;
mod composites;
mod decorators;
mod edit_properties;
mod edits;
mod events;
mod expressions;
mod fast_paths;
mod firings;
mod functions;
mod game;
mod game_nodes;
mod gates_in_files;
mod groups;
mod guards;
mod harness;
mod invariance;
mod kept_progress;
mod lasting;
mod layers;
mod leaves;
mod limits;
#[cfg(feature = "live")]
mod live;
mod messages;
mod node_reference;
mod notation;
mod numbers;
mod own_writes;
mod properties;
mod random_runs;
mod random_trees;
mod reference;
mod reloads;
mod renames;
mod safe_points;
mod saved_states;
mod saving;
mod slots;
mod squad;
mod state_machines;
