//! Layer 3: the set of loaded trees, and how they fit together.
//!
//! A subtree is compiled alone, so it doesn't know where its contract keys are stored. Binding works that out for one
//! place in one main tree, in two steps:
//!
//! 1. A [`Placement`] needs only the trees' interfaces. The checker stops there.
//! 2. A [`BoundTree`] joins a placement to the compiled nodes. Agents run those, and share them.

mod archetype;
mod binder;
mod bound_tree;
mod following;
mod host_keys;
mod library;
mod place;
mod slot_path;
mod survey;

pub(crate) use binder::{MAX_DEPTH, Placement};
pub(crate) use bound_tree::{BoundSite, BoundTree, Version, with_value};
pub(crate) use following::KnownTree;
pub(crate) use host_keys::{HostKey, KeyPlace};
pub(crate) use library::{Library, TreeSource};
pub(crate) use place::{Address, KeyHome, Step};
pub(crate) use slot_path::{bare_name, find_slot, is_within, matches_slot};
pub use survey::{Source, Survey, Usage, Use, Variable};
