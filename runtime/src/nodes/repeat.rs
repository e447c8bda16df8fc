//! Loops. A counted one goes round within a tick while its child finishes at once; an endless one yields after each
//! round.

use regraft_formats::{ParamType, Role, Type};

use super::kind::or_default;
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes, Word};

pub(super) fn kinds() -> Vec<Kind> {
    let looping = |name, icon, compile| {
        let help = "Start each round in the tick in which the last ended, as a counted loop does.";
        Kind::new(name, Role::Decorator, icon, compile).param("same_tick", or_default(ParamType::Flag, false), help)
    };
    vec![
        Kind::new("repeat", Role::Decorator, "repeat", |builder| counted(builder, "times", true))
            .label("{times} times")
            .help("Runs its child this many times, and then succeeds. Fails as soon as the child fails.")
            .param("times", or_default(Type::Int, 2), "How many successes it takes."),
        Kind::new("retry", Role::Decorator, "arrow-counter-clockwise", |builder| counted(builder, "attempts", false))
            .label("{attempts} attempts")
            .help("Runs its child until it succeeds. Fails when the attempts are used up.")
            .param("attempts", or_default(Type::Int, 3), "How many tries it has in all."),
        looping("repeat_until_failure", "arrows-clockwise", |builder| endless(builder, Some(false)))
            .help("Runs its child again and again, one round a tick at most, and succeeds when the child fails."),
        looping("repeat_until_success", "arrows-counter-clockwise", |builder| endless(builder, Some(true)))
            .help("Runs its child again and again, one round a tick at most, and succeeds when the child does."),
        looping("repeat_forever", "infinity", |builder| endless(builder, None))
            .help("Runs its child again and again, one round a tick at most, until something aborts it."),
    ]
}

fn counted(builder: &mut Builder, param: &str, goes_on: bool) -> Op {
    builder.outcomes = builder.child();
    let rounds = builder.amount(param);
    if !matches!(&*rounds, Expr::Const(rounds) if rounds.int() > 0) {
        builder.outcomes = builder.outcomes.or(Outcomes::only(goes_on));
    }
    Counted { rounds, left: builder.words(1), goes_on }.into()
}

fn endless(builder: &mut Builder, until: Option<bool>) -> Op {
    let child = builder.child();
    builder.outcomes = Outcomes { success: until.is_some_and(|result| child.allows(result)), failure: false };
    Endless { until, same_tick: builder.flag("same_tick") }.into()
}

/// Starts another round of the only child of `node`, or leaves it for the next tick if this one has done enough.
pub(super) fn next_round<H: Host>(run: &mut Run<H>, view: &mut View, node: NodeIndex) -> Flow {
    if run.spend(view.node(node).end - node) {
        run.tick(view, node + 1, Cursor::IDLE)
    } else {
        Flow::Running(Cursor::parked(node + 1))
    }
}

pub(crate) struct Counted {
    rounds: Box<Expr>,
    left: Word,
    goes_on: bool,
}

impl Behavior for Counted {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let goes_on = Flow::from(self.goes_on);
        if at.is_idle() {
            let rounds @ 1.. = run.eval(view, &self.rounds).int() else { return goes_on };
            view.set_word(self.left, rounds as u64);
        }
        let mut flow = run.tick(view, node + 1, at);
        while flow == goes_on && view.word(self.left) > 1 {
            view.set_word(self.left, view.word(self.left) - 1);
            flow = next_round(run, view, node);
        }
        flow
    }
}

pub(crate) struct Endless {
    until: Option<bool>,
    same_tick: bool,
}

impl Behavior for Endless {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let mut flow = run.tick(view, node + 1, at);
        while self.same_tick && !flow.is_running() && self.until.map(Flow::from) != Some(flow) {
            flow = next_round(run, view, node);
        }
        match flow {
            running @ Flow::Running(_) => running,
            result if self.until.map(Flow::from) == Some(result) => Flow::Success,
            _ => {
                // A search stops here as it does at an action, so going round counts as doing something.
                run.acts = run.acts.wrapping_add(1);
                Flow::Running(Cursor::parked(node + 1))
            }
        }
    }
}
