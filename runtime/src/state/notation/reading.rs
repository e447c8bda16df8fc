//! Gives parsed data the type that a game asks for.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::{Data, Error};

impl<'de> IntoDeserializer<'de, Error> for &'de Data {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn entries(map: &[(Data, Data)]) -> MapDeserializer<'_, impl Iterator<Item = (&Data, &Data)>, Error> {
    MapDeserializer::new(map.iter().map(|(key, value)| (key, value)))
}

/// JSON has a map's keys as text, whatever their type.
macro_rules! parsed {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self {
                Data::Word(word) | Data::Text(word) if let Ok(value) = word.parse() => visitor.$visit(value),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for &'de Data {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Data::Word(word) if word == "null" => visitor.visit_unit(),
            Data::Word(word) if let Ok(flag) = word.parse() => visitor.visit_bool(flag),
            Data::Word(word) if let Ok(number) = word.parse() => visitor.visit_u64(number),
            Data::Word(word) if let Ok(number) = word.parse() => visitor.visit_i64(number),
            Data::Word(word) if let Ok(number) = word.parse() => visitor.visit_u128(number),
            Data::Word(word) if let Ok(number) = word.parse() => visitor.visit_i128(number),
            Data::Word(word) if let Ok(number) = word.parse() => visitor.visit_f64(number),
            Data::Word(word) => Err(Error(format!("`{word}` is no value"))),
            Data::Text(text) => visitor.visit_borrowed_str(text),
            Data::Some(inner) => visitor.visit_some(&**inner),
            Data::List(items) => SeqDeserializer::new(items.iter()).deserialize_any(visitor),
            Data::Map(map) => entries(map).deserialize_any(visitor),
        }
    }

    parsed! {
        deserialize_bool => visit_bool,
        deserialize_i8 => visit_i8,
        deserialize_i16 => visit_i16,
        deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64,
        deserialize_i128 => visit_i128,
        deserialize_u8 => visit_u8,
        deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64,
        deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32,
        deserialize_f64 => visit_f64,
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Data::Word(word) if word == "null" => visitor.visit_none(),
            Data::Some(inner) => visitor.visit_some(&**inner),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self {
            Data::Text(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Data::Map(map) if map.len() == 1 => visitor.visit_enum(MapAccessDeserializer::new(entries(map))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Data::List(_) => visitor.visit_byte_buf(serde::Deserialize::deserialize(self)?),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        char str string unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
