//! Writes a key.

use regraft_terms::expression::Operator;

use super::Behavior;
use crate::base::Value;
use crate::exec::{Host, Run};
use crate::program::ops::Set;
use crate::program::{Cursor, Expr, Flow, KeyIndex, KeyTest, NodeIndex};
use crate::state::{InstanceView, KeyEdit};

impl Behavior for Set {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        self.assign(run, view, node);
        Flow::Success
    }
}

impl Set {
    pub(super) fn assign<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) {
        let value = run.eval(view, &self.value);
        if run.core.in_group().is_some() && is_step_from(&self.value, self.key) {
            let step = || KeyEdit::Step { from: view.scope.read(self.key, &mut 0), to: value.clone() };
            if matches!(value, Value::Int(_) | Value::Float(_)) {
                view.scope.note_edit(self.key, run.core, step);
            }
        }
        view.scope.write(self.key, value, run.core, Some(node));
    }
}

/// Whether `expr` is `key` with something added or taken away that doesn't depend on it.
fn is_step_from(expr: &Expr, key: KeyIndex) -> bool {
    let reads_key =
        |part: &Expr| matches!(*part, Expr::Key(read) | Expr::KeyTest(KeyTest { key: read, .. }) if read == key);
    let is_step = |base: &Expr, change: &Expr| is_step_from(base, key) && !change.has(&reads_key);
    match expr {
        Expr::Key(read) => *read == key,
        Expr::Binary(Operator::Add, sides) => is_step(&sides[0], &sides[1]) || is_step(&sides[1], &sides[0]),
        Expr::Binary(Operator::Subtract, sides) => is_step(&sides[0], &sides[1]),
        _ => false,
    }
}
