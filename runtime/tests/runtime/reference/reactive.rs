//! Composites that start at their first child on every tick.

use regraft::Status::{self, Failure, Running, Success};

use super::composites::{self, follow_answer, in_order, position_for};
use super::node::{Mode, Node};
use super::npc::Npc;

pub fn sequence(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    react(node, npc, mode, Success)
}

pub fn selector(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    react(node, npc, mode, Failure)
}

fn react(node: &mut Node, npc: &mut Npc, mode: Mode, goes_on: Status) -> Status {
    if !node.may_review(mode) {
        return in_order(node, npc, mode, goes_on);
    }
    if node.current_child().is_safe() {
        return tick_earlier_children(node, npc, mode, goes_on).unwrap_or_else(|| in_order(node, npc, mode, goes_on));
    }

    // While the running action isn't safe, only conditions are evaluated.
    let earlier = &mut node.children[..node.run.position];
    let found = earlier.iter_mut().map(|child| child.look_ahead(npc, mode)).find(|found| *found != goes_on);
    let Some(found) = found else { return in_order(node, npc, mode, goes_on) };
    if !node.current_child().ask_to_yield(npc, mode) {
        return Running;
    }
    if found != Running {
        node.current_child().abort(npc, mode);
        return found;
    }

    // An earlier child came to an action, and only running that shows whether it displaces anything.
    if let Some(status) = tick_earlier_children(node, npc, mode, goes_on) {
        return status;
    }
    let status = node.current_child().carry_on(npc, mode);
    if status != goes_on {
        return status;
    }
    node.run.position += 1;
    in_order(node, npc, mode, goes_on)
}

/// If a child before the running one displaces it, aborts the running one after that child's tick, and gives its answer.
fn tick_earlier_children(node: &mut Node, npc: &mut Npc, mode: Mode, goes_on: Status) -> Option<Status> {
    for position in 0..node.run.position {
        let status = node.children[position].tick(npc, mode);
        if status != goes_on {
            node.current_child().abort(npc, mode);
            node.run.position = position;
            return Some(status);
        }
    }
    None
}

pub fn if_else(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let running = node.run.position;
    if running == 0 || !node.may_review(mode) {
        return composites::if_else(node, npc, mode);
    }
    let was_safe = node.current_child().is_safe();
    let mut answer = Running;
    if !was_safe {
        answer = node.children[0].look_ahead(npc, mode);
        if position_for(answer) == running {
            return node.current_child().tick(npc, mode);
        }
        if !node.current_child().ask_to_yield(npc, mode) {
            return Running;
        }
    }
    if answer == Running {
        answer = node.children[0].tick(npc, mode);
    }
    if position_for(answer) != running {
        node.current_child().abort(npc, mode);
        follow_answer(node, npc, mode, answer)
    } else if was_safe {
        node.current_child().tick(npc, mode)
    } else {
        node.current_child().carry_on(npc, mode)
    }
}
