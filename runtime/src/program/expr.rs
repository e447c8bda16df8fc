//! Type-checked expressions.

use std::sync::Arc;

use regraft_terms::expression::Operator;

use super::{Encoding, GameKindIndex, KeyIndex, KeyTest, ValueDecl, Word};
use crate::base::{Value, ValueType};

/// How many parameters one of the game's functions may have.
pub(crate) const MAX_ARGUMENTS: usize = 6;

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
    /// The agent's clock.
    Time,
    /// The entity that the agent stands for.
    Me,
    /// A number between two bounds.
    Random(Box<[Expr; 2]>),
    /// One of the game's functions, and the arguments.
    Game(Arc<GameFunction>, Box<[Expr]>),
    /// A comparison whose left side gains this much on the right in a second. It wakes its node when they meet.
    Due(Operator, f64, Box<[Expr; 2]>),
    /// A value that may change without notice, and the seconds after which it wakes its node.
    Polled(Box<[Expr; 2]>),
    /// An argument that has been [`Prepared`](super::ops::Prepared) in these words.
    Stored(Word, Encoding),
}

/// A function that the game implements.
#[derive(Debug, PartialEq)]
pub(crate) struct GameFunction {
    pub name: Arc<str>,
    pub kind: GameKindIndex,
    pub params: Box<[ValueDecl]>,
    /// How many of those a call must give.
    pub required_count: usize,
    pub returns: ValueType,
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
    /// The expressions directly in it.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Const(_) | Self::Key(_) | Self::KeyTest(_) | Self::Time | Self::Me | Self::Stored(..) => &[],
            Self::Not(inner) | Self::ToFloat(inner) | Self::Part(inner, _) => std::slice::from_ref(inner),
            Self::Binary(_, both) | Self::Random(both) | Self::Due(_, _, both) | Self::Polled(both) => &both[..],
            Self::Choose(parts) | Self::Index(parts) => &parts[..],
            Self::List(items) | Self::Call(_, items) | Self::Game(_, items) => items,
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Const(_) | Self::Key(_) | Self::KeyTest(_) | Self::Time | Self::Me | Self::Stored(..) => &mut [],
            Self::Not(inner) | Self::ToFloat(inner) | Self::Part(inner, _) => std::slice::from_mut(inner),
            Self::Binary(_, both) | Self::Random(both) | Self::Due(_, _, both) | Self::Polled(both) => &mut both[..],
            Self::Choose(parts) | Self::Index(parts) => &mut parts[..],
            Self::List(items) | Self::Call(_, items) | Self::Game(_, items) => items,
        }
    }

    /// Whether it, or anything in it, `is_wanted`.
    pub fn has(&self, is_wanted: &impl Fn(&Self) -> bool) -> bool {
        is_wanted(self) || self.parts().iter().any(|part| part.has(is_wanted))
    }

    /// Every key that it reads, in order, with any repeats.
    pub fn keys(&self) -> Vec<KeyIndex> {
        match self {
            Self::Key(key) | Self::KeyTest(KeyTest { key, .. }) => vec![*key],
            _ => self.parts().iter().flat_map(Self::keys).collect(),
        }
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
