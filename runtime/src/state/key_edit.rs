//! Changes to a group key that build on its value, so that those of several members in one frame all count.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::Value;

/// How long `push` lets a list grow, so that a tree can't use up the game's memory.
pub(crate) const MAX_ITEMS: usize = 65_536;

/// Saved groups store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum KeyEdit {
    /// What `set count = count + 1` has done to the member's own copy.
    Step {
        from: Value,
        to: Value,
    },
    Push(Value),
    /// With the item that the member has got.
    Pop(Value),
}

impl KeyEdit {
    pub fn apply_all(edits: &[Self], mut value: Value) -> Value {
        for edit in edits {
            edit.apply(&mut value);
        }
        value
    }

    fn apply(&self, value: &mut Value) {
        match (self, value) {
            (Self::Step { from, to }, value) if from.is_same(value) => value.clone_from(to),
            (Self::Step { from: Value::Int(from), to: Value::Int(to) }, Value::Int(number)) => {
                *number = number.saturating_add(to.saturating_sub(*from));
            }
            (Self::Step { from: Value::Float(from), to: Value::Float(to) }, Value::Float(number)) => {
                *number = (*number + (to - from)).clamp(f64::MIN, f64::MAX);
            }
            // The member had room for it, so it counts even if others have filled the list in the same frame.
            (Self::Push(item), Value::List(items)) => Arc::make_mut(items).push(item.clone()),
            (Self::Pop(item), Value::List(items)) => {
                if let Some(place) = items.iter().rposition(|other| other.is_same(item)) {
                    Arc::make_mut(items).remove(place);
                }
            }
            _ => {}
        }
    }

    pub fn item_mut(&mut self) -> Option<&mut Value> {
        match self {
            Self::Push(item) | Self::Pop(item) => Some(item),
            Self::Step { .. } => None,
        }
    }
}
