//! Sequences, and the reasoning about results that every ordered composite shares.

use regraft_formats::{ParamType, Role};

use super::Kind;
use super::kind::or_default;
use crate::compile::{Builder, Child};
use crate::program::ops::{InOrder, ResumingSequence};
use crate::program::{Lifetime, Op, Outcome, Outcomes, Packing, opposite};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("sequence", Role::Composite, "arrow-right", compile)
            .help("Runs its children in order. Fails as soon as one fails, and succeeds when all have.")
            .param(
                "keep_progress",
                or_default(ParamType::Flag, false),
                "After a failure or an abort, go on from that child instead of from the first.",
            )
            .import_param(
                "restart_on_abort",
                or_default(ParamType::Flag, false),
                "Keep progress only after a failure.",
            ),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    let children = builder.children();
    builder.outcomes = outcomes_in_order(builder, &children, Outcome::Success);
    if !builder.flag("keep_progress") {
        return Op::InOrder(InOrder { continues_on: Outcome::Success });
    }
    let progress = builder.shared_word();
    for child in children.iter().skip(1) {
        let packing = Packing::Equals((child.index - builder.index - 1).into());
        builder.add_field("resumes_at", Some(child.index), Lifetime::Mount, progress, packing);
    }
    Op::ResumingSequence(ResumingSequence { progress, restarts_on_abort: builder.flag("restart_on_abort") })
}

/// How a composite can finish if it moves on whenever a child's result is `continues_on`.
/// Warns about the first child that it can never reach.
pub(super) fn outcomes_in_order(builder: &mut Builder, children: &[Child], continues_on: Outcome) -> Outcomes {
    let stops_on = opposite(continues_on);
    let mut outcomes = Outcomes::NEVER;
    for (position, child) in children.iter().enumerate() {
        if child.outcomes.allows(stops_on) {
            outcomes = outcomes.or(stops_on);
        }
        if child.outcomes.allows(continues_on) {
            continue;
        }
        if let Some(next) = children.get(position + 1) {
            let verb = if continues_on == Outcome::Success { "succeeds" } else { "fails" };
            let message = format!("this branch is never reached, because the one before it never {verb}");
            builder.warn(next.doc, &[], message, "move it earlier, or remove it");
        }
        return outcomes;
    }
    outcomes.or(continues_on)
}
