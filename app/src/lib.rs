//! The Regraft editor and command line. This library exists for the program and its tests; it promises no stable API.

#![expect(missing_docs, reason = "nothing outside this package uses these items")]

rust_i18n::i18n!("locales");

#[macro_use]
pub mod language;
pub mod cli;
pub mod model;
pub mod samples;
pub mod ui;
