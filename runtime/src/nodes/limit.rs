//! Decorators that ration a branch. A run that fails on its conditions, before it does anything, isn't counted.

use regraft_formats::{Role, Type};

use super::kind::or_default;
use super::{Behavior, Kind, Op};
use crate::Refusal;
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes, Word};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("cooldown", Role::Decorator, "snowflake", cooldown)
            .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough)
            .label("{seconds} s")
            .help("Fails for this long after its child has run, whether that finished or was aborted.")
            .param("seconds", or_default(Type::Float, 5.0), "How long the child must rest."),
        Kind::new("use_limit", Role::Decorator, "hash", use_limit)
            .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough)
            .label("{times} times")
            .help("Lets its child run this many times for each agent, and fails from then on.")
            .param("times", or_default(Type::Int, 1), "How many runs there are, aborted ones included."),
    ]
}

fn cooldown(builder: &mut Builder) -> Op {
    builder.outcomes = builder.ranked_child().or(Outcomes::only(false));
    Cooldown { seconds: builder.amount("seconds"), ready_at: builder.lasting_word() }.into()
}

fn use_limit(builder: &mut Builder) -> Op {
    builder.outcomes = builder.ranked_child().or(Outcomes::only(false));
    UseLimit { times: builder.amount("times"), used: builder.lasting_word() }.into()
}

/// Ticks the child, and ends the node's use of it just as an abort would.
fn tick_rationed<H: Host>(op: &impl Behavior, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
    let (flow, was_used) = run.tick_use(view, node + 1, at);
    if was_used {
        op.abort(run, view, node);
    }
    flow
}

pub(crate) struct Cooldown {
    seconds: Box<Expr>,
    ready_at: Word,
}

impl Behavior for Cooldown {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let ready_at = view.time(self.ready_at);
        if at.is_idle() && !run.has_reached(ready_at) {
            // Rounded down, so that a guard that it blocks looks again early rather than late.
            run.seen.until = run.seen.until.min((ready_at as f32).next_down());
            return run.refuse(view, node, Refusal::CoolingDown(ready_at - run.mind.clock));
        }
        tick_rationed(self, run, view, node, at)
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, _node: NodeIndex) {
        if !run.is_searching() {
            let seconds = run.eval(view, &self.seconds).number();
            view.set_time(self.ready_at, run.deadline(seconds));
        }
    }
}

pub(crate) struct UseLimit {
    times: Box<Expr>,
    used: Word,
}

impl Behavior for UseLimit {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() && view.word(self.used) as i64 >= run.eval(view, &self.times).int() {
            return run.refuse(view, node, Refusal::UsedUp);
        }
        tick_rationed(self, run, view, node, at)
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, _node: NodeIndex) {
        view.set_word(self.used, view.word(self.used).saturating_add((!run.is_searching()).into()));
    }
}
