//! Composites that run their children at the same time.

use regraft_formats::{ChildOrder, ParamType, Role};

use super::Kind;
use super::kind::{one_of, or_default};
use crate::compile::Builder;
use crate::program::ops::{Background, Parallel};
use crate::program::{Cursor, Flow, Lifetime, Op, Outcome, Outcomes, Packing};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("parallel", Role::Composite, "columns", parallel)
            .child_order(ChildOrder::Together)
            .help(
                "Runs all its children at once. A child that has finished isn't ticked again, and the others are \
                 aborted as soon as the result is certain.",
            )
            .param("successes", or_default(ParamType::Count, 0), "How many must succeed. 0 means all.")
            .import_param(
                "failures",
                or_default(ParamType::Count, 0),
                "How many failures make it fail. At 0 it fails only when it can't succeed any more.",
            ),
        Kind::new("main_and_background", Role::Composite, "sidebar-simple", background)
            .child_order(ChildOrder::Together)
            .children(2, 2)
            .help("Runs its first child, and gives that child's result. Meanwhile the second runs, over and over.")
            .param(
                "at_end",
                one_of(&["abort", "wait"]),
                "When the main task ends: abort the background, or wait for its round to finish.",
            ),
    ]
}

fn parallel(builder: &mut Builder) -> Op {
    let successes = builder.count("successes");
    let failures = builder.count("failures");
    for (name, wanted) in [("successes", successes), ("failures", failures)] {
        if wanted > builder.doc.children.len() {
            let message = format!("`{name}` is {wanted}, and there are only {} children", builder.doc.children.len());
            builder.error(&["args", name], message, "lower it, or add children");
        }
    }
    let children = builder.children();
    let count = children.len();
    let successes = if successes == 0 { count } else { successes.min(count) };
    let failures_that_rule_out_success = count - successes + 1;
    let failures = if failures == 0 { usize::MAX } else { failures }.min(failures_that_rule_out_success);

    let able_to = |outcome| children.iter().filter(|child| child.outcomes.allows(outcome)).count();
    builder.outcomes =
        Outcomes { success: able_to(Outcome::Success) >= successes, failure: able_to(Outcome::Failure) >= failures };
    let lanes = builder.lanes(count);
    let verdict = builder.unnamed_words(1);
    for (name, result) in [("succeeds", Flow::Success), ("fails", Flow::Failure)] {
        let packing = Packing::Equals(Cursor::after(builder.index, result).0.into());
        builder.add_field(name, None, Lifetime::Run, verdict, packing);
    }
    Op::Parallel(Parallel { lanes, verdict, successes_needed: successes as u32, failures_needed: failures as u32 })
}

fn background(builder: &mut Builder) -> Op {
    builder.outcomes = builder.children().first().map_or(Outcomes::ANY, |main| main.outcomes);
    Op::Background(Background { lanes: builder.lanes(2), finishes_round: builder.choice("at_end") == "wait" })
}
