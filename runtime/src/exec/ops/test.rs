//! Leaves that test something, and `chance`, which tests the dice.

use super::Behavior;
use crate::base::changes::Changes;
use crate::base::{Event, Refusal};
use crate::exec::run::Stopper;
use crate::exec::{Host, Purpose, Run};
use crate::program::ops::{Chance, Test};
use crate::program::{Condition, Cursor, Expr, Flow, KeyIndex, NodeIndex};
use crate::state::{Evaluate, InstanceView, Scope};

impl Behavior for Test {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        Flow::success_if(self.condition.test(run, view, node))
    }
}

impl Behavior for Chance {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle()
            && run.roll_for(&view.scope, Purpose::Decision) * 100.0 >= run.eval(view, &self.percent).number()
        {
            run.stopper = Stopper::Roll;
            run.cooldown_over_roll = 0.0;
            return run.refuse(view, node, Refusal::Chance);
        }
        run.tick(view, node + 1, at)
    }
}

impl Condition {
    /// The change bits of the keys that it names.
    #[inline]
    pub(super) fn change_bits(&self, scope: &Scope) -> Changes {
        match &self.expr {
            Expr::KeyTest(test) => scope.change_bit(test.key),
            _ => self.reads.iter().fold(0, |bits, &key| bits | scope.change_bit(key)),
        }
    }

    /// Evaluates it, and tells the debugger.
    #[inline]
    pub(super) fn test<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) -> bool {
        let passed = self.expr.test(&view.scope, run);
        self.report(run, view, node, passed);
        passed
    }

    #[inline]
    pub(super) fn report<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex, passed: bool) {
        let name_and_value = |&key: &KeyIndex| (view.scope.bound.key(key).name.clone(), view.scope.read(key, &mut 0));
        run.trace(view, node, |node| {
            let reads = self.reads.iter().map(name_and_value).collect();
            Event::Tested { node, expression: self.text.clone(), passed, reads }
        });
    }
}
