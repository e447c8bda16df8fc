//! Behavior3's own nodes, as ours.

use super::resume::{resuming_in_order, starting_over_afterwards};
use crate::import::Draft;
use crate::import::idioms::{takes_time, times, whole};
use crate::{Arg, Node, Outcome, UnknownFields};

/// Gives the children back if `name` is no node of Behavior3's own. A node that has a `progress` key keeps its place
/// there.
pub(super) fn built_in(
    draft: &mut Draft,
    name: &str,
    properties: &mut UnknownFields,
    children: Vec<Node>,
    progress: Option<&str>,
) -> Result<Node, Vec<Node>> {
    let mut take = |name: &str, otherwise: i64| Arg::Literal(properties.shift_remove(name).unwrap_or(otherwise.into()));
    Ok(match name {
        "Sequence" | "MemSequence" if children.is_empty() => draft.node("succeed", []),
        "Priority" | "MemPriority" if children.is_empty() => draft.node("fail", []),
        "Sequence" => draft.node("reactive_sequence", children),
        "Priority" => draft.node("reactive_selector", children),
        "MemSequence" => resuming_in_order(draft, "sequence", children, progress),
        "MemPriority" => resuming_in_order(draft, "selector", children, progress),
        "Inverter" => draft.node("invert", children),
        "Succeeder" if children.is_empty() => draft.node("succeed", []),
        "Failer" if children.is_empty() => draft.node("fail", []),
        "Runner" => draft.node("run_forever", children),
        "Error" => draft.node("fail", children).warned("there is no Error status, so this fails"),
        "Wait" => draft.timed("wait", take("milliseconds", 0), children),
        "MaxTime" => max_time(draft, take("maxTime", 0), children),
        "RepeatUntilFailure" => repeat(draft, Some(Outcome::Failure), take("maxLoop", -1), children, progress),
        "RepeatUntilSuccess" => repeat(draft, Some(Outcome::Success), take("maxLoop", -1), children, progress),
        "Repeater" => repeat(draft, None, take("maxLoop", -1), children, progress),
        "Limiter" => draft.node("use_limit", children).with_arg("times", times(take("maxLoop", 1))).warned(
            "this limit holds for the agent's life; behavior3js starts its count again each time the node opens",
        ),
        _ => return Err(children),
    })
}

fn max_time(draft: &mut Draft, milliseconds: Arg, children: Vec<Node>) -> Node {
    let can_run_out = children.iter().any(|child| takes_time(child, draft));
    let node = draft.timed("timeout", milliseconds, children);
    if !can_run_out {
        return node;
    }
    node.warned("when time is up, its child is aborted; behavior3js ticks it once more, and may leave it open")
}

/// A loop that ends when its child gives `until`.
fn repeat(draft: &mut Draft, until: Option<Outcome>, rounds: Arg, children: Vec<Node>, progress: Option<&str>) -> Node {
    match (whole(&rounds), until) {
        (Some(..0), _) => draft.repeat_endlessly(until, children),
        (Some(0), _) => draft
            .repeat_endlessly(until, children)
            .warned("a `maxLoop` of 0 sets no limit here; in some versions of behavior3js it means no rounds"),
        (_, Some(until)) => counted(draft, until, rounds, children, progress),
        (_, None) => {
            // It goes on after a failure, and gives the last round's result.
            let worked = draft.private_key("worked");
            let child = draft.in_turn(children);
            let success = draft.set(&worked, "true");
            let failure = draft.set(&worked, "false");
            let round = draft.node("if_else", [child, success, failure]);
            let steps = [counted(draft, Outcome::Failure, rounds, vec![round], progress), draft.condition(&worked)];
            draft.node("sequence", steps)
        }
    }
}

fn counted(draft: &mut Draft, until: Outcome, rounds: Arg, children: Vec<Node>, progress: Option<&str>) -> Node {
    let can_be_interrupted = children.iter().any(|child| takes_time(child, draft));
    let Some((count, rounds)) = progress.zip(whole(&rounds)).filter(|_| can_be_interrupted) else {
        return draft.repeat_at_most(until, rounds, children);
    };
    let child = draft.in_turn(children);
    let node = draft.repeat_counting(until, count, &format!("{count} < {rounds}"), child);
    starting_over_afterwards(draft, count, node)
}
