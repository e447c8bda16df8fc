//! Gives a branch only so long.

use regraft_formats::{Preemption, Role, Type};

use super::Kind;
use super::kind::or_default;
use crate::compile::Builder;
use crate::program::ops::Timeout;
use crate::program::{Op, Outcome};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("timeout", Role::Decorator, "timer", compile)
            .preemption(Preemption::PassesThrough)
            .aborts_child_on_deadline()
            .label("{seconds} s")
            .help(
                "Aborts its child when the time is up, and fails. If the child finishes while the abort waits for a \
                 safe point, the child's result stands.",
            )
            .param("seconds", or_default(Type::Float, 5.0), "How long the child may run."),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    builder.outcomes = builder.child().or(Outcome::Failure);
    Op::Timeout(Timeout {
        seconds: builder.amount("seconds"),
        deadline: builder.word("deadline"),
        lane: builder.lanes(1),
    })
}
