//! The old names that a file records, so that running NPCs and saved games follow a rename.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// For each present name, the earlier ones, oldest first.
pub type OldNames = IndexMap<String, Vec<String>>;

/// What a tree, and the things that it declares, were called before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "old names such as {\"keys\": {\"health\": [\"hp\"]}}")]
pub struct RenamedInTree {
    /// The tree's own earlier names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from: Vec<String>,
    /// Each key's earlier names.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keys: OldNames,
    /// Each slot's earlier names.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub slots: OldNames,
}

/// What the things that the project file declares were called before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "old names such as {\"keys\": {\"health\": [\"hp\"]}}")]
pub struct RenamedInProject {
    /// The earlier names of each world key, and of each key of a key set.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keys: OldNames,
    /// Each tag's earlier names.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub tags: OldNames,
}

/// Records that `old` is now called `new`.
pub fn record_rename(names: &mut OldNames, old: &str, new: &str) {
    let mut earlier = names.shift_remove(old).unwrap_or_default();
    earlier.push(old.to_owned());
    names.insert(new.to_owned(), earlier);
}

/// The names that `name` had before, oldest first.
pub fn old_names<'a>(names: &'a OldNames, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    names.get(name).into_iter().flatten().map(String::as_str)
}
