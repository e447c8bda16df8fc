//! What all of a project's trees share.

use std::collections::BTreeMap;
use std::sync::Arc;

use regraft_terms::Role;

use crate::base::{Error, Literal, Value, ValueType};

/// A kind's place in [`ProjectLayout::game_kinds`].
pub(crate) type GameKindIndex = u32;

/// Trees refer to world keys, tags and game kinds by their places in these lists. The lists only grow from one version
/// of the project to the next, so that an agent on an older tree finds each where it was.
#[derive(Clone, Default)]
pub(crate) struct ProjectLayout {
    pub world: Vec<WorldKey>,
    /// One for each bit of an agent's tags.
    pub tags: Vec<Tag>,
    pub game_kinds: Vec<GameKind>,
    pub group_keys: Vec<ValueDecl>,
    /// How many of each sort a group has.
    pub tokens: BTreeMap<String, u32>,
    pub events: BTreeMap<String, EventLayout>,
    pub archetypes: BTreeMap<String, Archetype>,
}

#[derive(Clone)]
pub(crate) struct WorldKey {
    pub name: Arc<str>,
    /// The hash of `name`.
    pub hash: u64,
    /// What it was called before.
    pub old_names: Vec<Arc<str>>,
    pub ty: ValueType,
    pub default: Value,
    /// Whether the project still declares it.
    pub is_declared: bool,
}

#[derive(Clone)]
pub(crate) struct Tag {
    pub name: String,
    /// What it was called before.
    pub old_names: Vec<Arc<str>>,
    /// Whether the project still declares it.
    pub is_declared: bool,
}

/// A kind of node that the game implements. The runtime finds its code by this name and role.
#[derive(Clone, PartialEq)]
pub(crate) struct GameKind {
    pub name: String,
    pub role: Role,
}

/// A group key, an event's value, or a function's parameter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ValueDecl {
    pub name: Arc<str>,
    /// What it was called before.
    pub old_names: Vec<Arc<str>>,
    pub ty: ValueType,
    pub default: Value,
}

#[derive(Clone)]
pub(crate) struct EventLayout {
    pub values: Vec<ValueDecl>,
    pub swaps: Vec<EventSwap>,
}

#[derive(Clone)]
pub(crate) struct EventSwap {
    /// The detail that the event must come with, if it matters.
    pub with: Option<String>,
    pub slot: String,
    pub tree: Option<String>,
}

/// A main tree with starting keys, tags and mounts of its own.
#[derive(Clone)]
pub(crate) struct Archetype {
    pub tree: String,
    pub keys: Vec<(String, Literal)>,
    pub tags: Vec<String>,
    /// The tree for each slot.
    pub slots: BTreeMap<String, String>,
    pub group: Option<Arc<str>>,
}

impl ProjectLayout {
    /// The declared world key called `name`, with its place.
    pub fn world_key(&self, name: &str) -> Option<(u32, &WorldKey)> {
        (0..).zip(&self.world).find(|(_, key)| key.is_declared && *key.name == *name)
    }

    /// The group key that is, or else was, called `name`.
    pub fn group_key(&self, name: &str) -> Option<&ValueDecl> {
        let was_called_so = |key: &&ValueDecl| key.old_names.iter().any(|old| **old == *name);
        self.group_keys.iter().find(|key| *key.name == *name).or_else(|| self.group_keys.iter().find(was_called_so))
    }

    pub fn declared_tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().filter(|tag| tag.is_declared).map(|tag| tag.name.as_str())
    }

    /// The bit of the declared tag called `name`.
    pub fn tag_bit(&self, name: &str) -> Option<u64> {
        let position = self.tags.iter().position(|tag| tag.is_declared && tag.name == name)?;
        Some(1 << position)
    }

    /// As [`Self::tag_bit`], for a game or a snapshot, which may know the tag by an old name.
    pub fn follow_tag(&self, name: &str) -> Option<u64> {
        let was_called_so = |tag: &Tag| tag.is_declared && tag.old_names.iter().any(|old| **old == *name);
        self.tag_bit(name).or_else(|| Some(1 << self.tags.iter().position(was_called_so)?))
    }

    pub fn tag_bits<'a>(self: &Arc<Self>, names: impl IntoIterator<Item = &'a str>) -> Result<u64, Error> {
        let mut bits = 0;
        for name in names {
            let not_found =
                || Error::not_found_in("tag", name, self.clone(), |layout| layout.declared_tags().collect());
            bits |= self.follow_tag(name).ok_or_else(not_found)?;
        }
        Ok(bits)
    }

    pub fn tag_names(&self, bits: u64) -> impl Iterator<Item = &str> {
        let set = self.tags.iter().enumerate().filter(move |(position, _)| bits & 1 << position != 0);
        set.map(|(_, tag)| tag.name.as_str())
    }
}
