//! A branch with no safe point in it.

use regraft_formats::Role;

use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::tree::{NodeIndex, Outcomes, Word};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("uninterruptible", Role::Decorator, "lock-simple", compile)
            .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough)
            .help(
                "Once its child has started, every interruption from outside waits until the child has finished, even \
         between two actions.",
            ),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    builder.outcomes = builder.ranked_child();
    if builder.outcomes == Outcomes::NEVER {
        let message = "this branch never finishes, so every swap and reload would wait for ever";
        builder.warn(builder.doc, &[], message, "move Uninterruptible inside the loop");
    }
    Uninterruptible { lane: builder.lanes(1) }.into()
}

pub(crate) struct Uninterruptible {
    lane: Word,
}

impl Behavior for Uninterruptible {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let flow = run.shield(view, node + 1, view.lane(self.lane));
        view.set_lane(self.lane, flow.cursor());
        if flow.is_running() {
            return Flow::Running(Cursor::running(node, false));
        }
        run.ends = run.ends.wrapping_add(1);
        flow
    }
}
