//! Composites that run their children at the same time. A child that has finished keeps its result until the end.

use regraft::Status::{self, Failure, Running, Success};

use super::node::{Mode, Node, Phase};
use super::npc::Npc;

pub fn parallel(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let dt = npc.dt;
    node.run.verdict = node.run.verdict.or(verdict(node));
    let mut ticked_count = 0;
    while node.run.verdict.is_none() && ticked_count < node.children.len() {
        let child = &mut node.children[ticked_count];
        ticked_count += 1;
        if child.result().is_some() {
            continue;
        }
        if tick_beside_others(child, npc, mode, dt) != Running {
            node.run.verdict = verdict(node);
        } else if mode.is_search {
            break;
        }
    }
    let Some(verdict) = node.run.verdict else { return Running };
    if stop_children(node, npc, mode, ticked_count, dt) { verdict } else { Running }
}

/// A parallel's result, if its children's make that certain.
fn verdict(node: &Node) -> Option<Status> {
    let count = |result| node.children.iter().filter(|child| child.result() == Some(result)).count();
    let child_count = node.children.len();
    let successes_needed = successes_needed(node);
    let failure_limit = node.number("failures") as usize;
    if count(Success) >= successes_needed {
        Some(Success)
    } else if child_count - count(Failure) < successes_needed || (1..=count(Failure)).contains(&failure_limit) {
        Some(Failure)
    } else {
        None
    }
}

pub fn successes_needed(parallel: &Node) -> usize {
    match parallel.number("successes") as usize {
        0 => parallel.children.len(),
        // Disabled children may have left fewer than that.
        successes => successes.min(parallel.children.len()),
    }
}

pub fn main_and_background(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let dt = npc.dt;
    let waits_for_round = node.text("at_end") == "wait";
    let [main, background] = &mut node.children[..] else { panic!("it takes two children") };
    let status = tick_beside_others(main, npc, mode, dt);
    let ticks_background =
        if status == Running { !mode.is_search } else { waits_for_round && background.phase != Phase::Idle };
    if ticks_background {
        if tick_beside_others(background, npc, mode, dt) == Running {
            return Running;
        }
        background.phase = Phase::Idle;
    }
    if status != Running && stop_children(node, npc, mode, 1, dt) { status } else { Running }
}

fn tick_beside_others(child: &mut Node, npc: &mut Npc, mode: Mode, dt: f32) -> Status {
    let status = with_whole_dt(npc, dt, |npc| child.tick(npc, mode));
    child.keep_result(status);
    // A swap that has stopped for its slot hasn't answered yet.
    if status == Running && child.kind.name == "swap" && child.result().is_some() {
        child.phase = Phase::Running;
    }
    status
}

/// Each child gets the whole `dt`, and what follows them gets the least that any left.
fn with_whole_dt<T>(npc: &mut Npc, dt: f32, work: impl FnOnce(&mut Npc) -> T) -> T {
    let least_left = std::mem::replace(&mut npc.dt, dt);
    let result = work(npc);
    npc.dt = npc.dt.min(least_left);
    result
}

/// Aborts the children once all are safe, and says whether it has. The first `ticked_count` have had their tick.
fn stop_children(node: &mut Node, npc: &mut Npc, mode: Mode, ticked_count: usize, dt: f32) -> bool {
    let are_safe = |node: &Node| node.children.iter().all(Node::is_safe);
    if !are_safe(node) {
        let ended_before = npc.ended_actions;
        for child in &mut node.children[ticked_count..] {
            with_whole_dt(npc, dt, |npc| child.wind_down(npc, mode));
        }
        if npc.ended_actions == ended_before || !are_safe(node) {
            return false;
        }
    }
    for child in &mut node.children {
        child.abort(npc, mode);
    }
    true
}
