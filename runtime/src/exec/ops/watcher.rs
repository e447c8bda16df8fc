//! How a selector keeps an eye on a child that it has gone past.

use crate::base::changes::{Changes, POLL, RECHECK, TREES, USED_BITS};
use crate::exec::{Host, Run};
use crate::program::ops::{Gate, Watcher};
use crate::program::{Cursor, Flow, NodeIndex, Op};
use crate::state::{Dependencies, Evaluate, InstanceView};

/// How a child stood when the selector went past it.
pub(super) enum Watch {
    /// A gate was shut. It pre-empts when they are all open.
    Shut,
    /// It ran, and failed. It pre-empts only after a gate has shut again.
    Spent,
    /// Its gates were open, and it failed on its conditions. It is tried again when one of those changes.
    Blocked(Dependencies),
}

// A watch is stored in one word, which is 0 for `Shut`:
//
//   bit  63 ......... 32 |    31   |   30  | 29 ...... 0
//        `until`, an f32 | BLOCKED | SPENT | `changes`
const SPENT: u64 = 1 << USED_BITS;
const BLOCKED: u64 = SPENT << 1;

impl Watcher {
    #[inline]
    pub(super) fn set<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, watch: Watch) {
        let word = match watch {
            Watch::Shut => 0,
            Watch::Spent => SPENT,
            Watch::Blocked(on) => {
                keep_polling(run, on);
                u64::from(on.until.to_bits()) << 32 | BLOCKED | u64::from(on.changes)
            }
        };
        view.set_word(self.watch, word);
    }

    #[inline]
    fn get(&self, view: &InstanceView) -> Watch {
        match view.word(self.watch) {
            0 => Watch::Shut,
            SPENT => Watch::Spent,
            word => Watch::Blocked(Dependencies {
                changes: (word % SPENT) as Changes,
                until: f32::from_bits((word >> 32) as u32),
                list_work: 0,
            }),
        }
    }

    #[inline(always)]
    fn gates<'a>(&'a self, view: &InstanceView<'a>) -> impl Iterator<Item = (NodeIndex, &'a Gate)> + use<'a> {
        let nodes = view.nodes;
        self.gates.iter().filter_map(move |&index| match &nodes[index as usize].op {
            Op::Gate(gate) => Some((index, gate)),
            _ => None,
        })
    }

    #[inline(always)]
    fn is_open<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        // A traced tick goes by the gate itself, whose test a debugger may have forced.
        if let Some(test) = self.sole_test.as_ref().filter(|_| !H::TRACED) {
            return test.test(&view.scope, &mut run.dependencies);
        }
        self.gates(view).all(|(index, gate)| gate.is_open(run, view, index))
    }

    #[inline(always)]
    fn may_have_changed<H: Host>(&self, run: &Run<H>, view: &InstanceView) -> bool {
        if let Some(test) = &self.sole_test {
            return run.changed() & (view.scope.change_bit(test.key) | RECHECK) != 0;
        }
        self.gates(view).any(|(_, gate)| gate.may_have_changed(run, view))
    }

    /// Ticks the child, and notes how it stands if it fails.
    #[inline]
    pub(super) fn tick_child<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, at: Cursor) -> Flow {
        // A shortcut: a tick that nobody watches tests the gates from here, and skips their nodes.
        let mut first = self.child;
        if let Some(below_gates) = self.below_gates.filter(|_| !H::TRACED) {
            if at.is_idle() && run.may_interrupt() {
                if !self.is_open(run, view) {
                    self.set(run, view, Watch::Shut);
                    return Flow::Failure;
                }
                first = below_gates;
            } else if at.node() >= below_gates && !(run.may_review(first, at) && self.may_have_changed(run, view)) {
                first = below_gates;
            }
        }
        self.tick_from(run, view, first, at)
    }

    #[inline(never)]
    fn tick_from<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, first: NodeIndex, at: Cursor) -> Flow {
        let effects_before = run.effects;
        let (flow, mut dependencies) = run.noting_dependencies(|run| run.resume(view, first, at));
        if flow != Flow::Failure {
            return flow;
        }
        let had_started = !at.is_idle() && at != Cursor::parked(self.child);
        let (is_open, of_gates) = run.noting_dependencies(|run| self.is_open(run, view));
        if first != self.child {
            dependencies.changes |= of_gates.changes;
        }
        let watch = if !is_open {
            Watch::Shut
        } else if had_started || run.effects != effects_before {
            Watch::Spent
        } else {
            Watch::Blocked(dependencies)
        };
        self.set(run, view, watch);
        flow
    }

    /// Whether the child might be able to start now.
    pub(super) fn is_worth_searching<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        let gates_may_have_changed = self.may_have_changed(run, view);
        if gates_may_have_changed && !self.is_open(run, view) {
            if H::TRACED {
                for (index, gate) in self.gates(view) {
                    gate.explain_if_shut(run, view, index);
                }
            }
            self.set(run, view, Watch::Shut);
            return false;
        }
        match self.get(view) {
            Watch::Shut => gates_may_have_changed,
            Watch::Spent => false,
            Watch::Blocked(on) => {
                keep_polling(run, on);
                (on.changes | TREES) & run.changed() != 0 || run.has_reached(on.until.into())
            }
        }
    }
}

/// Makes the next tick look again, if a child is blocked `on` something that gives no notice when it changes.
fn keep_polling<H: Host>(run: &mut Run<H>, on: Dependencies) {
    if on.changes & POLL != 0 || on.until.is_finite() {
        run.core.changed |= POLL;
    }
}
