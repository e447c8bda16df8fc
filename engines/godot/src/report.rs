//! Writes problems into Godot's output. A game may make one mistake in every frame, so each is written once.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::global::{push_error, push_warning};
use godot::prelude::*;
use regraft::Problem;

/// With more different problems than this, it forgets which it has written.
const MAX_REMEMBERED: usize = 1000;

struct Record {
    written: BTreeSet<String>,
    /// What the runtime has logged, perhaps on another thread.
    logged: Vec<String>,
}

fn record() -> MutexGuard<'static, Record> {
    static RECORD: Mutex<Record> = Mutex::new(Record { written: BTreeSet::new(), logged: Vec::new() });
    RECORD.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unless_written(text: impl Display) -> Option<Variant> {
    let text = format!("Regraft: {text}");
    let written = &mut record().written;
    if written.len() >= MAX_REMEMBERED {
        written.clear();
    }
    written.insert(text.clone()).then(|| text.to_variant())
}

pub fn error(text: impl Display) {
    if let Some(text) = unless_written(text) {
        push_error(&[text]);
    }
}

pub fn warning(text: impl Display) {
    if let Some(text) = unless_written(text) {
        push_warning(&[text]);
    }
}

/// Gives the value, or writes why there is none.
pub fn checked<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(error).ok()
}

/// `folder` is the project's, so that each path can be found in Godot.
pub fn problems(folder: &str, problems: &[Problem]) {
    for problem in problems {
        let text = format!("{folder}/{problem}");
        if problem.is_error() { error(text) } else { warning(text) }
    }
}

/// After a change to the files, a problem that is still there is written again.
pub fn forget_written() {
    record().written.clear();
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("regraft")
    }

    fn log(&self, entry: &log::Record) {
        if self.enabled(entry.metadata()) {
            record().logged.push(entry.args().to_string());
        }
    }

    fn flush(&self) {}
}

pub fn take_the_log() {
    // It is set already if the library has stayed in memory through a reload.
    log::set_logger(&Logger).ok();
    log::set_max_level(log::LevelFilter::Warn);
}

pub fn write_the_log() {
    let logged = std::mem::take(&mut record().logged);
    for text in logged {
        warning(text);
    }
}
