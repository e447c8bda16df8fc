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
mod thread;
mod watcher;
mod wire;

pub use announcement::Announcement;
#[doc(hidden)]
pub use connection::Connection;
pub use server::LinkOptions;
#[doc(hidden)]
pub use watcher::{AS_SYSTEM_WATCHER_ENDS, Watcher};
