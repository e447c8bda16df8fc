//! Decorators that run their child again and again.

use regraft::Status::{self, Failure, Running, Success};

use super::node::{Mode, Node};
use super::npc::Npc;

pub fn repeat(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    counted(node, npc, mode, "times", Success)
}

pub fn retry(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    counted(node, npc, mode, "attempts", Failure)
}

fn counted(node: &mut Node, npc: &mut Npc, mode: Mode, param: &str, goes_on: Status) -> Status {
    if node.is_starting() {
        node.run.rounds_left = node.number(param) as i64;
    }
    while node.run.rounds_left > 0 {
        let status = node.only_child().tick(npc, mode);
        if status != goes_on {
            return status;
        }
        node.run.rounds_left -= 1;
    }
    goes_on
}

pub fn repeat_until_failure(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    endless(node, npc, mode, Some(Failure))
}

pub fn repeat_until_success(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    endless(node, npc, mode, Some(Success))
}

pub fn repeat_forever(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    endless(node, npc, mode, None)
}

fn endless(node: &mut Node, npc: &mut Npc, mode: Mode, until: Option<Status>) -> Status {
    loop {
        let status = node.only_child().tick(npc, mode);
        if status == Running {
            return Running;
        }
        if Some(status) == until {
            return Success;
        }
        if !node.flag("same_tick") {
            // Going round takes a tick, so it counts as having acted.
            npc.effects += 1;
            return Running;
        }
    }
}

pub fn for_each(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    over_items(node, npc, mode, Success)
}

pub fn try_each(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    over_items(node, npc, mode, Failure)
}

fn over_items(node: &mut Node, npc: &mut Npc, mode: Mode, goes_on: Status) -> Status {
    let mut status = if node.is_starting() { goes_on } else { node.only_child().tick(npc, mode) };
    while status == goes_on {
        let Some(item) = node.tree.read_list(node.text("list")).get(node.run.position).cloned() else { break };
        // Taking the next item is a side effect, so it waits while an interruption is pending.
        if mode.is_winding_down {
            node.only_child().keep_result(status);
            return Running;
        }
        node.tree.write(node.text("item"), item);
        node.run.position += 1;
        status = node.only_child().tick(npc, mode);
    }
    status
}
