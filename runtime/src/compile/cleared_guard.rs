//! Finds a branch that turns its own guard false before it has done its work, and so never does it.

use std::collections::BTreeMap;

use super::Builder;
use crate::base::Value;
use crate::program::ops::{Gate, GateTest, InOrder, Pop, Set};
use crate::program::{Expr, KeyIndex, NodeIndex, Op, Outcome, children};

impl Builder<'_, '_> {
    /// For a guard whose branch has been compiled.
    pub fn warn_if_branch_clears(&mut self, guard: &Gate) {
        let GateTest::Condition(condition) = &guard.opens_on else { return };
        if !guard.aborts_self {
            return;
        }
        let problem = self.early_writes().into_iter().find_map(|(key, write)| match write {
            Op::Set(set) if result_after(&condition.expr, set) == Some(false) => Some((
                format!(
                    "its branch sets `{}` so that this guard aborts it, and the rest never runs",
                    self.key_name(key)
                ),
                "set the key last, or put the branch under Uninterruptible",
            )),
            Op::Pop(_) if condition.reads[..] == [key] => Some((
                format!("taking the last item of `{}` may turn this guard false before it is used", self.key_name(key)),
                "remove the guard, since Pop fails on an empty list",
            )),
            _ => None,
        });
        if let Some((message, fix)) = problem {
            self.warn(self.doc, &["args", "when"], message, fix);
        }
    }

    /// In the sequence under this node, each `set` and `pop` that is the last to write its key before an action.
    fn early_writes(&self) -> Vec<(KeyIndex, &Op)> {
        let nodes = &self.compiler.output.nodes;
        let mut early = Vec::new();
        let mut latest = BTreeMap::new();
        for step in self.sequence_below().into_iter().flat_map(|sequence| children(nodes, sequence)) {
            let step = &nodes[step as usize];
            match &step.op {
                Op::Set(Set { key, .. }) | Op::Pop(Pop { list: key, .. }) => {
                    latest.insert(*key, &step.op);
                }
                Op::Log(_) | Op::Test(_) => {}
                _ if step.waits_for_guards() => early.extend(std::mem::take(&mut latest)),
                // What stands here may write the keys again.
                _ => latest.clear(),
            }
        }
        early
    }

    fn sequence_below(&self) -> Option<NodeIndex> {
        let mut below = (self.index + 1..).zip(self.compiler.output.nodes.iter().skip(self.index as usize + 1));
        let (index, node) =
            below.find(|(_, node)| !matches!(node.op, Op::Cooldown(_) | Op::UseLimit(_) | Op::Chance(_)))?;
        matches!(node.op, Op::InOrder(InOrder { continues_on: Outcome::Success })).then_some(index)
    }
}

/// What `test` is sure to give once `set` has run.
fn result_after(test: &Expr, set: &Set) -> Option<bool> {
    let word = match *set.value {
        Expr::Const(Value::Bool(value)) => u64::from(value),
        Expr::Const(Value::Int(value)) => value.cast_unsigned(),
        _ => return None,
    };
    match test {
        Expr::KeyTest(test) if test.key == set.key => Some(test.passes(word)),
        Expr::Not(inner) => result_after(inner, set).map(|result| !result),
        _ => None,
    }
}
