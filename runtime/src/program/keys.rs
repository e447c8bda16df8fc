//! A tree's keys, and how their values are laid out in an agent.

use std::sync::Arc;

use regraft_terms::Type;

use crate::base::{Entity, Value, ValueType, float};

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

    /// Whether a value is one number, in one word.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::Float | Self::Entity)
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
        Value::Float(value) if value.is_nan() => [f64::NAN.to_bits(), 0],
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
        Encoding::Float => Value::Float(as_narrow(word(0)).map_or(f64::from_bits(word(0)), float::widen)),
        Encoding::Entity => Value::Entity(Entity(word(0))),
        Encoding::Vec2 => Value::Vec2(std::array::from_fn(coordinate)),
        Encoding::Vec3 => Value::Vec3(std::array::from_fn(coordinate)),
        Encoding::Object => Value::default(),
    }
}

/// The top half of a float's word whose bottom half is a game's `f32`. It makes the word a NaN that [`encode`] never
/// gives. Most such floats are overwritten or handed back to the game, so only reading one pays to widen it.
const NARROW: u64 = 0xffff_ffff;

/// The word for a finite `f32`.
#[inline(always)]
pub(crate) fn narrow_word(number: f32) -> u64 {
    NARROW << 32 | u64::from(number.to_bits())
}

/// The `f32` in a float's word, if it holds one.
#[inline(always)]
pub(crate) fn as_narrow(word: u64) -> Option<f32> {
    (word >> 32 == NARROW).then_some(f32::from_bits(word as u32))
}

/// A scalar's word as an `f32`. Two values may give one, but a larger value never gives a smaller one.
#[inline(always)]
pub(crate) fn rough(encoding: Encoding, word: u64) -> f32 {
    match encoding {
        Encoding::Float => as_narrow(word).unwrap_or_else(|| f64::from_bits(word) as f32),
        _ => word as i64 as f64 as f32,
    }
}

/// The word and the bit that say whether a tree's own key has been written.
#[inline]
pub(crate) fn written_bit(key: KeyIndex) -> (usize, u64) {
    (key as usize / 64, 1 << (key % 64))
}
