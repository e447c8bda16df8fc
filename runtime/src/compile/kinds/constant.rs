//! Leaves that always give the same answer.

use regraft_formats::Role;

use super::Kind;
use crate::compile::Builder;
use crate::program::ops::Constant;
use crate::program::{Op, Outcome, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("succeed", Role::Action, "check", |builder| finishing(builder, Outcome::Success))
            .help("Succeeds at once."),
        Kind::new("fail", Role::Action, "x", |builder| finishing(builder, Outcome::Failure)).help("Fails at once."),
        Kind::new("run_forever", Role::Action, "infinity", run_forever).help("Runs until something aborts it."),
    ]
}

fn finishing(builder: &mut Builder, outcome: Outcome) -> Op {
    builder.outcomes = outcome.into();
    always(outcome)
}

fn run_forever(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.outcomes = Outcomes::NEVER;
    Op::Constant(Constant { outcome: None })
}

pub(in crate::compile) fn always(outcome: Outcome) -> Op {
    Op::Constant(Constant { outcome: Some(outcome) })
}

/// Holds the place of a node that has errors, or isn't compiled yet. It never runs.
pub(in crate::compile) fn placeholder() -> Op {
    always(Outcome::Success)
}
