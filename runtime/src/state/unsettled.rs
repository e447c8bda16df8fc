//! What a migration leaves for the agent's next tick, because it takes the game to do it.

use std::sync::Arc;

use regraft_terms::Direction;
use serde::{Deserialize, Serialize};

use super::{Evaluate, KeysOnly, Scope, StateCell};
use crate::base::{NodeRef, Value};
use crate::bind::{BoundTree, KeyHome, is_within};
use crate::program::ops::{Argument, CallSite, Scalars};
use crate::program::{Cursor, Expr, GameKindIndex, ROOT};

#[derive(Clone, Default)]
pub(crate) struct Unsettled {
    /// Innermost first. Nothing starts in the agent until they have ended.
    pub orphans: Vec<Orphan>,
    /// Whether some instance has a [`Duty`].
    pub has_duties: bool,
    /// Whether the agent is still on its old trees, because the new ones would cut an `uninterruptible` branch short.
    pub is_reload_held: bool,
    /// A restart that waits for an `uninterruptible` branch.
    pub restart: Option<Restart>,
    /// The reloads that listeners have heard requested, by tree and mount.
    pub reloads: Vec<(Arc<str>, Arc<str>)>,
    /// The orphan that listeners were last told the reloads wait for.
    pub waits_for: Option<Box<NodeRef>>,
    /// Whether an editor wants to hear of losses.
    pub keeps_losses: bool,
}

/// Snapshots store it as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Restart {
    /// Whether the limits were reset since it was asked for. The runs that it ends then don't count.
    pub resets_limits: bool,
}

/// What a node has yet to do, that finds itself above a running branch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Duty {
    /// It is new there.
    Start,
    /// It is a gate, and its test has changed.
    Retest,
    /// It has done one of those, and doesn't want the branch. The tree is to stand at `then` instead.
    EndBranch { then: Cursor },
}

/// A game node that has started, and has no place in the tree any more.
#[derive(Clone)]
pub(crate) struct Orphan {
    pub node: NodeRef,
    pub kind: GameKindIndex,
    pub call: LooseCall,
    pub state: StateCell,
    pub activity: Activity,
}

/// What it takes to call a game node without its tree. Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LooseCall {
    pub kind: Arc<str>,
    pub arguments: Vec<LooseArgument>,
    pub child_count: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LooseArgument {
    pub name: Arc<str>,
    pub direction: Direction,
    /// Its literal, or what its key last held.
    pub value: Value,
    pub key: Option<KeyHome>,
}

/// What an orphan needs before it can be aborted. Snapshots store it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Activity {
    /// Nothing: it only stood above an action.
    Idle,
    /// It is ticked, and is at a safe point.
    Safe,
    Unsafe,
    /// It ran under `uninterruptible`, so it is ticked until it finishes.
    MustFinish,
}

impl Orphan {
    /// Whether it ran at the place of `bound`, or further in.
    pub fn ran_within(&self, bound: &BoundTree) -> bool {
        is_within(&self.node.mount, bound.mount())
    }
}

impl LooseCall {
    /// Without a `scope`, only literals are kept.
    pub fn of(site: &CallSite, scope: Option<&Scope>) -> Self {
        let loosen = |argument: &Argument| {
            let (value, key) = match (&argument.input, scope) {
                (Expr::Const(value), _) => (value.clone(), None),
                (input, Some(scope)) => {
                    (input.eval(scope, &mut KeysOnly::default()), input.key().map(|key| scope.bound.home_of(key)))
                }
                (_, None) => return None,
            };
            Some(LooseArgument { name: argument.name.clone(), direction: argument.direction, value, key })
        };
        let arguments = site.arguments.iter().filter_map(loosen).collect();
        Self { kind: site.kind.clone(), arguments, child_count: site.children.len() as u16 }
    }

    pub fn literals(&self) -> impl Iterator<Item = (&Arc<str>, &Value)> {
        let literals = self.arguments.iter().filter(|argument| argument.key.is_none());
        literals.map(|argument| (&argument.name, &argument.value))
    }

    /// How many of its keys `bound` can reach.
    pub fn keys_within_reach(&self, bound: &BoundTree) -> usize {
        self.arguments.iter().filter_map(|argument| bound.key_at(argument.key.as_ref()?)).count()
    }

    /// A site to call it from in `bound`. It reads and writes those of its keys that this tree can still reach.
    pub fn site_in(&self, bound: &BoundTree) -> CallSite {
        let arguments: Box<[_]> = self.arguments.iter().map(|argument| argument.bound_to(bound)).collect();
        CallSite {
            kind: self.kind.clone(),
            node: ROOT,
            may_write: true,
            prepared: None,
            scalars: Scalars::of(&arguments, &[]),
            arguments,
            children: vec![ROOT; self.child_count.into()].into(),
        }
    }
}

impl LooseArgument {
    fn bound_to(&self, bound: &BoundTree) -> Argument {
        let key = self.key.as_ref().and_then(|home| bound.key_at(home));
        // A key that has changed its type, or an int that stood for a float, would give the wrong sort of value.
        let key = key.filter(|&key| bound.key(key).ty.fit(&self.value).as_ref() == Some(&self.value));
        // It keeps the right to write that its own tree gave it, even if the new one only reads the key.
        let is_writable = |&key: &u32| self.direction != Direction::In && !bound.addresses[key as usize].is_world();
        Argument {
            name: self.name.clone(),
            hash: crate::base::hash(&self.name),
            direction: self.direction,
            input: key.map_or_else(|| Expr::Const(self.value.clone()), Expr::Key),
            output: key.filter(is_writable).map(|key| (key, bound.key(key).ty.clone())),
        }
    }
}
