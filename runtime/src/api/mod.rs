//! Layer 8: what a game calls.

mod checker;
mod commands;
mod crowd;
mod game;
mod groups;
mod handlers;
mod nodes;
#[cfg(feature = "live")]
mod probing;
mod reloading;
mod runtime;
mod saving;
mod swapper;
mod tick;
mod world;

pub use checker::{Checker, NodeKind};
pub use crowd::{Chunk, Crowd, Keys, Turn};
pub use game::{Action, Context, Control};
pub use groups::EventSender;
#[cfg(feature = "live")]
pub(crate) use nodes::export;
pub use nodes::{Nodes, Registration};
#[cfg(feature = "live")]
pub(crate) use reloading::SaveFeed;
pub use runtime::Runtime;
pub use swapper::Swapper;
