//! The Regraft editor and command line. This library exists for the program and its tests; it promises no stable API.
//!
//! Imports run one way: `cli` uses `ui`, and both use `model`.

#![expect(missing_docs, reason = "nothing outside this package uses these items")]

rust_i18n::i18n!("locales");

/// A large tree is many small allocations, which the system's allocator is slow at and scatters.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[macro_use]
pub mod language;
pub mod cli;
mod console;
pub mod model;
pub mod problem_text;
pub mod samples;
pub mod ui;
