//! What keys hold.

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "files")]
use regraft_formats::Json;
use serde::{Deserialize, Serialize};

use super::float;

/// Something in the game, known by a number that the game chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entity(pub u64);

impl Entity {
    /// No entity. Expressions call it `none`.
    pub const NONE: Self = Self(u64::MAX);

    /// Whether this is an entity at all.
    pub fn is_set(self) -> bool {
        self != Self::NONE
    }
}

impl Default for Entity {
    fn default() -> Self {
        Self::NONE
    }
}

/// Entities that are gone, in the order of their numbers. None of them is [`Entity::NONE`].
#[derive(Clone, Copy)]
pub(crate) struct Gone<'a>(pub &'a [Entity]);

impl Gone<'_> {
    fn has(self, value: &Value) -> bool {
        matches!(value, Value::Entity(entity) if self.0.binary_search_by_key(&entity.0, |gone| gone.0).is_ok())
    }

    /// Takes them out of each of these values, and says whether any held one.
    pub fn clear_in<'a>(self, values: impl IntoIterator<Item = &'a mut (Arc<str>, Value)>) -> bool {
        let mut has_cleared = false;
        for (_, value) in values {
            if let Some(cleared) = value.without(self) {
                *value = cleared;
                has_cleared = true;
            }
        }
        has_cleared
    }
}

