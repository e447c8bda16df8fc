//! The sandbox and its debugger, through their public API.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail the test by panicking")]

mod samples;
