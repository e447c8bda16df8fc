//! Gives a branch only so long.

use regraft_formats::{Role, Type};

use super::kind::or_default;
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View, WindDown};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes, Word};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("timeout", Role::Decorator, "timer", compile)
            .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough)
            .traits(|traits| traits.has_deadline = true)
            .label("{seconds} s")
            .help(
                "Aborts its child when the time is up, and fails. If the child finishes while the abort waits for a \
                 safe point, the child's result stands.",
            )
            .param("seconds", or_default(Type::Float, 5.0), "How long the child may run."),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    builder.outcomes = builder.ranked_child().or(Outcomes::only(false));
    Timeout { seconds: builder.amount("seconds"), deadline: builder.words(1), lane: builder.lanes(1) }.into()
}

pub(crate) struct Timeout {
    seconds: Box<Expr>,
    deadline: Word,
    lane: Word,
}

impl Behavior for Timeout {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let (child, held) = (node + 1, view.lane(self.lane));
        if at.is_idle() {
            let seconds = run.eval(view, &self.seconds).number();
            view.set_time(self.deadline, run.deadline(seconds));
        }
        let flow = if run.has_reached(view.time(self.deadline)) && run.may_review(child, held) {
            let by = run.named(&view.scope, node);
            match run.wind_down(view, child, held, by.clone()) {
                WindDown::Pending(at) => Flow::Running(at),
                WindDown::Safe(at) => {
                    run.abort(view, child, at, by);
                    at.result_of(child).unwrap_or(Flow::Failure)
                }
            }
        } else {
            run.resume(view, child, held)
        };
        view.hold(node, self.lane, flow)
    }
}