/// A value of any key or parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `float`. One that is stored in a key is never infinite.
    Float(#[serde(deserialize_with = "float::read_float")] f64),
    /// A `string`, or an enum's value.
    String(Arc<str>),
    /// A `vec2`.
    Vec2(#[serde(deserialize_with = "float::read_vector")] [f32; 2]),
    /// A `vec3`.
    Vec3(#[serde(deserialize_with = "float::read_vector")] [f32; 3]),
    /// An `entity`.
    Entity(Entity),
    /// A list. Its last item is the top, when it serves as a stack.
    List(Arc<Vec<Value>>),
}

impl Default for Value {
    fn default() -> Self {
        Self::Bool(false)
    }
}

impl Value {
    /// Reads a literal. It takes its exact type from the key that it is stored in. No value is an object.
    #[cfg(feature = "files")]
    pub fn from_json(json: &Json) -> Option<Self> {
        Some(match json {
            Json::Null => Self::Entity(Entity::NONE),
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => number.as_i64().map_or(Self::Float(number.as_f64()?), Self::Int),
            Json::String(text) => Self::String(text.as_str().into()),
            Json::Array(items) => Self::List(Arc::new(items.iter().map(Self::from_json).collect::<Option<_>>()?)),
            Json::Object(_) => return None,
        })
    }

    /// The value as files write it.
    #[cfg(feature = "files")]
    pub fn to_json(&self) -> Json {
        // By way of text, so that 0.1 stays 0.1 when it is widened.
        let widened = |parts: &[f32]| parts.iter().map(|part| part.to_string().parse::<f64>().ok()).collect();
        match self {
            Self::Bool(value) => (*value).into(),
            Self::Int(value) => (*value).into(),
            Self::Float(value) => (*value).into(),
            Self::String(text) => text.as_ref().into(),
            Self::Vec2(parts) => widened(parts),
            Self::Vec3(parts) => widened(parts),
            Self::Entity(entity) => entity.is_set().then_some(entity.0).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The int that it holds, or 0.
    pub(crate) fn int(&self) -> i64 {
        if let Self::Int(value) = self { *value } else { 0 }
    }

    /// The int or float that it holds, or 0. A NaN counts as 0 too.
    pub(crate) fn number(&self) -> f64 {
        match self {
            Self::Float(value) if !value.is_nan() => *value,
            _ => self.int() as f64,
        }
    }

    /// Whether it is a NaN, or has one in it. Only a game can supply one.
    #[inline]
    pub(crate) fn has_nan(&self) -> bool {
        match self {
            Self::Float(value) => value.is_nan(),
            Self::List(items) => items.iter().any(Self::has_nan),
            _ => self.parts().iter().any(|part| part.is_nan()),
        }
    }

    /// What this result becomes when one of its inputs has a NaN. Only a float or a vector can pass that on.
    #[cold]
    pub(crate) fn spoiled(self) -> Self {
        match self {
            Self::Float(_) => Self::Float(f64::NAN),
            Self::Vec2(_) => Self::Vec2([f32::NAN; 2]),
            Self::Vec3(_) => Self::Vec3([f32::NAN; 3]),
            other => other,
        }
    }

    /// For a binding whose floats all come in 64 bits. One that was an `f32` is taken as [`KeyValue`](super::KeyValue)
    /// takes that.
    #[doc(hidden)]
    pub fn from_game_float(number: f64) -> Self {
        Self::Float(float::as_written(number))
    }

    /// Equality, except that two values with NaNs in the same places are the same.
    #[doc(hidden)]
    pub fn is_same(&self, other: &Self) -> bool {
        let is_same_part = |(a, b): (&f32, &f32)| a == b || (a.is_nan() && b.is_nan());
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Vec2(a), Self::Vec2(b)) => a.iter().zip(b).all(is_same_part),
            (Self::Vec3(a), Self::Vec3(b)) => a.iter().zip(b).all(is_same_part),
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.is_same(b)),
            _ => self == other,
        }
    }

    /// What it becomes without the entities that are `gone`. None if it holds none of them.
    pub(crate) fn without(&self, gone: Gone) -> Option<Self> {
        if self.items().iter().any(|item| gone.has(item)) {
            return Some(Self::List(Arc::new(self.items().iter().filter(|item| !gone.has(item)).cloned().collect())));
        }
        gone.has(self).then_some(Self::Entity(Entity::NONE))
    }

    /// Replaces each entity in it. A list loses those that become none.
    pub fn map_entities(&mut self, replace: &mut dyn FnMut(Entity) -> Entity) {
        match self {
            Self::Entity(entity) if entity.is_set() => *entity = replace(*entity),
            Self::List(items) => Arc::make_mut(items).retain_mut(|item| {
                let none = Self::Entity(Entity::NONE);
                let was_none = *item == none;
                item.map_entities(replace);
                was_none || *item != none
            }),
            _ => {}
        }
    }

    /// A list's items. Any other value has none.
    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// A vector's coordinates. Any other value has none.
    pub(crate) fn parts(&self) -> &[f32] {
        match self {
            Self::Vec2(parts) => parts,
            Self::Vec3(parts) => parts,
            _ => &[],
        }
    }

    /// The result of a calculation: NaN becomes 0, and an infinity the largest finite number.
    pub(crate) fn float(value: f64) -> Self {
        Self::Float(if value.is_nan() { 0.0 } else { value.clamp(f64::MIN, f64::MAX) })
    }

    /// A vector of `size` parts, made finite as [`Self::float`] does.
    pub(crate) fn vector(size: usize, part: impl Fn(usize) -> f64) -> Self {
        let finite = |index| {
            let value = part(index) as f32;
            if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) }
        };
        if size == 2 { Self::Vec2(std::array::from_fn(finite)) } else { Self::Vec3(std::array::from_fn(finite)) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Three decimals. Adding 0 turns -0 into 0.
        let short = |value: f64| if value.abs() < 1e12 { (value * 1000.0).round() / 1000.0 + 0.0 } else { value };
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{:?}", short(*value)),
            Self::String(text) => write!(f, "\"{text}\""),
            Self::Vec2(_) | Self::Vec3(_) => {
                let parts: Vec<_> = self.parts().iter().map(|&part| short(part.into()).to_string()).collect();
                write!(f, "({})", parts.join(", "))
            }
            Self::Entity(entity) if entity.is_set() => write!(f, "#{}", entity.0),
            Self::Entity(_) => f.write_str("none"),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}
