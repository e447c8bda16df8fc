//! How files declare keys.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Json, Type, UnknownFields};

/// Declared keys by name, in the file's order.
pub type Keys = IndexMap<String, KeyDecl>;

/// One blackboard key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a key such as {\"type\": \"int\", \"default\": 0}")]
pub struct KeyDecl {
    /// What the key holds.
    #[serde(rename = "type")]
    pub ty: Type,
    /// Its first value. Without one: false, zero, empty, unset, or an enum's first value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Json>,
    /// For a number: the lowest and the highest that the game gives it. Only exploring goes by this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// What the key is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub help: String,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl From<Type> for KeyDecl {
    fn from(ty: Type) -> Self {
        Self { ty, default: None, range: None, help: String::new(), unknown: UnknownFields::new() }
    }
}
