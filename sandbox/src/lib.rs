//! A small simulated game for trying Regraft trees without a real one, and a debugger for what they did.
//!
//! It is a part of the `regraft` program, and promises no stable API.

mod absent_game;
mod actions;
mod coverage;
pub mod debug;
mod expect;
pub mod explore;
mod history;
mod intent;
mod node_stubs;
mod record;
mod replay;
mod simulation;
mod size;
mod stage;
mod stand_in;
mod stubs;

pub use actions::sandbox_nodes;
pub use coverage::Coverage;
pub use expect::{Mismatch, TestOutcome, expectations, run_test};
pub use history::{HISTORY_BYTES, History};
pub use intent::{Breach, Shortfall, intent_problems};
pub use record::{Tick, slot_summary};
use regraft::debug::AgentTick;
pub use replay::{Deed, Difference, Keep, RecordingFile, Replay, replay};
pub use simulation::{Simulation, Simulator};
pub use stage::{Actor, Health, Pose, Sight, Stage};
pub use stand_in::StandIn;
pub use stubs::DEFAULT_SECONDS;
