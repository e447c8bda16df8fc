//! Decorators and services that run their child once.

use regraft::Status::{self, Failure, Running, Success};

use super::kinds::Abort;
use super::leaves;
use super::node::{Mode, Node};
use super::npc::{Npc, Stopper};

pub fn invert(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    match node.only_child().tick(npc, mode) {
        Running => Running,
        Success => Failure,
        Failure => Success,
    }
}

pub fn force_success(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.only_child().tick(npc, mode) == Running { Running } else { Success }
}

pub fn force_failure(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.only_child().tick(npc, mode) == Running { Running } else { Failure }
}

pub fn chance(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() && npc.dice.fraction() * 100.0 >= node.number("percent") {
        npc.stopper = Stopper::Roll;
        npc.cooldown_over_roll = 0.0;
        return Failure;
    }
    node.only_child().tick(npc, mode)
}

pub fn delay(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() || node.run.is_waiting {
        node.run.is_waiting = leaves::wait(node, npc, mode) == Running;
    }
    if node.run.is_waiting { Running } else { node.only_child().tick(npc, mode) }
}

pub fn timeout(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() {
        node.run.deadline = npc.clock + node.number("seconds");
    }
    if npc.clock < node.run.deadline || !node.may_review(mode) {
        return node.only_child().tick(npc, mode);
    }
    let child = node.only_child();
    if !child.ask_to_yield(npc, mode) {
        return Running;
    }
    let result = child.result();
    child.abort(npc, mode);
    result.unwrap_or_else(|| {
        npc.stopper = Stopper::Action;
        Failure
    })
}

pub fn uninterruptible(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    node.run.is_unsafe = true;
    let guards_outside = std::mem::take(&mut npc.guards_above);
    let status = node.only_child().tick(npc, Mode { is_winding_down: false, ..mode });
    npc.guards_above = guards_outside;
    // From outside, the whole branch counts as one action.
    if status != Running {
        npc.ended_actions += 1;
    }
    status
}

pub fn cooldown(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() && npc.clock < node.memory() {
        return Failure;
    }
    let effects_before = npc.effects;
    let status = tick_counting_uses(node, npc, mode, |node, npc, mode| {
        start_cooling(node, npc, mode);
        if npc.stopper == Stopper::Action && npc.clock < node.memory() {
            npc.stopper = Stopper::Other;
        }
    });
    let is_unused = status == Failure && node.is_starting() && npc.effects == effects_before;
    if is_unused && npc.stopper == Stopper::Roll && npc.cooldown_over_roll <= 0.0 {
        npc.cooldown_over_roll = node.number("seconds");
    }
    status
}

pub fn start_cooling(node: &mut Node, npc: &mut Npc, mode: Mode) {
    if !mode.is_search {
        node.remember(npc.clock + node.number("seconds"));
    }
}

pub fn use_limit(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() && node.memory() >= node.number("times") {
        return Failure;
    }
    tick_counting_uses(node, npc, mode, count_use)
}

pub fn count_use(node: &mut Node, _: &mut Npc, mode: Mode) {
    if !mode.is_search {
        node.remember(node.memory() + 1.0);
    }
}

/// Ticks the child, and calls `end_use` when it finishes, unless it failed on its conditions.
pub fn tick_counting_uses(node: &mut Node, npc: &mut Npc, mode: Mode, end_use: Abort) -> Status {
    let effects_before = npc.effects;
    let status = node.only_child().tick(npc, mode);
    match status {
        // A use is a side effect, so a search stops before it.
        Success if mode.is_search => {
            node.only_child().keep_result(Success);
            return Running;
        }
        Success => {
            npc.effects += 1;
            end_use(node, npc, mode);
        }
        Failure if !node.is_starting() || npc.effects != effects_before => end_use(node, npc, mode),
        Failure | Running => {}
    }
    status
}

pub fn keep_set(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if is_service_due(node, npc) {
        leaves::set(node, npc, mode);
    }
    node.only_child().tick(npc, mode)
}

/// Whether a service does its work in this tick. If so, its next interval starts.
pub fn is_service_due(node: &mut Node, npc: &mut Npc) -> bool {
    let is_due = node.is_starting() || npc.clock >= node.run.deadline;
    if is_due {
        node.run.deadline = npc.deadline(node.number("interval"), node.number("jitter"));
    }
    is_due
}
