//! The old names that a file records, so that running NPCs and saved games follow a rename.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// What each old name is called now.
pub type NewNames = IndexMap<String, String>;

/// What a tree, and the things that it declares, were called before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "old names such as {\"keys\": {\"hp\": \"health\"}}")]
pub struct RenamedInTree {
    /// The tree's own earlier names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from: Vec<String>,
    /// Each key's old name, with its present one.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keys: NewNames,
    /// Each slot's old name, with its present one.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub slots: NewNames,
}

/// What the things that the project file declares were called before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "old names such as {\"keys\": {\"hp\": \"health\"}}")]
pub struct RenamedInProject {
    /// The old name of each world key or key of a key set, with its present one.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keys: NewNames,
    /// Each tag's old name, with its present one.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub tags: NewNames,
}

/// Records that `old` is now called `new`, and so is whatever had been renamed to `old`.
pub fn record_rename(names: &mut NewNames, old: &str, new: &str) {
    for present in names.values_mut().filter(|present| *present == old) {
        new.clone_into(present);
    }
    // A name that has been taken up again means the thing that has it now.
    names.entry(old.to_owned()).or_insert_with(|| new.to_owned());
    names.retain(|old, present| old != present);
}

/// The names that `name` had before.
pub fn old_names<'a>(names: &'a NewNames, name: &'a str) -> impl Iterator<Item = &'a str> {
    names.iter().filter(move |(_, present)| *present == name).map(|(old, _)| old.as_str())
}
