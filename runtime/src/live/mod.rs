//! Brings saved files into a running game, and shows the game to the editor. Needs the `live` feature.
//!
//! A game calls [`Runtime::watch`](crate::Runtime::watch), [`Runtime::open_link`](crate::Runtime::open_link) and
//! [`Runtime::serve`](crate::Runtime::serve). The rest of this module is for tools.

mod announcement;
mod commands;
mod connection;
mod link;
mod listener;
mod probe;
mod progress;
#[doc(hidden)]
pub mod protocol;
mod reloader;
mod watcher;
mod wire;

pub use announcement::Announcement;
#[doc(hidden)]
pub use connection::Connection;
pub use link::LinkOptions;
pub(crate) use probe::Probe;
#[doc(hidden)]
pub use watcher::{FileChange, Watcher};

/// Parsing the deepest file takes more than a thread's usual stack in a debug build.
const STACK: usize = 16 << 20;

/// A runtime's ties to the disk and to the editor.
#[derive(Default)]
pub(crate) struct Live {
    compiler: Option<reloader::Compiler>,
    watcher: Option<(Watcher, crossbeam_channel::Receiver<reloader::Compiled>)>,
    link: Option<link::Link>,
    /// The reloads of files that came over the link, until `update` hands them to the game.
    pushed: Vec<crate::Reload>,
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().name(format!("regraft {name}")).stack_size(STACK).spawn(work).map(drop)
}
