//! Loops.

use regraft_formats::{ParamType, Role, Type};

use super::Kind;
use super::kind::or_default;
use crate::compile::Builder;
use crate::program::ops::{CountedLoop, EndlessLoop, Every};
use crate::program::{Expr, Op, Outcome, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    let looping = |name, icon, compile| {
        let help = "Start each round in the tick in which the last ended, as a counted loop does.";
        Kind::new(name, Role::Decorator, icon, compile).import_param(
            "same_tick",
            or_default(ParamType::Flag, false),
            help,
        )
    };
    vec![
        Kind::new("repeat", Role::Decorator, "repeat", |builder| counted(builder, "times", Outcome::Success))
            .label("{times} times")
            .help("Runs its child this many times, and then succeeds. Fails as soon as the child fails.")
            .param("times", or_default(Type::Int, 2), "How many successes it takes."),
        Kind::new("retry", Role::Decorator, "arrow-counter-clockwise", |builder| {
            counted(builder, "attempts", Outcome::Failure)
        })
        .label("{attempts} attempts")
        .help("Runs its child until it succeeds. Fails when the attempts are used up.")
        .param("attempts", or_default(Type::Int, 3), "How many tries it has in all."),
        looping("repeat_until_failure", "arrows-clockwise", |builder| endless(builder, Some(Outcome::Failure)))
            .help("Runs its child again and again, one round a tick at most, and succeeds when the child fails."),
        looping("repeat_until_success", "arrows-counter-clockwise", |builder| endless(builder, Some(Outcome::Success)))
            .help("Runs its child again and again, one round a tick at most, and succeeds when the child does."),
        looping("repeat_forever", "infinity", |builder| endless(builder, None))
            .help("Runs its child again and again, one round a tick at most, until something aborts it."),
        Kind::new("every", Role::Decorator, "metronome", every)
            .label("{seconds} s")
            .help(
                "Runs its child now, and then on this beat until something aborts it, whatever the child answers. If a \
                 beat comes while the child runs, the child starts again when it ends.",
            )
            .param("seconds", or_default(Type::Float, 1.0), "The time from one start to the next."),
    ]
}

fn counted(builder: &mut Builder, param: &str, continues_on: Outcome) -> Op {
    builder.outcomes = builder.child();
    let rounds = builder.amount(param);
    let always_runs_child = matches!(&*rounds, Expr::Const(rounds) if rounds.int() > 0);
    if !always_runs_child {
        builder.outcomes = builder.outcomes.or(continues_on);
    }
    Op::CountedLoop(CountedLoop { rounds, rounds_left: builder.word("rounds_left"), continues_on })
}

fn every(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.child();
    builder.outcomes = Outcomes::NEVER;
    let seconds = builder.amount("seconds");
    builder.forbid_dice(&["args", "seconds"], &seconds);
    Op::Every(Every { seconds, last_beat: builder.word("last_beat") })
}

fn endless(builder: &mut Builder, until: Option<Outcome>) -> Op {
    let child = builder.child();
    builder.outcomes = Outcomes { success: until.is_some_and(|outcome| child.allows(outcome)), failure: false };
    Op::EndlessLoop(EndlessLoop { until, same_tick: builder.flag("same_tick") })
}
