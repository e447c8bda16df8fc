//! Nodes that use a list as a stack, or go through its items.

use super::Behavior;
use super::repeat::next_round;
use crate::base::{Refusal, Value};
use crate::exec::{Host, Run};
use crate::program::ops::{EachItem, Pop, Push};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

/// How long `push` lets a list grow, so that a tree can't use up the game's memory.
const MAX_ITEMS: usize = 65_536;

impl Behavior for Push {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let value = run.eval(view, &self.value);
        let push_if_room = |items: &mut Vec<Value>| (items.len() < MAX_ITEMS).then(|| items.push(value));
        match view.scope.edit_list(self.list, run.core, node, push_if_room) {
            Some(()) => Flow::Success,
            None => run.refuse(view, node, Refusal::List),
        }
    }
}

impl Behavior for Pop {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let Some(value) = view.scope.edit_list(self.list, run.core, node, Vec::pop) else {
            return run.refuse(view, node, Refusal::List);
        };
        if let Some(item) = self.item {
            view.scope.write(item, value, run.core, Some(node));
        }
        Flow::Success
    }
}

impl Behavior for EachItem {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let continues_on = Flow::from(self.continues_on);
        let mut flow = continues_on;
        if at.is_idle() {
            view.set_word(self.next, 0);
        } else {
            flow = run.tick(view, node + 1, at);
        }
        while flow == continues_on {
            let next = view.word(self.next);
            let Some(item) = view.scope.read(self.list, &mut 0).items().get(next as usize).cloned() else { break };
            // Taking the next item is an effect, so it waits out a pending interruption.
            if !run.may_interrupt() {
                return Flow::Running(Cursor::after(node + 1, flow));
            }
            view.set_word(self.next, next + 1);
            view.scope.write(self.item, item, run.core, Some(node));
            flow = next_round(run, view, node);
        }
        flow
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        let Some(first) = view.scope.read(self.list, &mut 0).items().first().cloned() else {
            return Some(Cursor::after(node, self.continues_on.into()));
        };
        view.set_word(self.next, 1);
        view.scope.write(self.item, first, run.core, Some(node));
        None
    }
}
