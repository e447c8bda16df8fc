//! The types of keys and parameters.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a key or a parameter. Files spell it `int`, `list<entity>`, or as an enum's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Type {
    /// True or false.
    Bool,
    /// A 64-bit whole number.
    Int,
    /// A finite 64-bit number.
    Float,
    /// Text.
    String,
    /// Two 32-bit numbers.
    Vec2,
    /// Three 32-bit numbers.
    Vec3,
    /// Something in the game, or nothing.
    Entity,
    /// One of the values of an enum that the project declares.
    Enum(String),
    /// Any number of values of one type, which isn't itself a list.
    List(Box<Type>),
}

impl Type {
    /// The types that every project has, lists aside.
    #[doc(hidden)]
    pub const BUILT_IN: [Self; 7] =
        [Self::Bool, Self::Int, Self::Float, Self::String, Self::Vec2, Self::Vec3, Self::Entity];

    /// The type of a list's items.
    pub fn item(&self) -> Option<&Self> {
        match self {
            Self::List(item) => Some(item),
            _ => None,
        }
    }

    /// Whether a value of type `other` can be read as this type.
    #[doc(hidden)]
    pub fn accepts(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Float, Self::Int))
    }

    fn scalar(name: &str) -> Self {
        Self::BUILT_IN.into_iter().find(|ty| ty.to_string() == name).unwrap_or_else(|| Self::Enum(name.to_owned()))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::String => "string",
            Self::Vec2 => "vec2",
            Self::Vec3 => "vec3",
            Self::Entity => "entity",
            Self::Enum(name) => name,
            Self::List(item) => return write!(f, "list<{item}>"),
        })
    }
}

impl From<String> for Type {
    /// Any unknown name is read as an enum, so that a misspelt type is the checker's to explain.
    fn from(name: String) -> Self {
        match name.strip_prefix("list<").and_then(|rest| rest.strip_suffix('>')) {
            Some(item) => Self::List(Box::new(Self::scalar(item.trim()))),
            None => Self::scalar(&name),
        }
    }
}

impl From<Type> for String {
    fn from(ty: Type) -> Self {
        ty.to_string()
    }
}
