//! Nodes that use a list as a stack, or go through its items.

use super::Behavior;
use super::repeat::next_round;
use crate::base::{Event, Refusal, Value};
use crate::exec::{Host, Run};
use crate::program::ops::{EachItem, Pop, Push};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::{InstanceView, KeyEdit, MAX_ITEMS};

/// Set in a loop's `kept` word while it stands between two items.
const ITEM_IS_DONE: u64 = 1 << 63;

impl Behavior for Push {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let value = run.eval(view, &self.value);
        view.scope.note_edit(self.list, run.core, || KeyEdit::Push(value.clone()));
        let push_if_room = |items: &mut Vec<Value>| (items.len() < MAX_ITEMS).then(|| items.push(value));
        match view.scope.edit_list(self.list, run.core, node, push_if_room) {
            Some(()) => Flow::Success,
            None => run.refuse(view, node, Refusal::List),
        }
    }
}

impl Behavior for Pop {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        run.note_key_read(&view.scope, self.list);
        if run.core.in_group().is_some() && self.must_wait(run, view) {
            run.trace(view, node, |node| Event::Refused { node, reason: Refusal::NotItsTurn });
            return Flow::running(node);
        }
        let Some(value) = view.scope.edit_list(self.list, run.core, node, Vec::pop) else {
            return run.refuse(view, node, Refusal::List);
        };
        view.scope.note_edit(self.list, run.core, || KeyEdit::Pop(value.clone()));
        if let Some(item) = self.item {
            view.scope.write(item, value, run.core, Some(node));
        }
        Flow::Success
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        if let Some((membership, list)) = run.core.in_group().zip(view.scope.group_key(self.list)) {
            membership.stop_waiting_for_turn(list);
        }
    }
}

impl Pop {
    /// Members take turns at a group's list, so that no two get the same item.
    #[cold]
    fn must_wait<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        let Some((membership, list)) = run.core.in_group().zip(view.scope.group_key(self.list)) else { return false };
        if view.scope.read(self.list, &mut 0).items().is_empty() {
            membership.miss_turn(list);
            return false;
        }
        !membership.take_turn(list)
    }
}

impl Behavior for EachItem {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let continues_on = Flow::from(self.continues_on);
        if at.is_idle() {
            run.note_key_read(&view.scope, self.list);
        }
        let starts_child = !at.is_idle() || self.start(run, view, node);
        let mut flow = if starts_child { run.tick(view, node + 1, at) } else { continues_on };
        while flow == continues_on {
            run.note_key_read(&view.scope, self.list);
            let next = view.word(self.next);
            view.set_word(self.kept, 0);
            let Some(item) = self.item_at(view, next) else {
                if next > 0 {
                    view.forget_progress_in(node + 1);
                }
                return flow;
            };
            // Taking the next item is an effect, so it waits out a pending interruption.
            if !run.may_interrupt() || run.stalls_at(view, node) {
                view.set_word(self.kept, ITEM_IS_DONE);
                return Flow::Running(Cursor::after(node + 1, flow));
            }
            view.set_word(self.next, next + 1);
            view.scope.write(self.item, item, run.core, Some(node));
            view.forget_progress_in(node + 1);
            flow = next_round(run, view, node);
        }
        if flow == Flow::Failure && (self.keeps_place || view.has_resuming_sequence_in(node + 1, false)) {
            view.set_word(self.kept, view.word(self.next));
        }
        flow
    }

    fn abort<H: Host>(&self, _run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex) {
        let keeps_item = self.keeps_place || view.has_resuming_sequence_in(node + 1, true);
        view.set_word(self.kept, if keeps_item { view.word(self.kept) | view.word(self.next) } else { 0 });
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        let Some(first) = self.item_at(view, 0) else {
            return Some(Cursor::after(node, self.continues_on.into()));
        };
        view.set_word(self.next, 1);
        view.set_word(self.kept, 0);
        view.scope.write(self.item, first, run.core, Some(node));
        None
    }
}

impl EachItem {
    fn item_at(&self, view: &InstanceView, index: u64) -> Option<Value> {
        view.scope.read(self.list, &mut 0).items().get(index as usize).cloned()
    }

    /// Goes back to the item that it stopped at, if its list and its key still have that, or else to before the first.
    /// Says whether its child has yet to finish the item in its key.
    fn start<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) -> bool {
        let kept = view.word(self.kept);
        let next = kept & !ITEM_IS_DONE;
        let resumes = next > 0 && self.item_at(view, next - 1) == Some(view.scope.read(self.item, &mut 0));
        // One that keeps its place takes the item that now stands there afresh.
        let place = if kept & ITEM_IS_DONE == 0 { next.saturating_sub(1) } else { next };
        let fresh_start = if self.keeps_place && self.item_at(view, place).is_some() { place } else { 0 };
        view.set_word(self.next, if resumes { next } else { fresh_start });
        view.set_word(self.kept, 0);
        if H::TRACED && self.item_at(view, 0).is_none() {
            run.trace(view, node, |node| Event::Refused { node, reason: Refusal::EmptyList });
        }
        resumes && kept & ITEM_IS_DONE == 0
    }
}
