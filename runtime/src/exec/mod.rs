//! Layer 7: ticks an agent. It has no clock, globals or I/O of its own.
//!
//! A running branch is known by one [`Cursor`](crate::program::Cursor), which points at its innermost node. Nodes such
//! as a sequence keep no position: the cursor implies it. Nodes that need every tick (a parallel, a timeout, a slot)
//! stop the cursor at themselves, and keep their children's cursors in words called *lanes*.
//!
//! A tick goes straight to the cursor, and climbs only when the node there finishes. It walks down from above only
//! when a key has changed and a guard is watching.

mod call;
pub(crate) mod external;
mod force;
mod function;
mod game_call;
mod host;
mod interrupt;
mod main_tree;
mod ops;
mod orphans;
mod outline;
mod outlook;
pub(crate) mod quick;
mod run;
mod search;
mod settle;
mod stall;
mod tap;
mod taping;
mod trial_writes;

pub use call::Call;
pub use function::Arguments;
pub(crate) use host::Host;
pub use host::Next;
pub use outline::{Countdown, Outline, outline, value_hash};
pub(crate) use run::Run;
pub use tap::{Purpose, Reading, Tap};
pub(crate) use taping::Taping;
pub use taping::recorded_call;
