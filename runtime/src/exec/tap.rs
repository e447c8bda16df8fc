//! Lets a tool stand between a tick and all that comes from outside: the game's answers, and the dice.

use std::sync::Arc;

use super::{Arguments, Call, Host, Next, Run};
use crate::base::{NodeRef, Value};
use crate::program::{KeyIndex, NodeIndex, ROOT};
use crate::state::{AgentCore, Scope};

/// Hears what one tick asks, and may answer in the game's place.
pub trait Tap {
    /// The number that `node` gets, where the agent's own dice have given `number`.
    fn roll(&mut self, _node: &NodeRef, _purpose: Purpose, number: f64) -> f64 {
        number
    }

    /// A call to a game's node. `game` makes it.
    fn call(&mut self, call: &mut Call, game: &mut dyn FnMut(&mut Call) -> Next) -> Next {
        game(call)
    }

    /// A call to a game's function. `game` makes it.
    fn function(&mut self, _arguments: &Arguments, game: &mut dyn FnMut() -> Option<Value>) -> Option<Value> {
        game()
    }

    /// The abort of a game's node. `game` makes it.
    fn abort(&mut self, call: &mut Call, game: &mut dyn FnMut(&mut Call)) {
        game(call);
    }

    /// A decision is about to go by this.
    fn note_reading(&mut self, _reading: Reading) {}

    /// Whether a running action of this kind can't be interrupted, whatever it said in its last call.
    fn is_unsafe(&self, _kind: &str) -> bool {
        false
    }
}

/// What the dice are rolled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// A yes or a no. A low number says yes.
    Decision,
    /// How much longer or shorter a time is.
    Jitter,
    /// A `random` in an expression.
    Expression,
    /// All the `random`s in the arguments of a game's node.
    Arguments,
}

/// Something that the game can change, and that a decision goes by.
#[derive(Clone, Copy)]
pub enum Reading<'a> {
    /// An actor, a group or a world key.
    Key(&'a Arc<str>),
    /// Whether the agent has this tag.
    Tag(&'a str),
    /// Whether the event has fired whose name has this hash.
    Event(u64),
}

/// Rolls the agent's dice for a node of the tree in `scope`.
#[inline]
pub(super) fn roll(host: &mut impl Host, core: &mut AgentCore, scope: &Scope, node: NodeIndex, why: Purpose) -> f64 {
    let number = core.dice.fraction();
    let Some(tap) = host.tap() else { return number };
    // While a subtree is being aborted or looked into, the node that is being ticked is in another tree.
    let node = if (node as usize) < scope.bound.nodes.len() { node } else { ROOT };
    tap.roll(&scope.node_ref(node), why, number)
}

impl<H: Host> Run<'_, H> {
    /// Rolls the dice for the node that is being ticked.
    #[inline]
    pub(super) fn roll_for(&mut self, scope: &Scope, purpose: Purpose) -> f64 {
        roll(&mut self.host, self.core, scope, self.ticked_node, purpose)
    }

    #[inline(always)]
    pub(super) fn note_key_read(&mut self, scope: &Scope, key: KeyIndex) {
        if let Some(tap) = self.host.tap()
            && let Some(name) = scope.bound.outside_name(key, &self.library.layout)
        {
            tap.note_reading(Reading::Key(name));
        }
    }

    #[inline(always)]
    pub(super) fn note_tags_read(&mut self, bits: u64) {
        if let Some(tap) = self.host.tap() {
            for tag in self.library.layout.tag_names(bits) {
                tap.note_reading(Reading::Tag(tag));
            }
        }
    }

    #[inline(always)]
    pub(super) fn note_event_read(&mut self, event: u64) {
        if let Some(tap) = self.host.tap() {
            tap.note_reading(Reading::Event(event));
        }
    }
}
