//! JSON whose objects keep their fields in order. serde_json's own does that only with a feature, which would change
//! how a whole game reads and writes its JSON.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Json;
use crate::read::read_strict;

pub(crate) enum Ordered {
    Object(indexmap::IndexMap<String, Self>),
    Array(Vec<Self>),
    Scalar(Json),
}

impl Ordered {
    pub fn of(document: &impl Serialize) -> Self {
        // Documents have only string keys, which is all that this conversion can object to.
        serde_json::to_vec(document).and_then(|json| read_strict(&json)).unwrap_or(Self::Scalar(Json::Null))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }
}

impl<'de> Deserialize<'de> for Ordered {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyJson)
    }
}

struct AnyJson;

macro_rules! visit_scalars {
    ($($method:ident: $ty:ty,)*) => {$(
        fn $method<E: Error>(self, value: $ty) -> Result<Ordered, E> {
            Ok(Ordered::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyJson {
    type Value = Ordered;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_scalars! {
        visit_bool: bool,
        visit_i64: i64,
        visit_u64: u64,
        visit_f64: f64,
        visit_str: &str,
    }

    fn visit_unit<E: Error>(self) -> Result<Ordered, E> {
        Ok(Ordered::Scalar(Json::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Ordered, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(items)).map(Ordered::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Ordered, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(fields)).map(Ordered::Object)
    }
}
