//! The nodes that behavior3lua and behavior3-ts have built in, as ours.

use super::Given;
use crate::expression::is_name;
use crate::import::idioms::{number, numeric, takes_time, whole};
use crate::import::{Draft, script};
use crate::{Arg, Json, Node, Outcome};

/// Its `Wait` always lasts into the next tick, and ours does unless it is for 0 seconds.
const SHORTEST_WAIT: f64 = 0.001;

/// Takes the arguments that it uses, and the children that it runs. If it gives None, it has taken no child.
pub(super) fn built_in(draft: &mut Draft, name: &str, given: &mut Given, children: &mut Vec<Node>) -> Option<Node> {
    let is_leaf = children.is_empty();
    let mut take = |count: usize| children.drain(..count.min(children.len())).collect::<Vec<_>>();
    Some(match (name, is_leaf) {
        ("Sequence" | "AlwaysSuccess" | "JustSuccess" | "Parallel", true) => draft.node("succeed", []),
        ("Selector" | "AlwaysFail" | "AlwaysFailure" | "JustFailure", true) => draft.node("fail", []),
        ("AlwaysRunning", true) => draft.node("run_forever", []),
        ("Check", _) => draft.condition(&given.text("value")?),
        ("Calculate", _) => draft.set(&given.text("output")?, &given.text("value")?),
        ("Let", _) => {
            let value = match given.take(&["input", "value"])? {
                Arg::Key(key) => script::key(&key),
                Arg::Expr(_) => return None,
                Arg::Literal(Json::String(text)) => script::quoted(&text),
                Arg::Literal(json) => (json.is_number() || json.is_boolean()).then(|| json.to_string())?,
            };
            draft.set(&given.text("output")?, &value)
        }
        ("Push", _) => {
            let list = given.text("input")?;
            let item = given.text("input2")?;
            draft.node("push", []).with("list", list).with("value", script::key(&item))
        }
        ("Log", _) => {
            let log = draft.node("log", []).with("message", given.text("message").unwrap_or_default());
            match given.text("input") {
                Some(key) if is_name(&key) => log.with("value", key),
                _ => log,
            }
        }
        ("Wait", _) => {
            let time = given.take(&["input", "time"])?;
            let is_zero = number(&time).is_some_and(|time| time <= 0.0);
            let seconds = if is_zero { Arg::Literal(SHORTEST_WAIT.into()) } else { numeric(time) };
            let wait = draft.node("wait", []).with_arg("seconds", seconds);
            match given.take(&["random"]).as_ref().and_then(number) {
                Some(spread) => wait.with("jitter", spread / 2.0),
                None => wait,
            }
        }
        (_, true) => return None,
        ("Sequence", _) => draft.node("sequence", take(usize::MAX)),
        ("Selector", _) => draft.node("selector", take(usize::MAX)),
        ("Race", _) => draft.node("parallel", take(usize::MAX)).with("successes", 1),
        ("Parallel", _) => {
            let lanes = draft.force_each_to_succeed(take(usize::MAX));
            draft
                .node("parallel", lanes)
                .warned("these run side by side; early versions of behavior3lua ran them in turn")
        }
        ("IfElse", _) => draft.node("if_else", take(3)),
        ("Invert" | "Inverter" | "Not", _) => draft.node("invert", take(1)),
        ("AlwaysSuccess", _) => draft.node("force_success", take(1)),
        ("AlwaysFail" | "AlwaysFailure", _) => draft.node("force_failure", take(1)),
        ("AlwaysRunning", _) => draft.node("repeat_forever", take(1)),
        ("Once", _) => {
            let done = draft.private_key("done");
            let steps = [draft.force_each_to_succeed(take(1)), vec![draft.set(&done, "true")]].concat();
            let once = draft.in_turn(steps);
            draft.unless(&done, false, once)
        }
        ("Timeout", _) => {
            let seconds = numeric(given.take(&["input", "time"])?);
            draft.node("timeout", take(1)).with_arg("seconds", seconds)
        }
        ("Repeat", _) => counted(draft, Outcome::Failure, given.take(&["input", "count"])?, take(1)),
        ("ForEach", _) => {
            let list = given.text("input")?;
            let item = given.text("output")?;
            draft.node("for_each", take(1)).with("list", list).with("item", item)
        }
        ("RepeatUntilSuccess" | "RetryUntilSuccess" | "RepeatUntilFailure" | "RetryUntilFailure", _) => {
            let attempts = given.take(&["input", "maxLoop", "count"]);
            let child = if name.ends_with("Success") { take(1) } else { vec![draft.node("invert", take(1))] };
            let may_hang = child.iter().any(starts_with_if_else);
            let node = until_success(draft, attempts, child);
            if may_hang {
                node.warned("this tries again; in behavior3lua an `IfElse` that starts a later attempt never ends")
            } else {
                node
            }
        }
        _ => return None,
    })
}

fn starts_with_if_else(branch: &Node) -> bool {
    // The `set` nodes in front may be ones that the import has added.
    let first = branch.children.iter().find(|child| !child.disabled && child.kind != "set");
    branch.kind == "if_else" || first.is_some_and(|child| starts_with_if_else(child))
}

fn counted(draft: &mut Draft, until: Outcome, rounds: Arg, children: Vec<Node>) -> Node {
    let node = draft.repeat_at_most(until, rounds.clone(), children);
    let Arg::Key(key) = rounds else { return node };
    node.warned(format!("`{key}` is read only as the loop starts"))
}

/// After an attempt that fails at once it waits a tick. After one that took time it goes straight on.
fn until_success(draft: &mut Draft, attempts: Option<Arg>, children: Vec<Node>) -> Node {
    if attempts.is_none() && !children.iter().any(|child| takes_time(child, draft)) {
        return draft.node("repeat_until_success", children);
    }
    let at_once = draft.private_key("at_once");
    let child = draft.in_turn(children);
    let attempt = draft.after_setting(&at_once, "true", child);
    let pause = draft.node("wait_until", []).with("when", script::not(&at_once));
    let pause = draft.node("force_failure", [pause]);
    let round = draft.node("selector", [attempt, pause]);
    let node = match attempts {
        None => draft.node("repeat_until_success", [round]).with("same_tick", true),
        // The limit is looked at only after an attempt.
        Some(limit) if whole(&limit).is_some_and(|limit| limit < 1) => round,
        Some(limit) => counted(draft, Outcome::Success, limit, vec![round]),
    };
    draft.setting_each_tick(&at_once, "false", node)
}
