//! Decorators that ration a branch, and the node that resets them.

use regraft_formats::{Category, ParamType, Preemption, Role, Type};

use super::Kind;
use super::kind::{or_default, required};
use crate::compile::Builder;
use crate::program::ops::{Cooldown, Reset, UseLimit};
use crate::program::{Lasting, Op, Outcome, Outcomes};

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
        Kind::new("reset", Role::Action, "arrow-counter-clockwise", reset)
            .category(Category::Blackboard)
            .label("{target}")
            .help(
                "Makes the cooldowns and use limits in a branch as new, those in its subtrees included, and succeeds.",
            )
            .param("target", required(ParamType::Node), "The cooldown or the use limit, or a node above several."),
    ]
}

fn cooldown(builder: &mut Builder) -> Op {
    builder.outcomes = builder.child().or(Outcome::Failure);
    Op::Cooldown(Cooldown { seconds: builder.amount("seconds"), ready_at: builder.lasting_word(Lasting::ReadyAt) })
}

fn use_limit(builder: &mut Builder) -> Op {
    builder.outcomes = builder.child().or(Outcome::Failure);
    let times = builder.amount("times");
    builder.forbid_dice(&["args", "times"], &times);
    Op::UseLimit(UseLimit { times, used: builder.lasting_word(Lasting::Uses) })
}

fn reset(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.outcomes = Outcomes::SUCCESS;
    let target_id = builder.text("target").filter(|id| builder.wired_node("target", id).is_some());
    Op::Reset(Reset { target_id: target_id.unwrap_or_default().into(), target: None })
}
