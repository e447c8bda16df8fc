//! A behavior-tree runtime for games. Subtrees swap at safe points, and agents keep their memory when they do.
//!
//! ```
//! use regraft::{Key, Nodes, Runtime, Status};
//!
//! struct Npc { x: f32 }
//! impl regraft::Context for Npc { type Of<'a> = Npc; }
//!
//! const GOAL: Key<f32> = Key::new("goal");
//!
//! let mut nodes = Nodes::<Npc>::new();
//! nodes
//!     .action("walk_to", |npc, call| {
//!         npc.x += 2.0 * call.dt();
//!         if npc.x < call.get(GOAL) { Status::Running } else { Status::Success }
//!     })
//!     .input(GOAL);
//!
//! // Or Runtime::load("assets/ai", nodes)?
//! let tree = r#"{ "format": 1, "root": { "kind": "walk_to", "args": { "goal": 3 } } }"#;
//! let runtime = Runtime::from_files([("guard.tree.json", tree)], nodes);
//!
//! let (mut agent, mut npc) = (runtime.spawn("guard", 7)?, Npc { x: 0.0 });
//! while runtime.tick(&mut agent, &mut npc, 0.25) == Status::Running {}
//! assert_eq!(npc.x, 3.0);
//! # Ok::<(), regraft::Error>(())
//! ```
#![cfg_attr(not(feature = "files"), allow(dead_code, unused_imports, reason = "some helpers serve only the compiler"))]

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(all(doctest, feature = "live"))]
#[doc = include_str!("../../docs/link.md")]
struct LinkGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/shipping.md")]
struct ShippingGuide;

// The layers, in order. Each imports only from those before it: see `docs/architecture.md`.
mod base;

mod program;

mod bind;

mod bundle;

#[cfg(feature = "files")]
mod compile;

mod state;

mod exec;

#[cfg(feature = "files")]
mod project;

mod api;

#[cfg(feature = "live")]
pub mod live;

#[cfg(feature = "files")]
pub use api::pack;
pub use api::{
    Action, Chunk, Context, Control, Crowd, EventSender, Keys, Nodes, Registration, Runtime, Sleep, Swapper, Turn,
};
pub use base::{
    AgentView, Blackboard, Comeback, Entity, Error, ErrorKind, Event, GroupView, Key, KeyValue, Listen, Loss,
    LossCause, LossKind, Message, NodeRef, NodeStatus, Recipient, Refusal, Reload, SlotState, SlotView, Stage, TaskId,
    TokenView, TreeView, Value,
};
pub use exec::{Arguments, Call, Next};
pub use program::ANY_DECLARED;
pub use regraft_terms::{Problem, Status, Type};
pub use state::{Agent, Recording, Restored, SavedShared, Snapshot, State, WorldMark};
// Hidden items are for Regraft's own tools, and may change in any release.
#[doc(hidden)]
pub use base::{hash as name_hash, log_fault};
#[doc(hidden)]
#[cfg(feature = "files")]
pub use {
    api::{Checker, NodeKind, fit},
    program::{Function, functions},
    project::FileChange,
};

/// What a debugger reads: an agent's ticks, and the places to pause at.
#[doc(hidden)]
pub mod debug {
    pub use crate::base::{AgentTick, Breakpoint, Moment, is_step};
}

/// What the tools need that replay and explore trees.
#[doc(hidden)]
pub mod tapping {
    pub use crate::bind::{Source, Survey, Usage, Use, Variable};
    pub use crate::exec::{Countdown, Outline, Purpose, Reading, Tap, outline, recorded_call, value_hash};
    pub use crate::state::{FunctionAnswer, RecordedCall, Reply, Start, Step};

    /// The hash by which a [`Reading`] knows an event.
    pub fn event_hash(name: &str) -> u64 {
        crate::base::hash(name)
    }
}

/// Parsed files, for an engine that loads assets on threads of its own, and the parts of a node's description.
pub mod formats {
    #[cfg(feature = "files")]
    pub use regraft_formats::{
        Category, ChildCount, FileKind, Json, NodeDescription, Param, ParamType, SourceFile, Sources, relative_path,
    };
    pub use regraft_terms::{Direction, Position, Role, Severity};
}
