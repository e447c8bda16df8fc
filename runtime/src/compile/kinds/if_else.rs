//! A test, and a branch for each of its answers.

use regraft_formats::{ChildOrder, Role};

use super::Kind;
use crate::compile::{Builder, Child};
use crate::program::ops::{IfElse, ReactiveIfElse};
use crate::program::{Op, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("if_else", Role::Composite, "signpost", if_else)
            .child_order(ChildOrder::ByFirstChild)
            .title("If / else")
            .children(2, 3)
            .help(
                "Runs its first child as a test, once. Then runs the second if that succeeded, or else the third. With \
                 no third child, it fails.",
            ),
        Kind::new("reactive_if_else", Role::Composite, "swap", reactive_if_else)
            .child_order(ChildOrder::ByFirstChild)
            .reactive()
            .title("While / else")
            .children(2, 3)
            .help(
                "An if / else that runs its test on every tick, and aborts the running branch when the answer changes.",
            ),
    ]
}

fn if_else(builder: &mut Builder) -> Op {
    builder.outcomes = outcomes(&builder.children());
    Op::IfElse(IfElse)
}

fn reactive_if_else(builder: &mut Builder) -> Op {
    builder.outcomes = outcomes(&builder.children());
    Op::ReactiveIfElse(ReactiveIfElse { lane: builder.lanes(1) })
}

fn outcomes(children: &[Child]) -> Outcomes {
    let branch = |position: usize| children.get(position).map_or(Outcomes::FAILURE, |child| child.outcomes);
    branch(1).or(branch(2))
}
