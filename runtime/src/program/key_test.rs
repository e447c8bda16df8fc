//! What most guards are: a bool key, an int key against a number, or whether an entity is set.
//! Each is one subtraction and one comparison.

use regraft_terms::expression::Operator;

use super::KeyIndex;
use crate::base::Entity;

/// Passes when a key's word is in `low..=low + span`. The range may wrap around, which is how `!=` fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct KeyTest {
    pub key: KeyIndex,
    pub low: u64,
    pub span: u64,
}

impl KeyTest {
    pub fn is_true(key: KeyIndex) -> Self {
        Self { key, low: 1, span: u64::MAX - 1 }
    }

    pub fn is_set(key: KeyIndex) -> Self {
        Self { key, low: 0, span: Entity::NONE.0 - 1 }
    }

    /// The numbers just outside the range.
    pub fn edges(&self) -> [f32; 2] {
        let low = self.low.cast_signed();
        let high = self.low.wrapping_add(self.span).cast_signed();
        [(low as f64 - 0.5) as f32, (high as f64 + 0.5) as f32]
    }

    /// `key operator bound`, for a comparing operator. None if no int would pass.
    pub fn compare(key: KeyIndex, operator: Operator, bound: i64) -> Option<Self> {
        let (low, high) = match operator {
            Operator::Equal => (bound, bound),
            Operator::NotEqual => (bound.wrapping_add(1), bound.wrapping_sub(1)),
            Operator::Less => (i64::MIN, bound.checked_sub(1)?),
            Operator::LessOrEqual => (i64::MIN, bound),
            Operator::Greater => (bound.checked_add(1)?, i64::MAX),
            _ => (bound, i64::MAX),
        };
        Some(Self { key, low: low.cast_unsigned(), span: high.wrapping_sub(low).cast_unsigned() })
    }

    #[inline(always)]
    pub fn passes(&self, word: u64) -> bool {
        word.wrapping_sub(self.low) <= self.span
    }
}
