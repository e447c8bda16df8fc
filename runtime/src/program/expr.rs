//! Type-checked expressions.

use std::sync::Arc;

use regraft_formats::expression::Operator;

use super::{KeyIndex, KeyTest};
use crate::base::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Const(Value),
    Key(KeyIndex),
    KeyTest(KeyTest),
    Not(Box<Expr>),
    /// An int, where a float is needed.
    ToFloat(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// A test, the value if it passes, and the value if it doesn't.
    Choose(Box<[Expr; 3]>),
    List(Box<[Expr]>),
    /// One coordinate of a vector.
    Part(Box<Expr>, usize),
    /// A list, an index, and the value when the index is out of range.
    Index(Box<[Expr; 3]>),
    /// A place in [`functions`](super::functions), and the arguments.
    Call(usize, Box<[Expr]>),
}

/// An expression that a node decides by, with what the debugger needs to explain the decision.
pub(crate) struct Condition {
    pub expr: Expr,
    /// Every key that it names.
    pub reads: Box<[KeyIndex]>,
    /// As the designer wrote it.
    pub text: Arc<str>,
}

impl Expr {
    /// Every key that it reads, in order, with any repeats.
    pub fn keys(&self) -> Vec<KeyIndex> {
        let parts: &[Self] = match self {
            Self::Const(_) => &[],
            Self::Key(key) | Self::KeyTest(KeyTest { key, .. }) => return vec![*key],
            Self::Not(inner) | Self::ToFloat(inner) | Self::Part(inner, _) => std::slice::from_ref(inner),
            Self::Binary(_, both) => &both[..],
            Self::Choose(parts) | Self::Index(parts) => &parts[..],
            Self::List(items) | Self::Call(_, items) => items,
        };
        parts.iter().flat_map(Self::keys).collect()
    }

    /// The key that it is, if it is no more than that.
    pub fn key(&self) -> Option<KeyIndex> {
        match self {
            Self::Key(key) => Some(*key),
            Self::ToFloat(inner) => inner.key(),
            _ => None,
        }
    }
}
