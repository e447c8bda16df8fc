//! The sandbox and its debugger, through their public API.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail the test by panicking")]

mod debugger;
mod expectations;
mod exploring;
mod harness;
mod history;
mod intents;
mod kind_names;
mod mistakes;
#[path = "../../../runtime/tests/runtime/notation.rs"]
mod notation;
mod replaying;
mod samples;
mod senses;
mod squads;
mod stubs;
mod why;
mod world;
