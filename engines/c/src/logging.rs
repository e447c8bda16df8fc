//! Where a game's mistakes are reported.

use std::ffi::{c_char, c_void};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::{RegraftResult, c_text, guarded};

/// Takes one line about a mistake of the game's. `message` is valid during the call.
pub type RegraftLog = Option<unsafe extern "C" fn(user: *mut c_void, message: *const c_char)>;

#[derive(Clone, Copy)]
struct Receiver {
    callback: RegraftLog,
    user: *mut c_void,
}

// The game has promised that its callback may be called from any thread that calls us.
unsafe impl Send for Receiver {}

struct Logger(Mutex<Receiver>);

static LOGGER: Logger = Logger(Mutex::new(Receiver { callback: None, user: std::ptr::null_mut() }));

impl Log for Logger {
    fn enabled(&self, about: &Metadata) -> bool {
        about.target() == "regraft" && about.level() <= Level::Warn
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let Receiver { callback, user } = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match callback {
            Some(callback) => unsafe { callback(user, c_text(&record.args().to_string()).as_ptr()) },
            // A game may well have no console.
            None => drop(writeln!(std::io::stderr(), "regraft: {}", record.args())),
        }
    }

    fn flush(&self) {}
}

/// Leaves the logger alone that a Rust host may have set.
pub(crate) fn start_logging() {
    if log::set_logger(&LOGGER).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}

/// Chooses where the whole process's faults go, such as a callback reading a parameter that it didn't declare. At first,
/// and with a null `callback`, they go to standard error. Each is reported the first time, the tenth, the hundredth and
/// so on, on the thread that made the mistake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_set_log(callback: RegraftLog, user: *mut c_void) -> RegraftResult {
    guarded(|| {
        *LOGGER.0.lock().unwrap_or_else(PoisonError::into_inner) = Receiver { callback, user };
        Ok(())
    })
}
