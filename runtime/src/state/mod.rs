//! Layer 5: everything that one agent remembers, and how that moves to another version of its trees or to a file.
//!
//! ```text
//! Agent
//! ├─ AgentCore        clock, dice, tags, and the rarely needed AgentExtras
//! └─ TreeInstance     the main tree: a shared BoundTree, a Cursor, and storage
//!    ├─ words         plain keys, then the state of built-in nodes
//!    ├─ objects       keys that hold text or lists
//!    ├─ cells         the state of running game nodes
//!    └─ Mount         one for each slot or subtree call, which holds another TreeInstance
//! ```
//!
//! Nothing here ticks a node or calls the game.

mod agent;
mod agent_core;
mod cursor;
mod game_state;
mod inspect;
mod instance;
mod mount;
#[cfg(feature = "live")]
mod probe;
mod reload;
mod scope;
#[cfg(all(test, target_pointer_width = "64"))]
mod sizes;
mod slots;
mod snapshot;
mod storage;
mod task;
mod view;
mod world;

pub use agent::Agent;
pub(crate) use agent_core::{AgentCore, SwapRequest};
pub(crate) use cursor::{Cursor, Flow, entered};
pub use game_state::State;
pub(crate) use game_state::{StateCell, StoredState};
#[cfg(feature = "live")]
pub(crate) use instance::AnyInstance;
pub(crate) use instance::{InstanceMut, MainInstance, TreeInstance};
pub(crate) use mount::{Mount, PendingTree};
#[cfg(feature = "live")]
pub(crate) use probe::Probe;
pub(crate) use scope::{OuterScope, Scope};
pub use snapshot::{Restored, Snapshot};
pub(crate) use storage::{GameStorage, MountedStorage, Storage};
pub(crate) use task::Task;
pub(crate) use view::{GameParts, InstanceView, cell_at};
pub use world::WorldMark;
pub(crate) use world::{World, WorldValues};
