//! Ticks an agent. It has no clock, globals or I/O of its own.
//!
//! A running branch is known by one [`Cursor`], which points at its innermost node. Nodes such as a sequence keep
//! no position: the cursor implies it. Nodes that need every tick (a parallel, a timeout, a slot) stop the cursor
//! at themselves and keep their children's cursors in *lanes*. A tick goes straight to the cursor, and climbs only
//! when the node there finishes. It walks down from the root only when a key has changed and a guard is watching.

mod body;
mod changes;
mod cursor;
mod force;
mod frame;
mod interrupt;
mod main_tree;
mod mind;
mod mount;
pub(crate) mod quick;
mod reload;
mod run;
mod scope;
mod view;

pub(crate) use body::{Holder, More, StartedIn};
pub(crate) use changes::{EVENTS, POLL, RECHECK, TAGS, TREES, WORLD_BITS, frame_bit, world_bit};
pub(crate) use cursor::{Cursor, Flow};
pub(crate) use frame::{AnyFrame, Around, Frame, MainFrame};
pub(crate) use interrupt::WindDown;
pub(crate) use mind::{Firing, Mind, Task};
pub(crate) use mount::{Mount, Wanted, matches_slot};
pub(crate) use run::{Host, Request, Run, Seen, after};
pub(crate) use scope::{Scope, decode, encode};
pub(crate) use view::{GameParts, View, state_cell};
