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

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(all(doctest, feature = "live"))]
#[doc = include_str!("../../docs/link.md")]
struct LinkGuide;

mod agent;
mod checker;
mod compile;
#[doc(hidden)]
pub mod debug;
mod engine;
mod error;
mod event;
mod expr;
mod game;
mod inspect;
mod key;
mod library;
#[cfg(feature = "live")]
pub mod live;
mod nodes;
mod runtime;
mod snapshot;
mod swaps;
mod tree;
mod value;
mod world;

pub use agent::Agent;
pub use error::{Error, ErrorKind};
pub use event::{Event, Listen, NodeRef, NodeStatus, Refusal, Stage};
pub use game::{ANY_DECLARED, Action, Call, Context, Control, Next, Nodes, Registration, State, TaskId};
pub use inspect::{AgentView, Blackboard, SlotState, SlotView, TreeView};
pub use key::{Key, KeyValue};
pub use library::Reload;
pub use regraft_formats::{Problem, Status, Type};
pub use runtime::Runtime;
pub use snapshot::{Restored, Snapshot};
pub use swaps::Swapper;
pub use value::{Entity, Value};
pub use world::WorldMark;
// Hidden items are for Regraft's own tools, and may change in any release.
#[doc(hidden)]
pub use {
    checker::{Checker, NodeKind},
    expr::{Function, functions},
};

/// Parsed files, for an engine that loads assets on threads of its own, and the parts of a node's description.
pub mod formats {
    pub use regraft_formats::{
        Category, ChildCount, Direction, FileKind, Json, NodeDescription, Param, ParamType, Position, Role, Severity,
        SourceFile, Sources, relative_path,
    };
}
