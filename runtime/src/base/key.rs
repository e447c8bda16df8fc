//! Typed names for keys and parameters, and the Rust types that they can have.

use std::marker::PhantomData;
use std::sync::Arc;

use regraft_terms::Type;

use super::{Entity, Value, float, hash};

/// The name of a key or of a node's parameter, with the Rust type that it is read as.
///
/// The name is hashed at compile time, so using a key costs no string work, and it stays valid across reloads.
///
/// ```
/// const HEALTH: regraft::Key<i32> = regraft::Key::new("health");
/// assert_eq!(HEALTH.name(), "health");
/// ```
#[derive(Debug)]
pub struct Key<T> {
    name: &'static str,
    pub(crate) hash: u64,
    ty: PhantomData<fn() -> T>,
}

impl<T> Key<T> {
    /// The key or parameter that files call `name`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, hash: hash(name), ty: PhantomData }
    }

    /// What files call it.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The same name, read as another type. This is for a binding, which learns of a value's type at run time.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn cast<U>(self) -> Key<U> {
        Key { name: self.name, hash: self.hash, ty: PhantomData }
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

/// A Rust type that keys and parameters can hold. Implement it for your own vectors, handles and enums.
pub trait KeyValue: Default {
    /// What files call this type.
    fn value_type() -> Type;
    /// Wraps it.
    fn into_value(self) -> Value;
    /// Unwraps it, if `value` has this type.
    fn from_value(value: Value) -> Option<Self>;

    /// A shortcut past [`Self::into_value`], for the types that games write in every frame.
    #[doc(hidden)]
    #[inline(always)]
    fn to_plain(&self) -> Option<Plain> {
        None
    }

    /// The same shortcut, the other way.
    #[doc(hidden)]
    #[inline(always)]
    fn from_plain(_: Plain) -> Option<Self> {
        None
    }
}

/// A [`Value`] that owns nothing, and so can stay in registers. It is public only so that [`KeyValue`] can name it.
#[derive(Clone, Copy)]
pub enum Plain {
    Bool(bool),
    Int(i64),
    Float(f64),
    /// An `f32` that hasn't been widened.
    Narrow(f32),
    Entity(Entity),
}

macro_rules! key_values {
    ($($rust:ty: $variant:ident, $wrap:expr, $unwrap:expr $(, $plain:ident)?;)*) => {$(
        impl KeyValue for $rust {
            fn value_type() -> Type {
                Type::$variant
            }

            #[inline(always)]
            fn into_value(self) -> Value {
                Value::$variant($wrap(self))
            }

            #[inline(always)]
            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant(inner) = value { Some($unwrap(inner)) } else { None }
            }

            $(
                #[inline(always)]
                fn to_plain(&self) -> Option<Plain> {
                    Some(Plain::$plain($wrap(*self)))
                }

                #[inline(always)]
                fn from_plain(plain: Plain) -> Option<Self> {
                    if let Plain::$plain(inner) = plain { Some($unwrap(inner)) } else { None }
                }
            )?
        }
    )*};
}

key_values! {
    bool: Bool, Into::into, Into::into, Bool;
    i64: Int, Into::into, Into::into, Int;
    i32: Int, Into::into, |wide: i64| wide.clamp(i32::MIN.into(), i32::MAX.into()) as i32, Int;
    f64: Float, Into::into, Into::into, Float;
    Arc<str>: String, Into::into, Into::into;
    String: String, Into::into, |text: Arc<str>| text.to_string();
    [f32; 2]: Vec2, Into::into, Into::into;
    [f32; 3]: Vec3, Into::into, Into::into;
    Entity: Entity, Into::into, Into::into, Entity;
}

impl KeyValue for f32 {
    fn value_type() -> Type {
        Type::Float
    }

    #[inline]
    fn into_value(self) -> Value {
        Value::Float(float::widen(self))
    }

    #[inline]
    fn from_value(value: Value) -> Option<Self> {
        Self::from_plain(Plain::Float(f64::from_value(value)?))
    }

    #[inline(always)]
    fn to_plain(&self) -> Option<Plain> {
        Some(Plain::Narrow(*self))
    }

    #[inline(always)]
    fn from_plain(plain: Plain) -> Option<Self> {
        match plain {
            Plain::Narrow(number) => Some(number),
            Plain::Float(wide) => Some((wide as Self).clamp(Self::MIN, Self::MAX)),
            _ => None,
        }
    }
}

#[cfg(feature = "glam-033")]
key_values! {
    glam_033::Vec2: Vec2, Into::into, Into::into;
    glam_033::Vec3: Vec3, Into::into, Into::into;
}

#[cfg(feature = "glam-034")]
key_values! {
    glam_034::Vec2: Vec2, Into::into, Into::into;
    glam_034::Vec3: Vec3, Into::into, Into::into;
}

impl<T: KeyValue> KeyValue for Vec<T> {
    fn value_type() -> Type {
        Type::List(Box::new(T::value_type()))
    }

    fn into_value(self) -> Value {
        Value::List(Arc::new(self.into_iter().map(T::into_value).collect()))
    }

    fn from_value(value: Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.iter().cloned().map(T::from_value).collect()
    }
}
