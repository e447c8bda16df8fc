//! A branch with no safe point in it.

use regraft_formats::{Preemption, Role};

use super::Kind;
use crate::compile::Builder;
use crate::program::ops::Uninterruptible;
use crate::program::{Op, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("uninterruptible", Role::Decorator, "lock-simple", compile)
            .preemption(Preemption::PassesThrough)
            .help(
                "Once its child has started, every interruption from outside waits until the child has finished, even \
                 between two actions.",
            ),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    builder.outcomes = builder.child();
    if builder.outcomes == Outcomes::NEVER {
        let message = "this branch never finishes, so every swap and reload would wait for ever";
        builder.warn(builder.doc, &[], message, "move Uninterruptible inside the loop");
    }
    Op::Uninterruptible(Uninterruptible { lane: builder.lanes(1) })
}
