//! `regraft.json`: what all of a project's trees share.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Conflict, FORMAT, Json, Keys, RenamedInProject, UnknownFields, is_default};

/// The project file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a project, which is an object with \"format\"")]
pub struct ProjectDoc {
    /// The file format's version.
    #[serde(deserialize_with = "crate::read::whole")]
    pub format: u32,
    /// Keys of the level, which every agent can read.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub world: Keys,
    /// The tags that an agent can have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Each enum's values.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub enums: IndexMap<String, Vec<String>>,
    /// Named sets of actor keys that main trees can share.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub key_sets: IndexMap<String, Keys>,
    /// The events that the game fires, each with the swaps it causes.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub events: IndexMap<String, Vec<EventSwap>>,
    /// Kinds of NPC that share a tree.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub archetypes: IndexMap<String, Archetype>,
    /// Old names, which running NPCs and saved games follow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub renamed: RenamedInProject,
    /// What a merge has left to be settled. Until it is, the file is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl Default for ProjectDoc {
    fn default() -> Self {
        Self {
            format: FORMAT,
            world: Keys::new(),
            tags: Vec::new(),
            enums: IndexMap::new(),
            key_sets: IndexMap::new(),
            events: IndexMap::new(),
            archetypes: IndexMap::new(),
            renamed: RenamedInProject::default(),
            conflicts: Vec::new(),
            unknown: UnknownFields::new(),
        }
    }
}

/// A swap that an event causes, on agents that have the slot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EventSwap {
    /// Only when the event comes with this detail, such as `sword`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
    /// The slot's name or path.
    pub slot: String,
    /// The tree to mount, or none to empty the slot.
    pub tree: Option<String>,
}

/// A kind of NPC: a main tree with its own starting values and subtrees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Archetype {
    /// Its main tree.
    pub tree: String,
    /// Starting values for actor keys.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keys: IndexMap<String, Json>,
    /// The tree that starts in each slot.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub slots: IndexMap<String, String>,
    /// Its starting tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}
