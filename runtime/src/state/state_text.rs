//! A game node's state as text, so that a snapshot fits any serde format whatever the state's type needs.

use std::fmt;

use indexmap::IndexMap;
use ron::value::RawValue;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use super::State;

/// Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StateText {
    /// The node keeps no state.
    Nothing,
    /// Unlike JSON, RON holds infinities, maps with any keys, and options in options.
    Ron(String),
    /// Format 1 has only this. Format 2 has it for the few types that RON can't read back.
    Json(String),
    /// The type refused to be written, or to be read back, for this reason.
    Unsaved(String),
}

pub(super) fn write<T: State>(state: &T) -> StateText {
    let reason = match ron::to_string(state) {
        Ok(text) => match ron::from_str::<T>(&text) {
            Ok(_) => return StateText::Ron(text),
            Err(error) => error.code.to_string(),
        },
        Err(error) => error.to_string(),
    };
    let json = serde_json::to_string(state).ok().map(StateText::Json);
    json.filter(|json| read::<T>(json).is_some()).unwrap_or(StateText::Unsaved(reason))
}

pub(super) fn read<T: State>(text: &StateText) -> Option<T> {
    match text {
        StateText::Ron(text) => ron::from_str(text).ok(),
        StateText::Json(text) => serde_json::from_str(text).ok(),
        StateText::Nothing | StateText::Unsaved(_) => None,
    }
}

/// The default state, with each saved field that it can still take. An abort can then give back what the node held.
pub(super) fn salvage<T: State>(text: &StateText) -> T {
    let salvaged = match text {
        StateText::Ron(text) => salvage_ron(text),
        StateText::Json(text) => salvage_json(text),
        StateText::Nothing | StateText::Unsaved(_) => None,
    };
    salvaged.unwrap_or_default()
}

fn salvage_ron<T: State>(text: &str) -> Option<T> {
    let RonFields(saved) = ron::from_str(text).ok()?;
    let RonFields(defaults) = ron::from_str(&ron::to_string(&T::default()).ok()?).ok()?;
    overlay(defaults, saved, |fields| {
        let fields: Vec<_> = fields.iter().map(|(name, value)| format!("r#{name}:{}", value.get_ron())).collect();
        ron::from_str(&format!("({})", fields.join(","))).ok()
    })
}

fn salvage_json<T: State>(text: &str) -> Option<T> {
    let saved: IndexMap<String, Json> = serde_json::from_str(text).ok()?;
    let defaults = serde_json::from_value(serde_json::to_value(T::default()).ok()?).ok()?;
    overlay(defaults, saved, |fields| serde_json::from_value(serde_json::to_value(fields).ok()?).ok())
}

/// Puts each of the `saved` fields in the place of its default, if the whole can still be `read`.
fn overlay<V: Clone, T>(
    mut fields: IndexMap<String, V>,
    saved: IndexMap<String, V>,
    read: impl Fn(&IndexMap<String, V>) -> Option<T>,
) -> Option<T> {
    for (name, value) in saved {
        let mut tried = fields.clone();
        tried.insert(name, value);
        if read(&tried).is_some() {
            fields = tried;
        }
    }
    read(&fields)
}

/// The fields of any struct, each left as text.
struct RonFields(IndexMap<String, Box<RawValue>>);

impl<'de> Deserialize<'de> for RonFields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Fields", &[], RonFields(IndexMap::new()))
    }
}

impl<'de> Visitor<'de> for RonFields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a struct")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry()? {
            self.0.insert(name, value);
        }
        Ok(self)
    }
}
