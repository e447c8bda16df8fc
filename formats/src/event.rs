//! How `regraft.json` declares an event.

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Keys;

/// One of the project's events. Without values, a file has it as the bare list of its swaps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema), schemars(with = "EventForms"))]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct EventDecl {
    /// The values that come with it.
    #[serde(default)]
    pub values: Keys,
    /// The swaps that it causes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub swaps: Vec<EventSwap>,
}

/// A list of swaps, or an object with values and swaps.
#[cfg(feature = "tools")]
#[derive(schemars::JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the schema")]
enum EventForms {
    Swaps(Vec<EventSwap>),
    Whole { values: Option<Keys>, swaps: Option<Vec<EventSwap>> },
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

// With `remote = "Self"`, the derived code is in `EventDecl::serialize` and `EventDecl::deserialize`.
impl Serialize for EventDecl {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.values.is_empty() { self.swaps.serialize(serializer) } else { Self::serialize(self, serializer) }
    }
}

impl<'de> Deserialize<'de> for EventDecl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

/// Unlike an untagged enum, it keeps the place and the cause of an error inside either form.
struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = EventDecl;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an event, which is a list of swaps or an object with \"values\"")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, swaps: A) -> Result<EventDecl, A::Error> {
        Ok(EventDecl { values: Keys::new(), swaps: Vec::deserialize(SeqAccessDeserializer::new(swaps))? })
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<EventDecl, A::Error> {
        EventDecl::deserialize(MapAccessDeserializer::new(fields))
    }
}
