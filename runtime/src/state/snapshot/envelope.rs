//! Tells the formats apart, in serde formats that have field names and in those that don't.
//!
//! Each starts with `format`. In format 1 the agent's fields follow it; in later ones, a single field `agent` does.

use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Content, FORMAT, Snapshot, format_1};

const NAME: &str = "Snapshot";

/// Declares what depends on the fields of format 1, in their order.
macro_rules! format_1_fields {
    ($($field:ident)*) => {
        /// A format without field names takes its length as the most that may be read.
        const FIELDS: &[&str] = &["format", $(stringify!($field),)* "agent"];

        #[derive(Deserialize)]
        #[serde(field_identifier)]
        #[expect(non_camel_case_types, reason = "these are the names of the fields")]
        enum FieldName {
            format,
            $($field,)*
            agent,
            #[serde(other)]
            other,
        }

        fn write_format_1<S: Serializer>(saved: &format_1::SavedAgent, serializer: S) -> Result<S::Ok, S::Error> {
            let mut fields = serializer.serialize_struct(NAME, FIELDS.len() - 1)?;
            fields.serialize_field("format", &1_u32)?;
            $(fields.serialize_field(stringify!($field), &saved.$field)?;)*
            fields.end()
        }

        fn read_format_1<'de, A: SeqAccess<'de>>(seq: &mut A) -> Result<format_1::SavedAgent, A::Error> {
            Ok(format_1::SavedAgent { $($field: required(seq.next_element()?, stringify!($field))?,)* })
        }

        fn read_named_fields<'de, A: MapAccess<'de>>(mut map: A) -> Result<Content, A::Error> {
            let mut format = None;
            let mut agent = None;
            $(let mut $field = None;)*
            while let Some(name) = map.next_key()? {
                match name {
                    FieldName::format => format = Some(map.next_value()?),
                    _ if format > Some(FORMAT) => drop(map.next_value::<IgnoredAny>()?),
                    FieldName::agent => agent = Some(map.next_value()?),
                    $(FieldName::$field => $field = Some(map.next_value()?),)*
                    FieldName::other => drop(map.next_value::<IgnoredAny>()?),
                }
            }
            Ok(match required(format, "format")? {
                ..FORMAT => {
                    Content::Format1(Box::new(format_1::SavedAgent { $($field: required($field, stringify!($field))?,)* }))
                }
                FORMAT => Content::Format2(required(agent, "agent")?),
                newer => Content::Newer(newer),
            })
        }
    };
}

format_1_fields!(tree clock dice tags actor choices firings serial progress checksum);

fn required<T, E: Error>(value: Option<T>, name: &'static str) -> Result<T, E> {
    value.ok_or_else(|| E::missing_field(name))
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Content::Format1(saved) => write_format_1(saved, serializer),
            Content::Format2(saved) => {
                let mut fields = serializer.serialize_struct(NAME, 2)?;
                fields.serialize_field("format", &FORMAT)?;
                fields.serialize_field("agent", saved)?;
                fields.end()
            }
            Content::Newer(format) => {
                Err(serde::ser::Error::custom(format!("a snapshot of format {format} wasn't read")))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct(NAME, FIELDS, ContentVisitor).map(Self)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an agent's snapshot")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Content, A::Error> {
        Ok(match required(seq.next_element()?, "format")? {
            ..FORMAT => Content::Format1(Box::new(read_format_1(&mut seq)?)),
            FORMAT => Content::Format2(required(seq.next_element()?, "agent")?),
            newer => Content::Newer(newer),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Content, A::Error> {
        read_named_fields(map)
    }
}
