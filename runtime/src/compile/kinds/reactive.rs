//! Composites that start at their first child on every tick.

use regraft_formats::Role;

use super::Kind;
use super::sequence::outcomes_in_order;
use crate::compile::Builder;
use crate::program::ops::Reactive;
use crate::program::{Op, Outcome};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("reactive_sequence", Role::Composite, "caret-double-right", |builder| {
            compile(builder, Outcome::Success)
        })
        .reactive()
        .help(
            "A sequence that starts at its first child on every tick. When an earlier child fails or runs, the \
                 running one is aborted.",
        ),
        Kind::new("reactive_selector", Role::Composite, "arrows-split", |builder| compile(builder, Outcome::Failure))
            .reactive()
            .help(
                "A selector that starts at its first child on every tick. When an earlier child succeeds or runs, the \
                 running one is aborted.",
            ),
    ]
}

fn compile(builder: &mut Builder, continues_on: Outcome) -> Op {
    let children = builder.children();
    builder.outcomes = outcomes_in_order(builder, &children, continues_on);
    Op::Reactive(Reactive { continues_on, lane: builder.lanes(1) })
}
