//! Subtree calls, slots and swaps. The root of the inner tree is the only child of its call or slot.

use std::collections::BTreeSet;

use regraft::Status::{self, Running, Success};

use super::gates::skip_answered_firings;
use super::node::{Mode, Node, Phase};
use super::npc::Npc;
use super::tree::Tree;

/// After this many swaps of running trees, a tick has done all the work that it may. `limits.rs` tests that.
const MOST_SWAPS_IN_A_TICK: u32 = 9;

/// What a slot remembers.
#[derive(Default)]
pub struct Slot {
    /// The children that it takes at its next safe point: a cold root, or none.
    pending: Option<Vec<Node>>,
    /// The serial number of the last request that it took from a `swap` node.
    last_request: u64,
}

#[derive(Clone)]
pub struct SwapRequest {
    /// A slot's path, or its bare name.
    address: String,
    tree: Option<String>,
    serial: u64,
}

pub fn set_up_subtree(node: &mut Node) {
    node.children =
        vec![Tree::inside(node, node.text("tree"), node.tree.slot_path.clone()).build_root(node.selector_above)];
}

pub fn subtree(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() {
        start_call(node);
    }
    node.only_child().tick(npc, mode)
}

/// A call gets fresh locals, unless something in it is to go on where it stopped.
pub fn start_call(call: &Node) {
    let keeps_progress = |node: &&Node| node.kept_position() > 0 || node.kept_item.is_some();
    let root = &call.children[0];
    if !call.flag("keep_locals") && !root.descendants().iter().any(keeps_progress) {
        root.tree.reset_locals();
    }
}

pub fn set_up_slot(node: &mut Node) {
    node.children = cold_content(node, node.optional_text("default"));
}

fn cold_content(slot: &Node, tree: Option<&str>) -> Vec<Node> {
    Vec::from_iter(tree.map(|name| Tree::inside(slot, name, path_of(slot)).build_root(slot.selector_above)))
}

fn path_of(slot: &Node) -> String {
    slot.tree.path_of_slot(slot.text("name"))
}

pub fn slot(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    // The mounted tree's answer, once it has had its tick. That tick may itself ask for a swap.
    let mut answer = None;
    loop {
        take_requests(node, npc);
        if node.slot.pending.is_some() && is_busy(node) && mode.may_interrupt() && npc.unknown_because.is_none() {
            let root = node.only_child();
            let can_stop = if answer.is_some() { root.is_safe() } else { root.ask_to_yield(npc, mode) };
            if !can_stop {
                return Running;
            }
            root.abort(npc, mode);
            answer = None;
            npc.swaps_in_tick += 1;
            if npc.swaps_in_tick > MOST_SWAPS_IN_A_TICK {
                npc.unknown_because = Some("trees kept swapping each other in");
            }
        }
        commit_if_idle(node);
        if let Some(answer) = answer {
            return answer;
        }
        let when_empty = Status::from(node.text("when_empty") == "success");
        answer = Some(node.children.first_mut().map_or(when_empty, |root| root.tick(npc, mode)));
    }
}

pub fn abort_slot(node: &mut Node, _: &mut Npc, _: Mode) {
    commit_if_idle(node);
}

fn is_busy(slot: &Node) -> bool {
    slot.children.iter().any(|root| root.phase != Phase::Idle)
}

fn commit_if_idle(slot: &mut Node) {
    if !is_busy(slot)
        && let Some(content) = slot.slot.pending.take()
    {
        slot.children = content;
        slot.children.iter().for_each(skip_answered_firings);
    }
}

/// Puts a request in the place of any that was pending. It is rejected if the tree would run inside itself.
fn request(slot: &mut Node, tree: Option<&str>) -> bool {
    if slot.tree.outwards().any(|outer| Some(outer.name.as_str()) == tree) {
        return false;
    }
    slot.slot.pending = Some(cold_content(slot, tree));
    commit_if_idle(slot);
    true
}

/// Takes what `swap` nodes have asked of this slot so far in this tick.
fn take_requests(slot: &mut Node, npc: &Npc) {
    for swap in &npc.swap_requests {
        if swap.serial > slot.slot.last_request && swap.address == path_of(slot) {
            slot.slot.last_request = swap.serial;
            request(slot, swap.tree.as_deref());
        }
    }
}

pub fn swap(node: &mut Node, npc: &mut Npc, _: Mode) -> Status {
    if !node.is_starting() {
        return Success;
    }
    // A name means the slot in the node's own tree, or else in the nearest around it.
    let name = node.text("slot");
    let owner = node.tree.outwards().find(|tree| tree.has_slot(name));
    let address = owner.map_or(name.to_owned(), |tree| tree.path_of_slot(name));
    let is_inside_the_slot = node.tree.outwards().any(|tree| tree.slot_path == address);

    let serial = npc.next_serial();
    npc.swap_requests.retain(|earlier| earlier.address != address);
    npc.swap_requests.push(SwapRequest { address, tree: node.optional_text("tree").map(str::to_owned), serial });
    if is_inside_the_slot {
        // Nothing starts after it: the branch stops in this gap, for the slot to take the request.
        node.keep_result(Success);
        return Running;
    }
    Success
}

/// At the end of a tick, requests reach the slots that weren't ticked after them.
pub fn deliver_remaining_requests(root: &mut Node, npc: &mut Npc) {
    for swap in std::mem::take(&mut npc.swap_requests) {
        for slot in slots_at(root, &swap.address) {
            if swap.serial > slot.slot.last_request {
                request(slot, swap.tree.as_deref());
            }
        }
    }
}

/// Requests a swap between two ticks, and says whether it was accepted.
pub fn swap_for_host(root: &mut Node, address: &str, tree: Option<&str>) -> bool {
    let slots = slots_at(root, address);
    let mut is_accepted = !slots.is_empty();
    for slot in slots {
        is_accepted &= request(slot, tree);
    }
    is_accepted
}

/// The slots with this path, or with this bare name if they all have one path. A subtree that is called twice has its
/// slots twice.
fn slots_at<'a>(root: &'a mut Node, address: &str) -> Vec<&'a mut Node> {
    let mut paths = BTreeSet::new();
    collect_paths(root, &mut paths);
    let named: Vec<_> = paths.iter().filter(|path| path.rsplit('/').next() == Some(address)).collect();
    match named[..] {
        _ if paths.contains(address) => slots_with_path(root, address),
        [only_path] => slots_with_path(root, only_path),
        _ => Vec::new(),
    }
}

fn collect_paths(node: &Node, paths: &mut BTreeSet<String>) {
    if node.kind.name == "slot" {
        paths.insert(path_of(node));
    }
    for child in &node.children {
        collect_paths(child, paths);
    }
}

fn slots_with_path<'a>(node: &'a mut Node, path: &str) -> Vec<&'a mut Node> {
    if node.kind.name == "slot" && path_of(node) == path {
        return vec![node];
    }
    node.children.iter_mut().flat_map(|child| slots_with_path(child, path)).collect()
}
