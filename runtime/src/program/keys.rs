//! A tree's keys, and how their values are laid out in an agent.

use std::sync::Arc;

use regraft_formats::Type;

use crate::base::{Entity, Value, ValueType};

/// A key's place in its tree's list of keys.
pub(crate) type KeyIndex = u32;

pub(crate) struct KeyInfo {
    pub name: Arc<str>,
    /// The hash of `name`.
    pub hash: u64,
    /// What it was called before.
    pub old_names: Vec<Arc<str>>,
    pub ty: ValueType,
    pub source: KeySource,
    pub default: Value,
    pub encoding: Encoding,
    /// Its place among the tree's words or objects, or among the world's keys. A contract key uses this place only
    /// when no outer key stands for it.
    pub offset: u32,
}

/// Which section of a file declares a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum KeySource {
    World,
    /// A main tree has its own copy, which follows the group's between ticks.
    Group,
    Actor,
    /// A contract key that the subtree only reads.
    Required,
    /// A contract key that the subtree may write.
    Output,
    Local,
}

/// How a key's value is stored: plain data in 64-bit words, and anything on the heap as an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Bool,
    Int,
    Float,
    Entity,
    Vec2,
    Vec3,
    Object,
}

impl KeyInfo {
    /// Writes a value of the key's type to its place.
    pub fn store(&self, value: Value, words: &mut [u64], objects: &mut [Value]) {
        let offset = self.offset as usize;
        if self.encoding == Encoding::Object {
            objects[offset] = value;
        } else {
            let count = self.encoding.words() as usize;
            words[offset..offset + count].copy_from_slice(&encode(&value)[..count]);
        }
    }
}

impl Encoding {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Bool => Self::Bool,
            Type::Int => Self::Int,
            Type::Float => Self::Float,
            Type::Entity => Self::Entity,
            Type::Vec2 => Self::Vec2,
            Type::Vec3 => Self::Vec3,
            _ => Self::Object,
        }
    }

    /// How many words a value takes.
    pub fn words(self) -> u32 {
        match self {
            Self::Object => 0,
            Self::Vec3 => 2,
            _ => 1,
        }
    }
}

/// The words that hold a plain value. A word holds two of a vector's coordinates, the first in its low half.
#[inline]
pub(crate) fn encode(value: &Value) -> [u64; 2] {
    let pack = |low: f32, high: f32| u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32;
    match *value {
        Value::Bool(value) => [value.into(), 0],
        Value::Int(value) => [value as u64, 0],
        Value::Float(value) => [value.to_bits(), 0],
        Value::Entity(entity) => [entity.0, 0],
        Value::Vec2([x, y]) => [pack(x, y), 0],
        Value::Vec3([x, y, z]) => [pack(x, y), pack(z, 0.0)],
        Value::String(_) | Value::List(_) => [0, 0],
    }
}

/// The reverse of [`encode`]. `word` gives the value's first word, or its second.
#[inline]
pub(crate) fn decode(encoding: Encoding, word: impl Fn(usize) -> u64) -> Value {
    debug_assert!(encoding != Encoding::Object, "an object isn't stored in words");
    let coordinate = |index: usize| f32::from_bits((word(index / 2) >> (index % 2 * 32)) as u32);
    match encoding {
        Encoding::Bool => Value::Bool(word(0) != 0),
        Encoding::Int => Value::Int(word(0) as i64),
        Encoding::Float => Value::Float(f64::from_bits(word(0))),
        Encoding::Entity => Value::Entity(Entity(word(0))),
        Encoding::Vec2 => Value::Vec2(std::array::from_fn(coordinate)),
        Encoding::Vec3 => Value::Vec3(std::array::from_fn(coordinate)),
        Encoding::Object => Value::default(),
    }
}

/// The word and the bit that say whether a tree's own key has been written.
#[inline]
pub(crate) fn written_bit(key: KeyIndex) -> (usize, u64) {
    (key as usize / 64, 1 << (key % 64))
}
