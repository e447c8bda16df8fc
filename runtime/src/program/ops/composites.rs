//! Ops that choose among children. Most keep no position: the cursor says which child is running.

use crate::program::{Condition, Expr, KeyTest, NodeIndex, Outcome, Word};

/// A sequence, or a selector that has no gates to watch.
pub(crate) struct InOrder {
    /// The result after which the next child runs.
    pub continues_on: Outcome,
}

/// A sequence that keeps its progress after a failure.
pub(crate) struct ResumingSequence {
    /// How many nodes past the first child the child to resume at is.
    pub progress: Word,
    pub restarts_on_abort: bool,
}

/// A selector in which an earlier child can pre-empt the running one.
pub(crate) struct Selector {
    /// In the order of their children.
    pub watchers: Box<[Watcher]>,
}

/// Watches one child while a later child runs.
pub(crate) struct Watcher {
    pub child: NodeIndex,
    /// The gates at the child's top that pre-empt, outermost first.
    pub gates: Box<[NodeIndex]>,
    /// The subtree call or slot below those gates. The gates at the top of its tree count too.
    pub site: Option<NodeIndex>,
    /// A copy of its only gate's condition, if that is simple. It saves a visit to the gate's node.
    pub sole_test: Option<KeyTest>,
    /// The node under its gates, if nothing stands above them and they only test. A tick can then skip them.
    pub below_gates: Option<NodeIndex>,
    /// A plain selector has none.
    pub retry: Option<Retry>,
    /// How the child stood when the selector went past it.
    pub watch: Word,
}

/// When a priority list tries a child again whose action has failed.
pub(crate) struct Retry {
    pub seconds: Expr,
    /// The time of the next try, or 0 for none.
    pub at: Word,
}

impl Watcher {
    #[inline]
    pub fn is_in_list(&self) -> bool {
        self.retry.is_some()
    }
}

/// A sequence or a selector that starts at its first child on every tick.
pub(crate) struct Reactive {
    pub continues_on: Outcome,
    pub lane: Word,
}

/// A sequence or a selector that picks each next child by dice or by score.
pub(crate) struct Picked {
    /// Each child, with its weight or score.
    pub children: Box<[(NodeIndex, Expr)]>,
    /// The first of the words that have a bit for each child that has run.
    pub tried: Word,
    pub continues_on: Outcome,
    /// Whether the highest rating wins, rather than the dice.
    pub takes_best: bool,
}

/// A utility selector that scores again while a child runs.
pub(crate) struct Reconsidering {
    pub picked: Box<Picked>,
    /// By how much another child must outscore the running one.
    pub margin: Box<Expr>,
}

pub(crate) struct Parallel {
    /// The first child's lane. The others' follow it.
    pub lanes: Word,
    /// The result, once it is certain and only waits for the other children to stop. It is stored as a cursor.
    pub verdict: Word,
    pub successes_needed: u32,
    pub failures_needed: u32,
}

/// A main task, with a second child that runs over and over beside it.
pub(crate) struct Background {
    /// The main task's lane. The background's follows it.
    pub lanes: Word,
    /// Whether the background finishes its round when the main task has ended.
    pub finishes_round: bool,
}

pub(crate) struct IfElse;

pub(crate) struct ReactiveIfElse {
    pub lane: Word,
}

pub(crate) struct Switch {
    pub table: Box<CaseTable>,
    /// Whether it chooses again when keys change.
    pub rechecks: bool,
}

pub(crate) struct CaseTable {
    pub value: Condition,
    /// Each child that has a case, with that case.
    pub cases: Vec<(NodeIndex, Expr)>,
    pub otherwise: Option<NodeIndex>,
}
