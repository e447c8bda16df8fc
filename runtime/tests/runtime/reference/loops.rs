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
    let mut status = if node.run.rounds_left > 0 { node.only_child().tick(npc, mode) } else { goes_on };
    while status == goes_on && node.run.rounds_left > 1 {
        node.run.rounds_left -= 1;
        status = node.only_child().go_round(npc, mode);
    }
    status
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
    let mut status = node.only_child().tick(npc, mode);
    loop {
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
        status = node.only_child().go_round(npc, mode);
    }
}

pub fn every(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() {
        node.run.last_beat = npc.clock;
    }
    if node.run.is_waiting {
        npc.dt = 0.0;
    } else {
        node.run.is_waiting = node.only_child().tick(npc, mode) != Running;
    }
    let seconds = node.number("seconds");
    if node.run.is_waiting && npc.clock > node.run.last_beat && npc.clock >= node.run.last_beat + seconds {
        let lateness = if seconds > 0.0 { (npc.clock - node.run.last_beat) % seconds } else { 0.0 };
        node.run.last_beat = npc.clock - lateness;
        node.run.is_waiting = node.only_child().go_round(npc, mode) != Running;
    }
    Running
}

pub fn for_each(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    over_items(node, npc, mode, Success)
}

pub fn try_each(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    over_items(node, npc, mode, Failure)
}

/// Where a loop over a list stopped, with progress kept below it.
#[derive(Clone, Copy)]
pub struct KeptItem {
    next_position: usize,
    /// Whether it stopped between two items.
    is_done: bool,
}

fn over_items(node: &mut Node, npc: &mut Npc, mode: Mode, goes_on: Status) -> Status {
    let item_at = |node: &Node, position| node.tree.read_list(node.text("list")).get(position).cloned();
    let mut has_item = !node.is_starting();
    if let Some(kept) = node.kept_item.take().filter(|_| node.is_starting()) {
        let place = kept.next_position - usize::from(!kept.is_done);
        if item_at(node, kept.next_position - 1) == Some(node.tree.read(node.text("item"))) {
            node.run.position = kept.next_position;
            has_item = !kept.is_done;
        } else if node.flag("keep_place") && item_at(node, place).is_some() {
            node.run.position = place;
        }
    }
    let mut status = if has_item { node.only_child().tick(npc, mode) } else { goes_on };
    while status == goes_on {
        let Some(item) = item_at(node, node.run.position) else {
            if node.run.position > 0 {
                forget_progress(node.only_child());
            }
            return status;
        };
        // Taking the next item is a side effect, so it waits while an interruption is pending.
        node.run.is_between_items = mode.is_winding_down || npc.stalls(mode);
        if node.run.is_between_items {
            node.only_child().keep_result(status);
            return Running;
        }
        node.tree.write(node.text("item"), item);
        node.run.position += 1;
        forget_progress(node.only_child());
        status = node.only_child().go_round(npc, mode);
    }
    let keeps_item = node.flag("keep_place") || node.descendants().iter().any(|below| below.flag("keep_progress"));
    if status == Failure && keeps_item {
        node.kept_item = Some(KeptItem { next_position: node.run.position, is_done: false });
    }
    status
}

pub fn abort_over_items(node: &mut Node, _: &mut Npc, _: Mode) {
    let keeps_progress = |below: &&Node| below.flag("keep_progress") && !below.flag("restart_on_abort");
    if node.flag("keep_place") || node.descendants().iter().any(keeps_progress) {
        node.kept_item = Some(KeptItem { next_position: node.run.position, is_done: node.run.is_between_items });
    }
}

fn forget_progress(node: &mut Node) {
    node.kept_item = None;
    if node.flag("keep_progress") {
        node.keep_position(0);
    }
    node.children.iter_mut().for_each(forget_progress);
}
