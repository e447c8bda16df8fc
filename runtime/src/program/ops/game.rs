//! Ops that call the game.

use std::sync::Arc;

use regraft_terms::Direction;

use super::Scalars;
use crate::base::{Value, ValueType};
use crate::program::{CellIndex, Encoding, Expr, GameKindIndex, KeyIndex, NodeIndex, Word};

/// A game's action or condition.
pub(crate) struct GameLeaf(pub GameNode);

/// A game's decorator or composite.
pub(crate) struct GameControl(pub GameNode);

/// One use of a game's kind in a tree.
pub(crate) struct GameNode {
    pub site: Box<CallSite>,
    pub kind: GameKindIndex,
    /// Where its state is kept. It is 0, and unused, for a node that has none.
    pub cell: CellIndex,
    pub has_state: bool,
    pub is_condition: bool,
    /// Whether it runs elsewhere, and reports between ticks.
    pub is_external: bool,
    /// Same as whether the site has anything `prepared`; saves a load in each call.
    pub prepares: bool,
}

impl GameNode {
    pub fn state_cell(&self) -> Option<CellIndex> {
        self.has_state.then_some(self.cell)
    }
}

/// What the game's code can ask about the node that it is called for.
#[derive(Clone)]
pub(crate) struct CallSite {
    pub kind: Arc<str>,
    pub node: NodeIndex,
    /// False for a condition.
    pub may_write: bool,
    pub arguments: Box<[Argument]>,
    pub scalars: Scalars,
    pub children: Box<[NodeIndex]>,
    pub prepared: Option<Box<Prepared>>,
}

/// The arguments that need the clock, the dice or the game. They are worked out before each call, and kept in words.
#[derive(Clone, Default)]
pub(crate) struct Prepared {
    /// Each with its first word.
    pub arguments: Vec<(Expr, Word, Encoding)>,
    /// What their `random`s start from, if they have any.
    pub seed: Option<Word>,
    /// True for a service. Any other node rolls when it starts.
    pub rolls_in_each_call: bool,
}

impl CallSite {
    /// Each argument that is a literal, by name.
    pub fn literals(&self) -> impl Iterator<Item = (&Arc<str>, &Value)> {
        self.arguments.iter().filter_map(|argument| match &argument.input {
            Expr::Const(value) => Some((&argument.name, value)),
            _ => None,
        })
    }

    /// This site with other values for its literals. None if that changes nothing.
    pub fn with_literals<'a>(&self, literals: impl Iterator<Item = (&'a Arc<str>, &'a Value)>) -> Option<Arc<Self>> {
        let mut changed = None;
        for (name, value) in literals {
            let Some(index) = self.arguments.iter().position(|argument| argument.name == *name) else { continue };
            if let Expr::Const(own) = &self.arguments[index].input
                && own != value
                && std::mem::discriminant(own) == std::mem::discriminant(value)
            {
                changed.get_or_insert_with(|| self.clone()).arguments[index].input = Expr::Const(value.clone());
            }
        }
        changed.map(|site| Arc::new(Self { scalars: Scalars::of(&site.arguments, &[]), ..site }))
    }
}

/// What a tree gives for one of a game node's parameters.
#[derive(Clone)]
pub(crate) struct Argument {
    pub name: Arc<str>,
    /// The hash of `name`.
    pub hash: u64,
    pub direction: Direction,
    pub input: Expr,
    /// The key that the node's writes go to, with that key's type.
    pub output: Option<(KeyIndex, ValueType)>,
}
