//! Values of keys and parameters.

use std::ffi::c_char;
use std::ptr;

use regraft::{Entity, Value};

use crate::{AnswerStorage, CallResult, Failure, slice, text};

/// Which field of a RegraftValue counts.
pub type RegraftType = i32;
/// `integer`, as a flag.
pub const REGRAFT_BOOL: RegraftType = 1;
/// `integer`.
pub const REGRAFT_INT: RegraftType = 2;
/// `number`.
pub const REGRAFT_FLOAT: RegraftType = 3;
/// `text`. An enum's value is its name.
pub const REGRAFT_STRING: RegraftType = 4;
/// The first two of `vector`.
pub const REGRAFT_VEC2: RegraftType = 5;
/// `vector`.
pub const REGRAFT_VEC3: RegraftType = 6;
/// `entity`: any number of the game's own. UINT64_MAX is none.
pub const REGRAFT_ENTITY: RegraftType = 7;
/// `items` and `count`. No item is itself a list.
pub const REGRAFT_LIST: RegraftType = 8;

/// The value of a key or a parameter.
#[derive(Clone, Copy)]
#[repr(C)]
#[expect(missing_docs, reason = "the types' constants cover the fields")]
pub struct RegraftValue {
    pub kind: RegraftType,
    pub vector: [f32; 3],
    pub integer: i64,
    pub number: f64,
    pub entity: u64,
    pub text: *const c_char,
    pub items: *const RegraftValue,
    pub count: usize,
}

impl RegraftValue {
    pub(crate) fn blank(kind: RegraftType) -> Self {
        Self {
            kind,
            vector: [0.0; 3],
            integer: 0,
            number: 0.0,
            entity: 0,
            text: ptr::null(),
            items: ptr::null(),
            count: 0,
        }
    }

    #[inline]
    pub(crate) fn of(value: &Value, storage: &mut AnswerStorage) -> Self {
        let blank = Self::blank;
        match value {
            Value::String(text) => Self { text: storage.text(text), ..blank(REGRAFT_STRING) },
            Value::List(values) => {
                let items = values.iter().map(|value| Self::of(value, storage)).collect();
                Self { items: storage.lists.push_mut(items).as_ptr(), count: values.len(), ..blank(REGRAFT_LIST) }
            }
            plain => Self::of_plain(plain),
        }
    }

    /// For a value that is no text and no list.
    #[inline(always)]
    pub(crate) fn of_plain(value: &Value) -> Self {
        let blank = Self::blank;
        match *value {
            Value::Bool(flag) => Self { integer: flag.into(), ..blank(REGRAFT_BOOL) },
            Value::Int(integer) => Self { integer, ..blank(REGRAFT_INT) },
            Value::Float(number) => Self { number, ..blank(REGRAFT_FLOAT) },
            Value::Vec2([x, y]) => Self { vector: [x, y, 0.0], ..blank(REGRAFT_VEC2) },
            Value::Vec3(vector) => Self { vector, ..blank(REGRAFT_VEC3) },
            Value::Entity(Entity(entity)) => Self { entity, ..blank(REGRAFT_ENTITY) },
            _ => blank(0),
        }
    }

    /// # Safety
    /// The pointers that its kind uses are null or valid.
    pub(crate) unsafe fn read(value: Option<&Self>) -> CallResult<Value> {
        let value = value.ok_or_else(|| Failure::argument("the pointer to the value is null"))?;
        Ok(match value.kind {
            REGRAFT_BOOL => Value::Bool(value.integer != 0),
            REGRAFT_INT => Value::Int(value.integer),
            REGRAFT_FLOAT => Value::from_game_float(value.number),
            REGRAFT_STRING => Value::String(unsafe { text(value.text) }?.into()),
            REGRAFT_VEC2 => Value::Vec2([value.vector[0], value.vector[1]]),
            REGRAFT_VEC3 => Value::Vec3(value.vector),
            REGRAFT_ENTITY => Value::Entity(Entity(value.entity)),
            REGRAFT_LIST => {
                let mut items = Vec::new();
                for item in unsafe { slice(value.items, value.count) }? {
                    if item.kind == REGRAFT_LIST {
                        return Err(Failure::argument("a list can't hold lists"));
                    }
                    items.push(unsafe { Self::read(Some(item)) }?);
                }
                Value::List(items.into())
            }
            other => return Err(Failure::argument(format!("{other} isn't a RegraftType"))),
        })
    }
}
