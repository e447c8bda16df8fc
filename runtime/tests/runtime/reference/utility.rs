//! A utility selector that scores again while a child runs.

use regraft::Status::{self, Failure, Running};

use super::composites::candidates;
use super::node::{Mode, Node};
use super::npc::Npc;

pub fn reconsidering(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let mut status = if node.is_starting() { Failure } else { go_on(node, npc, mode) };
    while status == Failure {
        let Some(position) = best_above(node, npc, mode, 0.0) else { break };
        status = start(node, npc, mode, position);
    }
    status
}

fn start(node: &mut Node, npc: &mut Npc, mode: Mode, position: usize) -> Status {
    node.run.tried.push(position);
    node.run.position = position;
    node.current_child().tick(npc, mode)
}

fn go_on(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let Some(mut better) = node.may_review(mode).then(|| rival(node, npc, mode)).flatten() else {
        return node.current_child().tick(npc, mode);
    };
    if !node.current_child().is_safe() {
        if !node.current_child().ask_to_yield(npc, mode) {
            return Running;
        }
        let Some(still_better) = rival(node, npc, mode) else { return node.current_child().carry_on(npc, mode) };
        better = still_better;
    }
    if node.current_child().result() != Some(Failure) {
        node.run.tried.retain(|&position| position != node.run.position);
    }
    node.current_child().abort(npc, mode);
    start(node, npc, mode, better)
}

fn rival(node: &mut Node, npc: &mut Npc, mode: Mode) -> Option<usize> {
    let own = candidates(node, "score").find(|(position, _)| *position == node.run.position);
    let to_beat = own.map_or(0.0, |(_, score)| score + node.number("margin"));
    best_above(node, npc, mode, to_beat)
}

fn best_above(node: &mut Node, npc: &mut Npc, mode: Mode, to_beat: f64) -> Option<usize> {
    let is_rival = |(position, score): &(usize, f64)| *score > to_beat && !node.run.tried.contains(position);
    let mut rivals: Vec<_> = candidates(node, "score").filter(is_rival).collect();
    rivals.sort_by(|one, other| other.1.total_cmp(&one.1));
    for (position, _) in rivals {
        let dice = npc.dice;
        let stopper = npc.stopper;
        let found = node.children[position].look_ahead(npc, Mode { is_winding_down: false, ..mode });
        npc.stopper = stopper;
        if found != Failure {
            npc.dice = dice;
            return Some(position);
        }
        if npc.dice != dice {
            node.run.tried.push(position);
        }
    }
    None
}
