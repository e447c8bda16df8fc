//! Nodes that let time pass.

use regraft_formats::{ParamType, Preemption, Role, Type};

use super::Kind;
use super::kind::{or_default, required};
use crate::compile::Builder;
use crate::program::ops::{Timer, TimerLength, Wait, WaitUntil};
use crate::program::{Op, Outcomes};

pub(super) const JITTER: &str = "Up to this many seconds more or less, at random.";

pub(super) fn kinds() -> Vec<Kind> {
    let timed = |name, role, icon| {
        Kind::new(name, role, icon, wait)
            .label("{seconds} s")
            .param("seconds", or_default(Type::Float, 1.0), "How long to wait.")
            .param("jitter", or_default(Type::Float, 0.0), JITTER)
    };
    vec![
        timed("wait", Role::Action, "hourglass-medium").help("Runs for this long, and then succeeds."),
        timed("delay", Role::Decorator, "clock-countdown")
            .preemption(Preemption::PassesThrough)
            .help("Waits, and then runs its child."),
        Kind::new("wait_until", Role::Action, "hourglass-high", wait_until)
            .label("{when}")
            .help("Runs until the condition is true, and then succeeds.")
            .param("when", required(ParamType::Condition), "What to wait for."),
    ]
}

fn wait(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.outcomes = if builder.doc.children.is_empty() { Outcomes::SUCCESS } else { builder.child() };
    Op::Wait(Wait { timer: timer(builder, "seconds") })
}

fn wait_until(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.outcomes = Outcomes::SUCCESS;
    Op::WaitUntil(WaitUntil { condition: builder.condition("when") })
}

/// A timer whose length is the parameter `seconds`, give or take the node's `jitter`.
pub(super) fn timer(builder: &mut Builder, seconds: &str) -> Timer {
    let length = TimerLength { seconds: *builder.amount(seconds), jitter: *builder.amount("jitter") };
    Timer { length: Box::new(length), deadline: builder.word("deadline") }
}
