//! Brings saved files into a running game, and shows the game to the editor. Needs the `live` feature.
//!
//! A game calls [`Runtime::watch`](crate::Runtime::watch), [`Runtime::open_link`](crate::Runtime::open_link) and
//! [`Runtime::serve`](crate::Runtime::serve). The rest of this module is for tools.

mod announcement;
mod census;
mod commands;
mod connection;
mod feed;
mod listener;
#[doc(hidden)]
pub mod protocol;
mod reloader;
mod server;
mod session;
mod survey;
mod watcher;
mod wire;

pub use announcement::Announcement;
#[doc(hidden)]
pub use connection::Connection;
pub use server::LinkOptions;
#[doc(hidden)]
pub use watcher::Watcher;

/// Parsing the deepest file takes more than a thread's usual stack in a debug build.
const STACK: usize = 16 << 20;

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().name(format!("regraft {name}")).stack_size(STACK).spawn(work).map(drop)
}
