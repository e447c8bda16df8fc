//! Layer 2: compiled trees, as plain data that every agent shares.
//!
//! Nothing here runs a tree, reads a file or knows a game's code.

mod assembly;
mod cursor;
mod expr;
mod functions;
mod glide;
mod interface;
mod key_test;
mod keys;
mod layout;
mod lineage;
mod matching;
mod migration;
pub(crate) mod ops;
mod outcomes;
mod project;
mod signature;
mod splice;
mod thresholds;
mod tree;

pub(crate) use assembly::TreeParts;
pub(crate) use cursor::{Cursor, Flow, entered};
pub(crate) use expr::{Condition, Expr, GameFunction, MAX_ARGUMENTS};
pub(crate) use functions::{Body, Operand};
pub use functions::{Function, functions};
pub(crate) use glide::Glide;
pub(crate) use interface::{Interface, Remap, Site, SiteIndex, SwapTarget};
pub(crate) use key_test::KeyTest;
pub(crate) use keys::{
    Encoding, KeyIndex, KeyInfo, KeySource, as_narrow, decode, encode, narrow_word, rough, written_bit,
};
pub(crate) use layout::{Field, Lasting, Layout, Lifetime, NodeName, Packing};
pub(crate) use lineage::{lineage, match_lineages};
pub(crate) use migration::{Migration, Migrations, NodeMove};
pub(crate) use ops::{Op, with_op};
pub(crate) use outcomes::{Outcomes, opposite};
pub(crate) use project::{
    Archetype, EventLayout, EventSwap, GameKind, GameKindIndex, ProjectLayout, Tag, ValueDecl, WorldKey,
};
pub(crate) use regraft_terms::Outcome;
pub use signature::ANY_DECLARED;
pub(crate) use signature::{GameTraits, Parameter, Registered, Signature, implementation};
pub(crate) use splice::{Origin, Splice};
pub(crate) use thresholds::{Tested, Thresholds, compares, compares_two_keys, stays_clear};
pub(crate) use tree::{CellIndex, MAX_NODES, Node, NodeIndex, ROOT, Top, Tree, Word, children, first_step};
