//! Decorators that ration a branch.

use regraft_formats::{Preemption, Role, Type};

use super::Kind;
use super::kind::or_default;
use crate::compile::Builder;
use crate::program::ops::{Cooldown, UseLimit};
use crate::program::{Lasting, Op, Outcome};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("cooldown", Role::Decorator, "snowflake", cooldown)
            .preemption(Preemption::PassesThrough)
            .label("{seconds} s")
            .help("Fails for this long after its child has run, whether that finished or was aborted.")
            .param("seconds", or_default(Type::Float, 5.0), "How long the child must rest."),
        Kind::new("use_limit", Role::Decorator, "hash", use_limit)
            .preemption(Preemption::PassesThrough)
            .label("{times} times")
            .help("Lets its child run this many times for each agent, and fails from then on.")
            .param("times", or_default(Type::Int, 1), "How many runs there are, aborted ones included."),
    ]
}

fn cooldown(builder: &mut Builder) -> Op {
    builder.outcomes = builder.child().or(Outcome::Failure);
    Op::Cooldown(Cooldown { seconds: builder.amount("seconds"), ready_at: builder.lasting_word(Lasting::ReadyAt) })
}

fn use_limit(builder: &mut Builder) -> Op {
    builder.outcomes = builder.child().or(Outcome::Failure);
    Op::UseLimit(UseLimit { times: builder.amount("times"), used: builder.lasting_word(Lasting::Uses) })
}
