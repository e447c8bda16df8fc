//! Layer 6: everything that one agent remembers, and how that moves to another version of its trees or to a file.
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
mod bells;
mod eval;
mod evaluator;
mod exchange;
mod firings;
mod forget;
mod game_state;
mod group;
mod host_writes;
mod inspect;
mod instance;
mod key_edit;
pub(crate) mod lasting;
mod member;
mod membership;
mod migrate;
mod mount;
mod notation;
mod outbox;
#[cfg(feature = "live")]
mod probe;
mod progress;
mod recorder;
mod recording;
mod requests;
mod saved_shared;
mod scope;
mod shelf;
#[cfg(all(test, target_pointer_width = "64"))]
mod sizes;
mod sleep;
mod slots;
mod snapshot;
pub(crate) mod standing;
mod state_text;
mod storage;
mod task;
mod twins;
mod unsettled;
mod view;
mod watch;
mod world;

pub use agent::Agent;
pub(crate) use agent_core::AgentCore;
pub(crate) use bells::Doorplate;
pub(crate) use eval::{Dependencies, Evaluate};
pub(crate) use evaluator::{Aside, Evaluator, KeysOnly};
use exchange::Exchange;
pub(crate) use firings::Firing;
pub use game_state::State;
pub(crate) use game_state::{ReadState, StateCell, StoredState};
pub(crate) use group::Group;
pub(crate) use instance::{AnyInstance, InstanceMut, MainInstance, TreeInstance};
pub(crate) use key_edit::{KeyEdit, MAX_ITEMS};
pub(crate) use lasting::time_after;
use membership::Membership;
pub(crate) use membership::{ClaimStanding, TokenClaim};
pub(crate) use migrate::Reason;
pub(crate) use mount::{Mount, PendingSwap};
pub(crate) use outbox::{Letter, Outbox, Topic};
#[cfg(feature = "live")]
pub(crate) use probe::Probe;
#[cfg(feature = "live")]
pub use probe::RecordedTick;
pub(crate) use progress::sites_in;
pub(crate) use recorder::Recorder;
pub(crate) use recording::Input;
pub use recording::{FunctionAnswer, RecordedCall, Recording, Reply, Start, Step};
pub(crate) use requests::{SwapRequest, SwapRequests};
pub use saved_shared::SavedShared;
pub(crate) use scope::{OuterScope, Scope};
use shelf::Shelf;
pub use snapshot::{Restored, Snapshot};
pub(crate) use state_text::StateText;
pub(crate) use storage::{GameStorage, InlineStorage, MountedStorage, Storage};
pub(crate) use task::{ExternalTask, Task};
pub(crate) use unsettled::{Activity, Duty, LooseCall, Orphan, Restart, Unsettled};
pub(crate) use view::{GameParts, InstanceView, cell_at};
pub(crate) use watch::{Reach, Watch};
pub use world::WorldMark;
pub(crate) use world::{World, WorldValues};
