//! Layer 9: what a game calls.

#[cfg(feature = "files")]
mod checker;
mod commands;
mod crowd;
#[cfg(feature = "files")]
mod files;
mod game;
mod groups;
mod handlers;
mod nodes;
#[cfg(feature = "live")]
mod probing;
mod recording;
#[cfg(feature = "files")]
mod reloading;
mod runtime;
mod saving;
mod swapper;
mod tapping;
mod tick;
mod world;

#[cfg(feature = "files")]
pub use checker::{Checker, NodeKind};
pub use crowd::{Chunk, Crowd, Keys, Sleep, Turn};
#[cfg(feature = "files")]
pub use files::{fit, pack};
pub use game::{Action, Context, Control};
pub use groups::EventSender;
#[cfg(feature = "live")]
pub(crate) use nodes::export;
pub use nodes::{Nodes, Registration};
#[cfg(feature = "live")]
pub(crate) use reloading::{BUNDLE_TAKES_NO_FILES, SaveFeed};
pub use runtime::Runtime;
pub use swapper::Swapper;
