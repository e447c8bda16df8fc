//! Composites that run one child at a time, and stay with it until it finishes.

use regraft::Status::{self, Failure, Running, Success};

use super::expression::as_number;
use super::node::{Mode, Node};
use super::npc::Npc;
use super::utility::reconsidering;

/// Ticks the children from the current one on, for as long as each answers `goes_on`.
pub fn in_order(node: &mut Node, npc: &mut Npc, mode: Mode, goes_on: Status) -> Status {
    while node.run.position < node.children.len() {
        let status = node.current_child().tick(npc, mode);
        if status != goes_on {
            return status;
        }
        node.run.position += 1;
    }
    goes_on
}

pub fn sequence(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if !node.flag("keep_progress") {
        return in_order(node, npc, mode, Success);
    }
    let kept_position = node.kept_position();
    if node.is_starting() {
        node.run.position = kept_position;
    } else if kept_position != node.run.last_kept_position {
        // An impulse runs this sequence too, and the two share their progress. No rule says whose write counts.
        npc.unknown_because = Some("two runs of one sequence both kept progress");
    }
    let status = in_order(node, npc, mode, Success);
    match status {
        // A search may come to nothing, so it keeps no progress, except by failing.
        Running if mode.is_search => {}
        // Forgetting the progress is a side effect, so a search stops before it.
        Success if mode.is_search && kept_position > 0 => {
            node.run.position -= 1;
            node.current_child().keep_result(Success);
            return Running;
        }
        Success => node.keep_position(0),
        Running | Failure => node.keep_position(node.run.position),
    }
    node.run.last_kept_position = node.kept_position();
    status
}

pub fn abort_sequence(node: &mut Node, _: &mut Npc, mode: Mode) {
    if node.flag("restart_on_abort") && !mode.is_search {
        node.keep_position(0);
    }
}

pub fn random_sequence(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    in_picked_order(node, npc, mode, Success, pick_by_weight)
}

/// Also a `random_selector`, whose children all weigh 1.
pub fn weighted_selector(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    in_picked_order(node, npc, mode, Failure, pick_by_weight)
}

pub fn utility_selector(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.flag("recheck") {
        return reconsidering(node, npc, mode);
    }
    in_picked_order(node, npc, mode, Failure, pick_by_score)
}

type Pick = fn(&Node, &mut Npc) -> Option<usize>;

fn in_picked_order(node: &mut Node, npc: &mut Npc, mode: Mode, goes_on: Status, pick: Pick) -> Status {
    let mut status = if node.is_starting() { goes_on } else { node.current_child().tick(npc, mode) };
    while status == goes_on {
        let Some(position) = pick(node, npc) else { break };
        node.run.tried.push(position);
        node.run.position = position;
        status = node.current_child().tick(npc, mode);
    }
    status
}

/// The position of each child that can be picked, with its weight or score.
pub fn candidates<'a>(node: &'a Node, param: &'a str) -> impl Iterator<Item = (usize, f64)> {
    let rate = |child: &Node| child.branch_value(param).map_or(1.0, |rating| as_number(&rating));
    let rated = node.children.iter().map(rate).enumerate();
    rated.filter(|(_, rating)| *rating > 0.0)
}

fn untried<'a>(node: &'a Node, param: &'a str) -> impl Iterator<Item = (usize, f64)> {
    candidates(node, param).filter(|(position, _)| !node.run.tried.contains(position))
}

/// Rolls once for each candidate, which takes the place of the pick so far by its share of the weight so far.
fn pick_by_weight(node: &Node, npc: &mut Npc) -> Option<usize> {
    let mut picked = None;
    let mut total = 0.0;
    for (position, weight) in untried(node, "weight") {
        total += weight;
        if npc.dice.fraction() * total < weight {
            picked = Some(position);
        }
    }
    picked
}

fn pick_by_score(node: &Node, _: &mut Npc) -> Option<usize> {
    let best_score = untried(node, "score").map(|(_, score)| score).reduce(f64::max)?;
    untried(node, "score").find(|(_, score)| *score == best_score).map(|(position, _)| position)
}

pub fn if_else(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let status = node.current_child().tick(npc, mode);
    if node.run.position == 0 { follow_answer(node, npc, mode, status) } else { status }
}

/// The position of an if / else's child for its test's answer. While the test runs, that is the test.
pub fn position_for(answer: Status) -> usize {
    match answer {
        Running => 0,
        Success => 1,
        Failure => 2,
    }
}

/// Starts the child of an if / else that its test's answer calls for.
pub fn follow_answer(node: &mut Node, npc: &mut Npc, mode: Mode, answer: Status) -> Status {
    node.run.position = position_for(answer);
    if answer == Running {
        return Running;
    }
    node.children.get_mut(node.run.position).map_or(Failure, |child| child.tick(npc, mode))
}

pub fn switch(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if !node.is_starting() {
        let is_still_chosen = |node: &Node| chosen_case(node) == Some(node.run.position);
        if !node.flag("recheck") || !node.may_review(mode) || is_still_chosen(node) {
            return node.current_child().tick(npc, mode);
        }
        if !node.current_child().ask_to_yield(npc, mode) {
            return Running;
        }
        if is_still_chosen(node) {
            return node.current_child().carry_on(npc, mode);
        }
        node.current_child().abort(npc, mode);
    }
    let Some(position) = chosen_case(node) else { return Failure };
    node.run.position = position;
    node.current_child().tick(npc, mode)
}

pub fn chosen_case(node: &Node) -> Option<usize> {
    let first_with = |case| node.children.iter().position(|child| child.branch_value("case") == case);
    first_with(Some(node.value("value"))).or_else(|| first_with(None))
}
