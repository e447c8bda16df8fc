//! Regraft's files as plain data: projects, node declarations, trees and scenarios.
//!
//! This crate reads and writes them. What a node *means* is the runtime's business.
//!
//! It is a part of Regraft, not a library of its own: only what `regraft` re-exports is stable.

mod conflict;
mod description;
#[cfg(feature = "tools")]
pub mod diff;
mod disk;
mod event;
mod huge_integers;
mod ids;
#[cfg(feature = "tools")]
pub mod import;
mod intent;
mod keys;
mod limits;
mod listing;
#[cfg(feature = "tools")]
pub mod merge;
mod ordered;
#[cfg(feature = "tools")]
mod outline;
mod paths;
mod portable;
mod project;
mod read;
mod renamed;
mod scenario;
mod scene;
#[cfg(feature = "tools")]
pub mod schema;
mod source_map;
mod sources;
mod text;
mod tidy;
mod traits;
mod tree;
mod write;

pub use conflict::{Conflict, Placement, Side, differing_entries};
pub use description::{Category, ChildCount, NodeDescription, NodesDoc, Param, ParamType};
pub use disk::{BATCH_MARKER, SaveBatch, delete, save};
pub use event::{EventDecl, EventSwap};
pub use ids::new_id;
pub use intent::{Intent, NodeAddress, Sign};
pub use keys::{KeyDecl, Keys};
pub use limits::{MAX_DEPTH, MAX_FILE_BYTES, MAX_NODES};
pub use listing::project_files;
pub use paths::{FileKind, composed, find_project, locate, on_disk, relative_path, respelt};
pub use portable::{case_clash, has_forbidden_letter, is_reserved, is_spelt_otherwise, respell_on_disk, unportable};
pub use project::{Archetype, ProjectDoc};
pub use read::syntax_message;
pub use regraft_terms::*;
pub use renamed::{OldNames, RenamedInProject, RenamedInTree, old_names, record_rename};
pub use scenario::{Expectation, FiredEvent, Force, NodeStub, Ramp, ScenarioDoc, ScenarioEvent, Stub, Swap};
pub use scene::{Noise, Property, Scene, Thing, ThingChange, ThingKind};
pub use sources::{Document, SourceFile, Sources};
pub use text::read_text;
pub use traits::{ChildOrder, GateTest, Mounting, Traits};
pub use tree::{Arg, EditorSection, Loose, Node, Note, Tags, TreeDoc};
pub use write::to_text;

/// A JSON value, as literals and defaults are stored.
pub type Json = serde_json::Value;

/// Fields that this version doesn't know. They are kept, so that saving loses nothing.
pub type UnknownFields = serde_json::Map<String, Json>;

/// The `"format"` that this version reads and writes.
pub const FORMAT: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
