//! Composites that run their children first to last.

use super::Behavior;
use crate::base::changes::POLL;
use crate::exec::game_call::start_row;
use crate::exec::{Host, Run};
use crate::program::ops::{GameLeaf, InOrder, ResumingSequence};
use crate::program::{Cursor, Flow, NodeIndex, Op, first_step};
use crate::state::InstanceView;

impl Behavior for InOrder {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        tick_in_order(run, view, node, view.current_child(node, at), at, self.continues_on.into())
    }
}

/// Ticks `child`, and then its later siblings for as long as each answers `continues_on`.
#[inline(always)]
pub(super) fn tick_in_order<H: Host>(
    run: &mut Run<H>,
    view: &mut InstanceView,
    node: NodeIndex,
    mut child: NodeIndex,
    mut at: Cursor,
    continues_on: Flow,
) -> Flow {
    let end = view.node(node).end;
    while child < end {
        let next = view.node(child).end;
        let flow = run.tick_inline(view, child, at);
        if flow != continues_on {
            return flow;
        }
        child = next;
        at = Cursor::IDLE;
    }
    continues_on
}

/// A shortcut that starts an [`InOrder`] node, in a tick in which nothing is traced or interrupted. It goes from leaf
/// to leaf, past every plain sequence and selector between them.
#[inline(never)]
pub(in crate::exec) fn start_in_order<H: Host>(run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex) -> Flow {
    debug_assert!(!H::TRACED && run.may_interrupt());
    let end = view.node(node).end;
    let nodes = &view.nodes[..end as usize];
    let mut index = first_step(nodes, node);
    loop {
        let flow = if let Op::GameLeaf(GameLeaf(game)) = &nodes[index as usize].op
            && !run.core.has_written()
        {
            let occasion = run.occasion(true);
            let row = start_row(&mut run.host, run.core, view.game_parts(), nodes, (index, game), occasion);
            let actions = row.leaves - row.conditions;
            run.count_effects(actions);
            run.count_ended_actions(actions - u32::from(row.flow.is_running()));
            if row.conditions > 0 {
                run.dependencies.changes |= POLL;
            }
            index = row.last;
            if let Op::GameLeaf(last) = &nodes[index as usize].op {
                run.note_leaf_result(last, row.flow);
            }
            row.flow
        } else {
            run.tick(view, index, Cursor::IDLE)
        };
        index = match flow {
            Flow::Running(_) => return flow,
            Flow::Success => nodes[index as usize].after_success,
            Flow::Failure => nodes[index as usize].after_failure,
        };
        if index >= end {
            return flow;
        }
    }
}

impl Behavior for ResumingSequence {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, mut at: Cursor) -> Flow {
        let first = node + 1;
        let progress = view.word(self.progress) as NodeIndex;
        let mut child = if at.is_idle() { first + progress } else { view.current_child(node, at) };
        let flow = loop {
            let flow = run.tick(view, child, at);
            let next = view.node(child).end;
            if flow != Flow::Success || next == view.node(node).end {
                break flow;
            }
            child = next;
            at = Cursor::IDLE;
        };
        // A search may be withdrawn, so its progress is only kept when it proceeds.
        match flow {
            Flow::Running(_) if run.is_searching() => {}
            Flow::Success if run.is_searching() && progress != 0 => return Flow::Running(Cursor::after(child, flow)),
            Flow::Success => view.set_word(self.progress, 0),
            _ => view.set_word(self.progress, (child - first).into()),
        }
        flow
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        if self.restarts_on_abort && !run.is_searching() {
            view.set_word(self.progress, 0);
        }
    }
}
