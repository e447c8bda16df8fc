//! Decorators that change their child's result.

use regraft_formats::Outcome::{Failure, Success};
use regraft_formats::Role;

use super::Kind;
use crate::compile::Builder;
use crate::program::ops::MapResult;
use crate::program::{Op, Outcome, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("invert", Role::Decorator, "arrows-down-up", |builder| compile(builder, Failure, Success))
            .help("Turns its child's success into failure, and failure into success."),
        Kind::new("force_success", Role::Decorator, "check-square", |builder| compile(builder, Success, Success))
            .help("Succeeds when its child finishes, whatever the child's result."),
        Kind::new("force_failure", Role::Decorator, "x-square", |builder| compile(builder, Failure, Failure))
            .help("Fails when its child finishes, whatever the child's result."),
    ]
}

fn compile(builder: &mut Builder, on_success: Outcome, on_failure: Outcome) -> Op {
    let child = builder.child();
    let if_possible = |is_possible: bool, outcome: Outcome| if is_possible { outcome.into() } else { Outcomes::NEVER };
    builder.outcomes = if_possible(child.success, on_success).or(if_possible(child.failure, on_failure));
    Op::MapResult(MapResult { on_success, on_failure })
}
