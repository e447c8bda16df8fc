//! `regraft.json`: what all of a project's trees share.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Conflict, EventDecl, FORMAT, Json, Keys, RenamedInProject, UnknownFields, is_default};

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
    /// Named sets of keys that the members of a group share. A main tree takes one as it does a key set.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub group_keys: IndexMap<String, Keys>,
    /// How many of each sort of token a group has.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty", deserialize_with = "crate::read::whole")]
    pub tokens: IndexMap<String, u32>,
    /// The events that the game and the trees fire.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub events: IndexMap<String, EventDecl>,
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
            group_keys: IndexMap::new(),
            tokens: IndexMap::new(),
            events: IndexMap::new(),
            archetypes: IndexMap::new(),
            renamed: RenamedInProject::default(),
            conflicts: Vec::new(),
            unknown: UnknownFields::new(),
        }
    }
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
    /// The group that it starts in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}
