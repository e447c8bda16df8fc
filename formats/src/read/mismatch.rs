//! Reads a type from JSON values, with an error that says as data why they don't fit it.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error, Expected, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use crate::{Json, UnknownFields};

pub(super) fn read<T: DeserializeOwned>(json: &Json) -> Result<T, Mismatch> {
    T::deserialize(serde_stacker::Deserializer::new(ValueReader(json)))
}

/// Why valid JSON isn't a value of some type.
#[derive(Debug)]
pub(super) struct Mismatch {
    pub cause: Cause,
    pub message: String,
}

#[derive(Debug)]
pub(super) enum Cause {
    MissingField(&'static str),
    /// A field or an enum's value that the type doesn't have.
    UnknownName {
        typed: String,
        known: &'static [&'static str],
    },
    WrongValue,
}

impl Mismatch {
    /// Takes its message from the error that the JSON parser would give.
    fn new(cause: Cause, wording: serde_json::Error) -> Self {
        Self { cause, message: wording.to_string() }
    }
}

impl Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { cause: Cause::WrongValue, message: message.to_string() }
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::new(Cause::WrongValue, Error::invalid_type(found, expected))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(Cause::MissingField(field), Error::missing_field(field))
    }

    fn unknown_field(typed: &str, known: &'static [&'static str]) -> Self {
        Self::new(Cause::UnknownName { typed: typed.to_owned(), known }, Error::unknown_field(typed, known))
    }

    fn unknown_variant(typed: &str, known: &'static [&'static str]) -> Self {
        Self::new(Cause::UnknownName { typed: typed.to_owned(), known }, Error::unknown_variant(typed, known))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Mismatch {}

#[derive(Clone, Copy)]
struct ValueReader<'a>(&'a Json);

impl ValueReader<'_> {
    /// Describes this value in a message.
    fn found(&self) -> Unexpected<'_> {
        match self.0 {
            Json::Null => Unexpected::Unit,
            Json::Bool(flag) => Unexpected::Bool(*flag),
            Json::Number(number) if let Some(unsigned) = number.as_u64() => Unexpected::Unsigned(unsigned),
            Json::Number(number) if let Some(signed) = number.as_i64() => Unexpected::Signed(signed),
            Json::Number(number) => Unexpected::Float(number.as_f64().unwrap_or_default()),
            Json::String(text) => Unexpected::Str(text),
            Json::Array(_) => Unexpected::Seq,
            Json::Object(_) => Unexpected::Map,
        }
    }

    /// An error says that `wanted` was expected, where serde would name a Rust type such as `u32`.
    fn number<'de, V: Visitor<'de>>(self, visitor: V, wanted: &str) -> Result<V::Value, Mismatch> {
        self.deserialize_any(visitor).map_err(|_| match self.found() {
            out_of_range @ (Unexpected::Unsigned(_) | Unexpected::Signed(_)) => {
                Mismatch::invalid_value(out_of_range, &wanted)
            }
            other => Mismatch::invalid_type(other, &wanted),
        })
    }
}

fn field_reader<'de>(
    fields: &UnknownFields,
) -> MapDeserializer<'de, impl Iterator<Item = (&str, ValueReader<'_>)>, Mismatch> {
    MapDeserializer::new(fields.iter().map(|(name, value)| (name.as_str(), ValueReader(value))))
}

impl<'de> Deserializer<'de> for ValueReader<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Json::Null => visitor.visit_unit(),
            Json::Bool(flag) => visitor.visit_bool(*flag),
            Json::Number(number) if let Some(unsigned) = number.as_u64() => visitor.visit_u64(unsigned),
            Json::Number(number) if let Some(signed) = number.as_i64() => visitor.visit_i64(signed),
            Json::Number(number) => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            Json::String(text) => visitor.visit_str(text),
            Json::Array(items) => SeqDeserializer::new(items.iter().map(ValueReader)).deserialize_any(visitor),
            Json::Object(fields) => field_reader(fields).deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Json::String(name) => visitor.visit_enum(name.as_str().into_deserializer()),
            Json::Object(fields) => visitor.visit_enum(MapAccessDeserializer::new(field_reader(fields))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Json::String(name) => visitor.visit_str(name),
            _ => Err(Mismatch::invalid_type(self.found(), &visitor)),
        }
    }

    fn deserialize_i32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.number(visitor, "a whole number")
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.number(visitor, "a number")
    }

    forward_to_deserialize_any! {
        bool i8 i16 i64 u8 u16 f32 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple
        tuple_struct map struct ignored_any
    }
}

impl IntoDeserializer<'_, Mismatch> for ValueReader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
