//! Which values fit which types.

use std::sync::Arc;

#[cfg(feature = "files")]
use regraft_formats::Json;
use regraft_terms::Type;

use super::{Complaint, Entity, Value};

/// Beyond this, a float can't tell neighbouring whole numbers apart.
const LARGEST_EXACT_FLOAT: f64 = 9e15;

/// A type together with its enum's values, which is all that it takes to tell whether a value fits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ValueType {
    pub ty: Type,
    /// Empty unless the type is an enum, or a list of one.
    pub variants: Arc<[Arc<str>]>,
}

/// A value from a file, whose type isn't known until it meets its key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Literal {
    /// None if it is no value of any type.
    pub value: Option<Value>,
    /// As the file has it, for messages.
    pub text: Arc<str>,
}

#[cfg(feature = "files")]
impl From<&Json> for Literal {
    fn from(json: &Json) -> Self {
        Self { value: Value::from_json(json), text: json.to_string().into() }
    }
}

impl ValueType {
    /// A type that has no enum in it.
    pub fn plain(ty: Type) -> Self {
        Self { ty, variants: Arc::default() }
    }

    /// The type of its items, if it is a list.
    pub fn item(&self) -> Option<Self> {
        Some(Self { ty: self.ty.item()?.clone(), variants: self.variants.clone() })
    }

    /// The type of a list of it.
    pub fn list(&self) -> Self {
        Self { ty: Type::List(Box::new(self.ty.clone())), variants: self.variants.clone() }
    }

    /// What a key of this type holds if it has no default.
    pub fn empty_value(&self) -> Value {
        match self.ty {
            Type::Bool => Value::Bool(false),
            Type::Int => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Vec2 => Value::Vec2([0.0; 2]),
            Type::Vec3 => Value::Vec3([0.0; 3]),
            Type::Entity => Value::Entity(Entity::NONE),
            Type::List(_) => Value::List(Arc::default()),
            _ => Value::String(self.variants.first().cloned().unwrap_or_default()),
        }
    }

    /// `value` as this type stores it, if it means a value of this type. For example, the int 3 fits a float as 3.0.
    #[inline]
    pub fn fit(&self, value: &Value) -> Option<Value> {
        match (&self.ty, value) {
            (Type::Bool, &Value::Bool(value)) => Some(Value::Bool(value)),
            (Type::Int, &Value::Int(value)) => Some(Value::Int(value)),
            _ => self.convert(&self.ty, value),
        }
    }

    /// As [`Self::fit`], with a complaint if it doesn't.
    pub fn fit_literal(&self, literal: &Literal) -> Result<Value, Complaint> {
        literal.value.as_ref().and_then(|value| self.fit(value)).ok_or_else(|| self.misfit(&literal.text))
    }

    /// As [`Self::fit_literal`], straight from a file.
    #[cfg(feature = "files")]
    pub fn fit_json(&self, json: &Json) -> Result<Value, Complaint> {
        Value::from_json(json).and_then(|value| self.fit(&value)).ok_or_else(|| self.misfit(json))
    }

    fn misfit(&self, written: &dyn std::fmt::Display) -> Complaint {
        let fix = match &self.ty {
            Type::Enum(_) => format!("use one of: {}", self.variants.join(", ")),
            Type::Entity => "use a key, or null for no entity".to_owned(),
            Type::Vec2 => "write a value such as [0.0,0.0]".to_owned(),
            Type::Vec3 => "write a value such as [0.0,0.0,0.0]".to_owned(),
            _ => format!("write a value such as {}", self.empty_value()),
        };
        Complaint::new(format!("{written} isn't a value of type {}", self.ty), fix)
    }

    /// `ty` is this type, or that of its items.
    fn convert(&self, ty: &Type, value: &Value) -> Option<Value> {
        let is_number = |value: &Value| matches!(value, Value::Int(_) | Value::Float(_));
        let is_whole = |number: f64| number.fract() == 0.0 && number.abs() < LARGEST_EXACT_FLOAT;
        let size = if *ty == Type::Vec2 { 2 } else { 3 };
        Some(match (ty, value) {
            (Type::Bool, Value::Bool(_))
            | (Type::Int, Value::Int(_))
            | (Type::String, Value::String(_))
            | (Type::Entity, Value::Entity(_)) => value.clone(),
            (Type::Int, &Value::Float(number)) if is_whole(number) => Value::Int(number as i64),
            (Type::Float, Value::Float(number)) => Value::Float(number.clamp(f64::MIN, f64::MAX)),
            (Type::Float, _) if is_number(value) => Value::float(value.number()),
            (Type::Enum(_), Value::String(name)) if self.variants.contains(name) => value.clone(),
            (Type::Entity, &Value::Int(id)) => Value::Entity(Entity(id.try_into().ok()?)),
            (Type::Vec2, Value::Vec2(parts)) => Value::Vec2(parts.map(|part| part.clamp(f32::MIN, f32::MAX))),
            (Type::Vec3, Value::Vec3(parts)) => Value::Vec3(parts.map(|part| part.clamp(f32::MIN, f32::MAX))),
            (Type::Vec2 | Type::Vec3, Value::List(parts)) if parts.len() == size && parts.iter().all(is_number) => {
                Value::vector(size, |index| parts[index].number())
            }
            (Type::List(item), Value::List(items)) => {
                Value::List(Arc::new(items.iter().map(|value| self.convert(item, value)).collect::<Option<_>>()?))
            }
            _ => return None,
        })
    }
}
