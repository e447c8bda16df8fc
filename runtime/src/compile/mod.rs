//! Layer 5: checks a project's files, and compiles its trees.
//!
//! Each file is checked and compiled in one pass, which reports every problem that it can. [`kinds`] describes the
//! built-in nodes, and says how each is compiled.

mod args;
mod builder;
mod children;
mod cleared_guard;
mod declarations;
mod digest;
mod events;
mod expression;
mod fields;
mod files;
mod identity;
mod keys;
mod kinds;
mod layout;
mod old_names;
mod pairings;
mod project;
mod quotient;
mod shape;
mod state_layout;
mod tree;
mod wakes;

use builder::{Builder, Child};
pub(crate) use declarations::signature_of;
pub(crate) use keys::resolve_type;
pub(crate) use project::Project;
